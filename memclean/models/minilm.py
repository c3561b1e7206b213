"""The small base model, which reads each note once and alone. It is the default embedder too."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from memclean.core.paging import pages
from memclean.models.integers import Arrays, rounded
from memclean.models.runtime import Graph, side_by_side
from memclean.models.vocabulary import Vocabulary

GRAPH = Path(__file__).with_name("minilm.onnx")
_WIDTH = 384
_WINDOW = 126  # the model was trained on texts of this many tokens, and two markers
_WINDOWS_AT_ONCE = 512
_TOKENS_LEFT_FOR_THE_JUDGE = 30_000  # 46 MB
_NOT_IN_THE_GRAPH = ("embeddings.word_embeddings", "embeddings.position_ids", "pooler")

Ids = tuple[int, ...]
Cut = Callable[[str], list[str]]


class MiniLM:
    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        self._graph = Graph(GRAPH, graph_weights(folder))
        self._left: dict[Ids, NDArray[np.float16]] = {}

    def states(self, texts: Sequence[str]) -> list[NDArray[np.float16]]:
        """Return one row for each token: the states of a middle layer and of the last."""
        ids = [tuple(self.vocabulary.tokens(text)) for text in texts]
        found = {row: self._left.pop(row) for row in ids if row in self._left}
        missing = [row for row in dict.fromkeys(ids) if row not in found]
        found |= zip(missing, side_by_side(self._read, missing), strict=True)
        return [found[row] for row in ids]

    def vectors(self, texts: Sequence[str], cut: Cut) -> NDArray[np.float32]:
        """Return nearly the vectors of sentence-transformers, but read long texts to their end.

        A text that is over the model's window is read in the parts that `cut` gives.
        """
        owners: list[int] = []
        windows: list[Ids] = []
        for at, text in enumerate(texts):
            parts = [self.vocabulary.tokens(text)]
            if len(parts[0]) > _WINDOW + 2:
                parts = list(map(self.vocabulary.tokens, cut(text))) or parts
            for first, *body, last in parts:
                for start in range(0, max(1, len(body)), _WINDOW):
                    owners.append(at)
                    windows.append((first, *body[start : start + _WINDOW], last))
        sums = np.zeros((len(texts), _WIDTH), np.float32)
        self._left, room = {}, _TOKENS_LEFT_FOR_THE_JUDGE
        for part in pages(range(len(windows)), _WINDOWS_AT_ONCE):
            read = side_by_side(self._read, [windows[at] for at in part])
            for at, rows in zip(part, read, strict=True):
                sums[owners[at]] += rows[:, -_WIDTH:].sum(0, np.float32)
                if (room := room - len(rows)) >= 0:
                    self._left[windows[at]] = rows
        counts = np.bincount(owners, list(map(len, windows)))
        return (sums / counts[:, None]).astype(np.float32)

    def _read(self, ids: Ids) -> NDArray[np.float16]:
        """Alone, a text needs no padding, and no other can sway how it is rounded."""
        (states,) = self._graph.run("states", words=self.vocabulary.words(ids))
        return states.squeeze(0).astype(np.float16)


def graph_weights(folder: Path) -> Arrays:
    with safe_open(folder / "model.safetensors", "numpy") as file:

        def converted(name: str) -> Arrays:
            array = file.get_tensor(name)
            is_linear = name.startswith("encoder") and array.ndim == 2
            return rounded(name.removesuffix(".weight"), array) if is_linear else {name: array}

        names = [name for name in file.offset_keys() if not name.startswith(_NOT_IN_THE_GRAPH)]
        return dict(each for part in side_by_side(converted, names) for each in part.items())


@lru_cache(maxsize=1)
def shared_minilm(folder: Path) -> MiniLM:
    """The embedder and the judge use one copy, so a note just embedded is not read again."""
    return MiniLM(folder)
