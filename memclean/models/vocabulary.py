"""A base model's tokenizer, and its table of word vectors, read from the file row by row."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memclean.models.tokenizer import Tokenizer

TABLE = "embeddings.word_embeddings.weight"
_TYPES = {"F16": "<f2", "F32": "<f4"}


class Vocabulary:
    """The table is 385 MB, of which a notebook uses a few. Even mapped, most would be paged in."""

    def __init__(self, folder: Path) -> None:
        self.tokens = Tokenizer(folder / "tokenizer.json").tokens
        self._path = folder / "model.safetensors"
        with self._path.open("rb") as file:  # the header's length, the header, the data
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            (table,) = (entry for name, entry in header.items() if name.endswith(TABLE))
            self._start = file.tell() + table["data_offsets"][0]
        self._type = np.dtype(_TYPES[table["dtype"]])
        self._row_bytes = table["shape"][1] * self._type.itemsize

    def words(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """Return the tokens' vectors, as a batch of one text."""
        data = bytearray()
        with self._path.open("rb", buffering=0) as file:
            for token in ids:
                file.seek(self._start + token * self._row_bytes)
                data += file.read(self._row_bytes)
        return np.frombuffer(data, self._type).astype(np.float32).reshape(1, len(ids), -1)
