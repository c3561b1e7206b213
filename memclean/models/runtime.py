"""Runs a model's graph on ONNX Runtime, which picks its kernels by what the CPU has."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 4
_ERRORS_ONLY = 3


class Graph:
    def __init__(self, path: Path, weights: Mapping[str, NDArray[Any]] | None = None) -> None:
        """`weights` are for a graph that holds none."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports to its maker, from loading on
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # see `side_by_side`
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # no two texts are alike
        options.log_severity_level = _ERRORS_ONLY
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, (weights or {}).values()))
        if weights:
            options.add_external_initializers(list(weights), values)
        self._session = onnxruntime.InferenceSession(
            path.read_bytes(), options, ["CPUExecutionProvider"]
        )

    def run(self, *outputs: str, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return list(self._session.run(outputs, inputs))


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Whole texts on threads of their own beat one text split across the cores."""
    if len(items) < 2:
        return list(map(work, items))
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)  # an interrupt must not wait for the queue
