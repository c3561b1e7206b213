"""Trains the teacher, has it mine hard negatives, trains it again, and takes its answers."""

from __future__ import annotations

import logging

import torch
from torch import Tensor

from memclean.judges.embedded.labels import Kind, Label
from training.learning import halved_precision, learn, surprise
from training.lessons import Lessons, Source, Tokens, drawn
from training.networks.teacher import NEVER, Teacher

log = logging.getLogger(__name__)

FIRST_RATE, SECOND_RATE = 6e-5, 4e-5
_TOKENS_PER_STEP = 16_384
_TOKENS_READ = 65_536
_SMOOTHING = 0.01  # some labels are wrong
_VARIANT_SHARE = 0.15
_NEIGHBOUR_SHARE = 0.04
_PLAIN_FACT_SHARE = 0.1  # of notes known only not to be junk, which far outnumber the rest
_SINGLE_NOTE_WEIGHT = 3.0
_HARD_SHARE = 0.08


def teach(teacher: Teacher, lessons: Lessons, hard: Tensor, tokens: Tokens, rate: float) -> None:
    """Go once through the written examples, the `hard` ones and a share of the others."""
    shares = torch.tensor([1.0, _VARIANT_SHARE, _NEIGHBOUR_SHARE], device=hard.device)
    shares = torch.where(is_plain_fact(lessons), _PLAIN_FACT_SHARE, shares[lessons.source])
    chosen = lessons[(drawn(lessons.is_labelled, shares) | hard) & tokens.fit(lessons)]
    log.info("teaching %s examples by source", chosen.source.bincount().tolist())
    weights = torch.where(chosen.is_pair, 1.0, _SINGLE_NOTE_WEIGHT)

    def loss(rows: Tensor) -> Tensor:
        logits = teacher(*tokens.inputs(chosen.older[rows], chosen.newer[rows]))
        spread = -(logits.log_softmax(-1) * (logits > NEVER)).mean()
        return (weights[rows] * surprise(logits, chosen.allowed[rows])).mean() + _SMOOTHING * spread

    learn(teacher, tokens.batches(chosen, _TOKENS_PER_STEP), loss, rate)


@torch.no_grad()
def answers(teacher: Teacher, lessons: Lessons, tokens: Tokens) -> Tensor:
    logits = torch.empty(lessons.allowed.shape, device=lessons.allowed.device)
    with halved_precision(logits.device.type):
        for rows in tokens.batches(lessons, _TOKENS_READ):
            logits[rows] = teacher.eval()(*tokens.inputs(lessons.older[rows], lessons.newer[rows]))
    return logits


def hardest(lessons: Lessons, logits: Tensor, share: float = _HARD_SHARE) -> Tensor:
    """Tell the share of the neighbours that the teacher was least sure would both stand."""
    is_neighbour = lessons.source == Source.NEIGHBOURS
    stand = logits.log_softmax(-1)[:, Label.BOTH]
    return is_neighbour & (stand <= stand[is_neighbour].quantile(share))


def is_plain_fact(lessons: Lessons) -> Tensor:
    return ~lessons.is_pair & lessons.allowed[:, [Kind.ERRAND, Kind.STANDING]].all(1)
