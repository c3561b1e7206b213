"""A base model's tokenizer, and its table of word vectors, read from the file row by row."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

TABLE = "embeddings.word_embeddings.weight"


@lru_cache(maxsize=1)  # it takes 300 MB, and the embedder and the judge have the same
def load_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "</s>" in a note is text
    return tokenizer


class Vocabulary:
    """The table is 385 MB, of which a notebook uses a few. Even mapped, most would be paged in."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = load_tokenizer(folder)
        self._path = folder / "model.safetensors"
        with self._path.open("rb") as file:  # the header's length, the header, the data
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell() + header[TABLE]["data_offsets"][0]
        self._row_bytes = header[TABLE]["shape"][1] * np.dtype(np.float32).itemsize

    def tokens(self, text: str) -> list[int]:
        """JSON can hold half a character, which becomes "?"."""
        return list(self._tokenizer.encode(text.encode(errors="replace").decode()).ids)

    def words(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """Return the tokens' vectors, as a batch of one text."""
        data = bytearray()
        with self._path.open("rb", buffering=0) as file:
            for token in ids:
                file.seek(self._start + token * self._row_bytes)
                data += file.read(self._row_bytes)
        return np.frombuffer(data, np.float32).reshape(1, len(ids), -1)
