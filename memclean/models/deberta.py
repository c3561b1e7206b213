"""The large base model, which reads two notes together. Only some rows of its layers are used."""

from __future__ import annotations

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from memclean.models.integers import Arrays, rounded
from memclean.models.runtime import Graph, side_by_side
from memclean.models.vocabulary import Vocabulary

_BUCKETS = 256
_MAX_DISTANCE = 511
_IN_THE_GRAPH = ("embeddings.LayerNorm", "encoder.layer.", "pooler")


class Deberta:
    def __init__(self, folder: Path, graph: Path, trained: Arrays) -> None:
        self.vocabulary = Vocabulary(folder)
        self._graph = Graph(graph, graph_weights(folder, trained))

    def logits(self, head: str, *texts: str) -> list[float]:
        """Read one text or a pair. Alone, it needs no padding, and no other text can sway it."""
        words = self.vocabulary.words(self.vocabulary.tokens(*texts))
        rows, index = relative_rows(words.shape[1])
        return list(self._graph.run(head, words=words, rows=rows, index=index)[0].ravel().tolist())


@lru_cache(maxsize=32)
def relative_rows(length: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the rows of the position table that a text needs, and which each two tokens take.

    Distances are exact nearby, and logarithmic far off.
    """
    places = np.arange(length)
    distance, half = places[:, None] - places, _BUCKETS // 2
    growth = np.log(np.maximum(abs(distance), half) / half) / math.log(_MAX_DISTANCE / half)
    far = (np.ceil(growth * (half - 1)) + half).astype(np.int64) * np.sign(distance)
    buckets = np.where(abs(distance) <= half, distance, far) + _BUCKETS
    return np.arange(buckets.min(), buckets.max() + 1), buckets - buckets.min()


def graph_weights(folder: Path, trained: Arrays) -> Arrays:
    """Join the base's weights with the trained ones, which take the place of any of their name.

    Of a layer that stays the base's, only `NAME.rows` are used, and `NAME.up` times `NAME.down` is
    added. A layer that comes with a `NAME.scale` is rounded already.
    """
    path = folder / "model.safetensors"
    with safe_open(path, "numpy") as file:
        stored = {name.removeprefix("deberta."): name for name in file.offset_keys()}

    def read(name: str, rows: NDArray[np.int64] | slice = slice(None)) -> NDArray[np.float32]:
        if name in trained:
            return trained[name].astype("f")
        with safe_open(path, "numpy") as file:  # an open file's pages would count as memory
            return np.asarray(file.get_tensor(stored[name])[rows], np.float32)

    positions = read("encoder.rel_embeddings.weight")
    positions = (positions - positions.mean(1)[:, None]) / np.sqrt(positions.var(1)[:, None] + 1e-7)
    positions = positions * read("encoder.LayerNorm.weight") + read("encoder.LayerNorm.bias")

    def converted(layer: str) -> Arrays:
        name, bias = f"{layer}.weight", read(f"{layer}.bias")
        found = {f"{layer}.bias": bias}
        if f"{layer}.scale" in trained:
            return found | {name: trained[name], f"{layer}.scale": trained[f"{layer}.scale"]}
        weight = read(name, trained.get(f"{layer}.rows", slice(None)))
        if "dense" not in layer and "_proj" not in layer:
            return found | {name: weight}
        if f"{layer}.up" in trained:
            weight += read(f"{layer}.up") @ read(f"{layer}.down")
        if layer.endswith(("query_proj", "key_proj")):
            found[f"{layer}.positions"] = positions @ weight.T + bias
        return found | rounded(layer, weight)

    names = [*(name for name in stored if name.startswith(_IN_THE_GRAPH)), *trained]
    layers = sorted({name.rpartition(".")[0] for name in names})
    return dict(each for part in side_by_side(converted, layers) for each in part.items())
