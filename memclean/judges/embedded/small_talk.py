"""Tells scraps of conversation ("Thinks it was amazing") from notes that state a fact.

Scraps share a mood and little else, so the models find repeats and updates there that are none.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional


def features(states: Sequence[Tensor]) -> Tensor:
    """Return one row for each note, from its tokens' states."""
    return torch.stack([rows.float().mean(0).cpu() for rows in states])


def score(head: Mapping[str, Tensor], states: Sequence[Tensor]) -> list[float]:
    """Return each note's logit for being small talk."""
    if not states:
        return []
    return functional.linear(features(states), head["weight"], head["bias"])[:, 0].tolist()
