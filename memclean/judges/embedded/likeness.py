"""Lines up two notes' tokens, with no trained weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from memclean.judges.embedded.labels import Likeness

_COMMONEST = 90  # MiniLM's tokens are numbered by frequency, and these first ones say nothing
_LEAST_WEIGHT = 0.05


class Profile(NamedTuple):
    """One note, ready to be set beside many."""

    tokens: Tensor  # unit states by layer and token
    shares: Tensor
    whole: Tensor


def profile(ids: Sequence[int], states: Tensor) -> Profile:
    layers = torch.unflatten(states.float(), -1, (2, -1)).transpose(0, 1)
    rarity = torch.tensor(ids, device=states.device).clamp(min=1).div(_COMMONEST).log()
    rarity = rarity.clamp(min=_LEAST_WEIGHT)
    whole = functional.normalize(layers[1].sum(0), dim=0)
    return Profile(functional.normalize(layers, dim=-1), rarity / rarity.sum(), whole)


def likeness(older: Profile, newer: Profile) -> Likeness:
    alike = older.tokens @ newer.tokens.mT
    older_words, older_meaning = (alike.amax(2) @ older.shares).tolist()
    newer_words, newer_meaning = (alike.amax(1) @ newer.shares).tolist()
    cosine = float(older.whole @ newer.whole)
    return Likeness(cosine, older_words, newer_words, older_meaning, newer_meaning)
