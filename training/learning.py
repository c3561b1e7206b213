"""How the screen learns, and how it finds the negatives that are hard."""

from __future__ import annotations

import logging
import random
from collections.abc import Sequence

import torch
from torch import Tensor

from memclean.core.paging import pages
from memclean.judges.embedded.labels import Label
from training.examples import Example
from training.networks.screen import Screen

log = logging.getLogger(__name__)

_WARM_UP = 0.05
_REPORTS = 10
_RATE = 2e-3
_BATCH = 48


def train(screen: Screen, lesson: Sequence[Example], chance: random.Random) -> None:
    batches = _batches(screen, lesson, chance)
    optimiser = torch.optim.AdamW(screen.parameters(), weight_decay=0.05, fused=True)
    screen.train()
    losses = []
    for step, batch in enumerate(batches, 1):
        optimiser.param_groups[0]["lr"] = _RATE * pace(step, len(batches))
        loss = surprise(screen([e.texts for e in batch]), [e.allowed for e in batch]).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(screen.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.item())
        if len(losses) > len(batches) // _REPORTS:
            log.info("step %d of %d: loss %.3f", step, len(batches), sum(losses) / len(losses))
            losses = []


@torch.no_grad()
def mine(
    screen: Screen, unrelated: Sequence[Example], count: int, chance: random.Random
) -> list[Example]:
    """Return the pairs of which the screen is least sure that both notes stand."""
    stand: dict[Example, float] = {}
    for batch in _batches(screen.eval(), unrelated, chance):
        chances = screen([each.texts for each in batch]).log_softmax(-1)[:, Label.BOTH]
        stand.update(zip(batch, chances.tolist(), strict=True))
    return sorted(stand, key=stand.__getitem__)[:count]


def pace(step: int, steps: int) -> float:
    """Return the share of the full learning rate: quickly up, then evenly down."""
    done = step / (steps + 1)
    return min(done / _WARM_UP, 1 - done)


def surprise(logits: Tensor, allowed: Sequence[tuple[int, ...]]) -> Tensor:
    """Return the negative log chance of giving any one of each example's allowed answers."""
    mask = [[output not in row for output in range(logits.shape[1])] for row in allowed]
    wrong = torch.tensor(mask)
    return -logits.log_softmax(-1).masked_fill(wrong, -torch.inf).logsumexp(-1)


def _batches(
    screen: Screen, pairs: Sequence[Example], chance: random.Random
) -> list[list[Example]]:
    """Group pairs of like length, so that little work goes into padding."""
    ordered = sorted(pairs, key=lambda each: (screen.size(each.texts), chance.random()))
    batches = list(pages(ordered, _BATCH))
    chance.shuffle(batches)
    return batches
