"""Linear heads for what a single note is worth: junk now, or worthless once its day is over."""

from __future__ import annotations

import re
import zlib
from collections.abc import Mapping, Sequence
from itertools import pairwise

import torch
from torch import Tensor

from memclean.language.letters import UNSPACED, fold

BUCKETS = 1 << 16
_PIECE = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+|0|[^\w\s]")
_STEM = 6


def meaning(states: Tensor) -> Tensor:
    """Pool a note's token states. The maximum keeps a telling word that the mean would drown."""
    rows = states.float().cpu()
    return torch.cat([rows.mean(0), rows.amax(0)])


def wording(text: str) -> list[int]:
    """Return the buckets of the note's words and marks, alone and in twos. All figures are one."""
    pieces = [piece[:_STEM] for piece in _PIECE.findall(re.sub(r"\d+", "0", fold(text)))]
    grams = [*pieces, *map(" ".join, pairwise(["^", *pieces]))]
    return sorted({zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams})


def by_meaning(heads: Mapping[str, Tensor], name: str, states: Sequence[Tensor]) -> list[float]:
    weight, bias = heads[f"{name}.weight"], heads[f"{name}.bias"]
    return [float(meaning(rows) @ weight + bias) for rows in states]


def by_wording(heads: Mapping[str, Tensor], name: str, texts: Sequence[str]) -> list[float]:
    weight, bias = heads[f"{name}.weight"], heads[f"{name}.bias"]
    return [
        float(weight[buckets].sum() / max(1, len(buckets)) ** 0.5 + bias)
        for buckets in map(wording, texts)
    ]
