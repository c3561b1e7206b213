"""The default embedder: the base model as it comes, without the library that takes long to load."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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
_TOKENS_PER_BATCH = 256
_WINDOW = 126  # the model was trained on texts of this many tokens, and two markers
_NOT_IN_THE_GRAPH = ("embeddings.word_embeddings", "embeddings.position_ids", "pooler")


class MiniLM:
    def __init__(self, folder: Path) -> None:
        self._vocabulary = Vocabulary(folder)
        with safe_open(folder / "model.safetensors", "numpy") as file:
            names = [name for name in file.offset_keys() if not name.startswith(_NOT_IN_THE_GRAPH)]
            self._graph = Graph(GRAPH, {name: file.get_tensor(name) for name in names})

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return the vectors that sentence-transformers does, but read long texts to their end."""
        owners: list[int] = []
        windows: list[list[int]] = []
        for at, (first, *body, last) in enumerate(map(self._vocabulary.tokens, texts)):
            for start in range(0, max(1, len(body)), _WINDOW):
                owners.append(at)
                windows.append([first, *body[start : start + _WINDOW], last])

        def means(batch: list[int]) -> NDArray[np.float32]:
            words = np.concatenate([self._vocabulary.words(windows[at]) for at in batch])
            return self._graph.run("vector", words=words)[0]

        lengths = list(map(len, windows))
        batches = list(_of_one_length(lengths))
        sums = np.zeros((len(texts), _WIDTH), np.float32)
        for batch, rows in zip(batches, side_by_side(means, batches), strict=True):
            np.add.at(sums, [owners[at] for at in batch], rows * lengths[batch[0]])
        return (sums / np.bincount(owners, lengths)[:, None]).astype(np.float32)


def _of_one_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Yield batches of indices that need no padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for length, indices in groupby(order, lengths.__getitem__):
        yield from pages(indices, _TOKENS_PER_BATCH // length)
