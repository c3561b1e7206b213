"""A base model's table of word vectors, read from its file row by row."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

TABLE = "embeddings.word_embeddings.weight"
_TYPES = {"F16": torch.float16, "F32": torch.float32}


class Vocabulary:
    """The table is 385 MB, of which a notebook uses a few. Even mapped, most would be paged in."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:  # safetensors: the header's length, the header, the data
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            (table,) = (entry for name, entry in header.items() if name.endswith(TABLE))
            self._start = file.tell() + table["data_offsets"][0]
        self._type = _TYPES[table["dtype"]]
        self._row_bytes = table["shape"][1] * self._type.itemsize

    def rows(self, ids: Sequence[int]) -> Tensor:
        data = bytearray()
        with self._path.open("rb", buffering=0) as file:
            for token in ids:
                file.seek(self._start + token * self._row_bytes)
                data += file.read(self._row_bytes)
        return torch.frombuffer(data, dtype=self._type).view(len(ids), -1)
