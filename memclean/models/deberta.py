"""The large base model, which reads two notes together, in whole numbers where that saves most."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from memclean.models.runtime import Graph, side_by_side
from memclean.models.vocabulary import Vocabulary

GRAPH = Path(__file__).with_name("deberta.onnx")
_BUCKETS = 256
_MAX_DISTANCE = 511
_LARGEST = 63  # on a CPU without VNNI, sums of products with any larger weight overflow

Arrays = Mapping[str, NDArray[Any]]


class Deberta:
    def __init__(self, folder: Path, adapter: Arrays) -> None:
        self.vocabulary = Vocabulary(folder)
        self._graph = Graph(GRAPH, graph_weights(folder, adapter))

    def pooled(self, *texts: str) -> NDArray[np.float32]:
        """Read one text or a pair. Alone, it needs no padding, and no other text can sway it."""
        words = self.vocabulary.words(self.vocabulary.tokens(*texts))
        rows, index = relative_rows(words.shape[1])
        return self._graph.run("pooled", words=words, rows=rows, index=index)[0].ravel()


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


def graph_weights(folder: Path, adapter: Arrays) -> dict[str, NDArray[Any]]:
    """Add the low-rank changes (`NAME.up` times `NAME.down`) to the base's weights, and round."""
    path = folder / "model.safetensors"
    with safe_open(path, "numpy") as file:
        stored = {name.removeprefix("deberta."): name for name in file.offset_keys()}

    def read(name: str) -> NDArray[np.float32]:
        with safe_open(path, "numpy") as file:  # an open file's pages would count as memory
            return np.asarray(file.get_tensor(stored[name]), np.float32)

    positions = read("encoder.rel_embeddings.weight")
    positions = (positions - positions.mean(1)[:, None]) / np.sqrt(positions.var(1)[:, None] + 1e-7)
    positions = positions * read("encoder.LayerNorm.weight") + read("encoder.LayerNorm.bias")

    def converted(name: str) -> Iterator[tuple[str, NDArray[Any]]]:
        weight, stem = read(name), name.removesuffix(".weight")
        if weight.ndim == 1:
            yield name, weight
            return
        if f"{stem}.up" in adapter:
            weight += adapter[f"{stem}.up"].astype("f") @ adapter[f"{stem}.down"].astype("f")
        if stem.endswith(("query_proj", "key_proj")):
            yield f"{stem}.positions", (positions @ weight.T + read(f"{stem}.bias")).astype("e")
        scale = abs(weight).max(1) / _LARGEST
        yield f"{stem}.scale", scale
        yield name, np.ascontiguousarray(np.rint(weight / scale[:, None]).astype(np.int8).T)

    wanted = [n for n in stored if n.startswith(("embeddings.Layer", "encoder.layer.", "pooler"))]
    parts = side_by_side(lambda name: list(converted(name)), wanted)
    return dict(each for part in parts for each in part)
