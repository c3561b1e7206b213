"""The small base model, which reads each note once and alone. It is the default embedder too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from memclean.core.paging import pages
from memclean.models.runtime import Graph, side_by_side
from memclean.models.vocabulary import Vocabulary

GRAPH = Path(__file__).with_name("minilm.onnx")
_WIDTH = 384
_WINDOW = 126  # the model was trained on texts of this many tokens, and two markers
_TOKENS_PER_BATCH = 256
_WINDOWS_AT_ONCE = 512
_TOKENS_LEFT_FOR_THE_JUDGE = 30_000  # 46 MB
_NOT_IN_THE_GRAPH = ("embeddings.word_embeddings", "embeddings.position_ids", "pooler")

Ids = tuple[int, ...]


class MiniLM:
    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        with safe_open(folder / "model.safetensors", "numpy") as file:
            names = [name for name in file.offset_keys() if not name.startswith(_NOT_IN_THE_GRAPH)]
            self._graph = Graph(GRAPH, {name: file.get_tensor(name) for name in names})
        self._left: dict[Ids, NDArray[np.float16]] = {}
        self._room = _TOKENS_LEFT_FOR_THE_JUDGE

    def states(self, texts: Sequence[str]) -> list[NDArray[np.float16]]:
        """Return one row for each token: the states of a middle layer and of the last."""
        ids = [tuple(self.vocabulary.tokens(text)) for text in texts]
        found = {row: self._left.pop(row) for row in ids if row in self._left}
        missing = [row for row in dict.fromkeys(ids) if row not in found]
        found |= {missing[at]: rows.astype(np.float16) for at, rows in self._read(missing)}
        return [found[row] for row in ids]

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return the vectors that sentence-transformers does, but read long texts to their end."""
        owners: list[int] = []
        windows: list[Ids] = []
        for at, (first, *body, last) in enumerate(map(self.vocabulary.tokens, texts)):
            for start in range(0, max(1, len(body)), _WINDOW):
                owners.append(at)
                windows.append((first, *body[start : start + _WINDOW], last))
        sums = np.zeros((len(texts), _WIDTH), np.float32)
        for at, rows in self._read(windows):
            sums[owners[at]] += rows[:, -_WIDTH:].sum(0)
            if len(rows) <= self._room:
                self._left[windows[at]] = rows.astype(np.float16)
                self._room -= len(rows)
        counts = np.bincount(owners, list(map(len, windows)))
        return (sums / counts[:, None]).astype(np.float32)

    def _read(self, ids: Sequence[Ids]) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Texts of one length go together, since they need no padding."""

        def run(batch: list[int]) -> NDArray[np.float32]:
            words = np.concatenate([self.vocabulary.words(ids[at]) for at in batch])
            return self._graph.run("states", words=words)[0]

        order = sorted(range(len(ids)), key=lambda at: len(ids[at]))
        for part in pages(order, _WINDOWS_AT_ONCE):
            batches = [
                batch
                for length, alike in groupby(part, lambda at: len(ids[at]))
                for batch in pages(alike, max(1, _TOKENS_PER_BATCH // length))
            ]
            for batch, states in zip(batches, side_by_side(run, batches), strict=True):
                yield from zip(batch, states, strict=True)


@lru_cache(maxsize=1)
def shared_minilm(folder: Path) -> MiniLM:
    """The embedder and the judge use one copy, so a note just embedded is not read again."""
    return MiniLM(folder)
