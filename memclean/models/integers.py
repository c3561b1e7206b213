"""Rounds a linear layer's weights to whole numbers, which a CPU multiplies much faster."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGEST = 63  # on a CPU without VNNI, sums of products with any larger weight overflow

Arrays = dict[str, NDArray[Any]]


def rounded(layer: str, weight: NDArray[np.float32]) -> Arrays:
    """Return the weights as the graphs take them: by input, with a scale for each output."""
    scale = abs(weight).max(1) / _LARGEST
    whole = np.rint(weight / scale[:, None]).astype(np.int8)
    return {f"{layer}.weight": np.ascontiguousarray(whole.T), f"{layer}.scale": scale}
