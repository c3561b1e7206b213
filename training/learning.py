"""How the screen and the reader both learn: train, mine hard negatives, and train again."""

from __future__ import annotations

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from memclean.core.paging import pages
from memclean.judges.embedded.labels import Label
from training.examples import Example
from training.networks.reader import Reader
from training.networks.screen import Screen

log = logging.getLogger(__name__)

Model = Screen | Reader

_WARM_UP = 0.05
_REPORTS = 10


@dataclass(frozen=True)
class Course:
    """What one pass takes: shares of the written examples, and counts of neighbours."""

    rate: float
    batch: int
    realistic_share: float
    plain_share: float
    neighbours: int
    searched: int = 0  # for the hard ones, which take the place of half the neighbours


@dataclass(frozen=True)
class Examples:
    realistic: list[Example]
    plain: list[Example]
    neighbours: list[Example]


def train(
    model: Model, examples: Examples, hard: Sequence[Example], course: Course, chance: random.Random
) -> None:
    lesson = [*hard, *_some(examples.neighbours, course.neighbours - len(hard), chance)]
    lesson += (each for each in examples.realistic if chance.random() < course.realistic_share)
    lesson += (each for each in examples.plain if chance.random() < course.plain_share)
    batches = _batches(model, lesson, course.batch, chance)
    trained = [each for each in model.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(trained, weight_decay=0.05, fused=True)
    model.train()
    losses = []
    for step, batch in enumerate(batches, 1):
        done = step / (len(batches) + 1)
        optimiser.param_groups[0]["lr"] = course.rate * min(done / _WARM_UP, 1 - done)
        loss = surprise(model([e.texts for e in batch]), [e.allowed for e in batch]).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        losses.append(loss.item())
        if len(losses) > len(batches) // _REPORTS:
            log.info("step %d of %d: loss %.3f", step, len(batches), sum(losses) / len(losses))
            losses = []


@torch.no_grad()
def mine(model: Model, examples: Examples, course: Course, chance: random.Random) -> list[Example]:
    """Return the neighbours that the model is least sure would both stand."""
    searched = _some(examples.neighbours, course.searched, chance)
    stand: dict[Example, float] = {}
    for batch in _batches(model.eval(), searched, course.batch, chance):
        chances = model([each.texts for each in batch]).log_softmax(-1)[:, Label.BOTH]
        stand.update(zip(batch, chances.tolist(), strict=True))
    return sorted(stand, key=stand.__getitem__)[: course.neighbours // 2]


def surprise(logits: Tensor, allowed: Sequence[tuple[int, ...]]) -> Tensor:
    """Return the negative log chance of giving any one of each example's allowed answers."""
    mask = [[output not in row for output in range(logits.shape[1])] for row in allowed]
    wrong = torch.tensor(mask, device=logits.device)
    return -logits.log_softmax(-1).masked_fill(wrong, -torch.inf).logsumexp(-1)


def _some(examples: list[Example], count: int, chance: random.Random) -> list[Example]:
    return chance.sample(examples, min(count, len(examples)))


def _batches(
    model: Model, examples: list[Example], size: int, chance: random.Random
) -> list[list[Example]]:
    """Group examples of one head and like length, so that little work goes into padding."""
    batches = []
    for notes in (1, 2):
        some = [each for each in examples if len(each.texts) == notes]
        batches += pages(sorted(some, key=lambda e: (model.size(e.texts), chance.random())), size)
    chance.shuffle(batches)
    return batches
