"""Linear heads for what a single note is: junk, worthless afterwards, or small talk."""

from __future__ import annotations

import re
import zlib
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from memclean.language.letters import UNSPACED, fold

BUCKETS = 1 << 16
_PIECE = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+|0|[^\w\s]")
_STEM = 6
_BY_MEANING = ("junk", "afterwards", "small_talk")

Heads = Mapping[str, NDArray[np.float32]]


def meaning(states: NDArray[np.float16]) -> NDArray[np.float32]:
    """Pool a note's token states. The maximum keeps a telling word that the mean would drown."""
    rows = states.astype(np.float32)
    return np.concatenate([rows.mean(0), rows.max(0)])


def wording(text: str) -> list[int]:
    """Return the buckets of the note's words and marks, alone and in twos. All figures are one."""
    pieces = [piece[:_STEM] for piece in _PIECE.findall(re.sub(r"\d+", "0", fold(text)))]
    grams = [*pieces, *map(" ".join, pairwise(["^", *pieces]))]
    return sorted({zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams})


def by_meaning(heads: Heads, states: NDArray[np.float16]) -> dict[str, float]:
    pooled = meaning(states)
    return {n: float(pooled @ heads[f"{n}.weight"] + heads[f"{n}.bias"]) for n in _BY_MEANING}


def by_wording(heads: Heads, name: str, text: str) -> float:
    buckets = wording(text)
    spread = max(1, len(buckets)) ** 0.5
    return float(heads[f"{name}.weight"][buckets].sum() / spread + heads[f"{name}.bias"])
