"""Cuts the teacher down to the attention heads and inner units that its answers depend on most.

A unit is worth the harm to the answers that it spares, beyond what the units already chosen can
make up for. Each block's output is then fitted anew, so that they do make up for it.
"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from training.batches import Batch
from training.networks.reader import BLOCKS, Block, Places, Reader

log = logging.getLogger(__name__)

_RANK = 32  # of the teacher's changes
_TELLING_SHARE = 0.4  # of the tokens: those that sway the answers most choose the units
_GROUP, _SHORTLIST = 32, 192  # inner units are chosen in groups, each from a shortlist
_HEAD_COST = 190  # a head takes as long as this many inner units
# The last layer works on one token, but its weights still take room.
_LAST_COSTS = {BLOCKS[-2].output: 0.5, BLOCKS[-1].output: 0.2}
_DAMPING = 0.01
_LEAST_SWAY = 0.05


class Trace(NamedTuple):
    """What a block of the teacher did with each token."""

    summed: Tensor  # the token with the block's output added
    sway: Tensor  # how much the answers depend on that
    inner: Tensor  # the units, of the telling tokens alone
    gradient: Tensor  # of the answers, at those tokens


class Choice(NamedTuple):
    units: Tensor
    worth: float  # for its cost
    cost: float


def pruned(teacher: Reader, folder: Path, batches: Sequence[Batch], size: float) -> Reader:
    """Return a reader that does the share `size` of the teacher's work."""
    by_batch = [_traces(teacher, batch) for batch in batches]
    traces = [
        Trace(*map(torch.cat, zip(*each, strict=True))) for each in zip(*by_batch, strict=True)
    ]
    del by_batch
    with torch.no_grad():
        kept = _allot(list(map(_choices, [teacher] * len(BLOCKS), BLOCKS, traces)), size)
        log.info("units kept, by block: %s", list(map(len, kept)))
        reader = Reader(folder, _cut(teacher, kept))
        _refit(reader, batches, traces)
    return reader


def _traces(teacher: Reader, batch: Batch) -> list[Trace]:
    x = teacher.embedded(batch.words().requires_grad_())
    places, inners, sums = Places.of(x), [], []
    for block in BLOCKS:
        inners.append(teacher.inner(block, x, x, places))
        sums.append(x + teacher.linear(block.output, inners[-1]))
        x = teacher.norm(block.norm, sums[-1])
    logits = teacher.linear(batch.head, teacher.read_out(x))
    nudge = torch.randn_like(logits)
    gradients = torch.autograd.grad(logits, sums, nudge - nudge.mean(-1, keepdim=True))
    total = torch.stack(gradients).square().sum((0, 2, 3)).sqrt()  # each example counts alike
    traces = []
    for inner, summed, gradient in zip(inners, sums, gradients, strict=True):
        inner, summed, gradient = (
            each.detach().flatten(0, 1) for each in (inner, summed, gradient / total[:, None, None])
        )
        sway = gradient.norm(dim=1)
        telling = sway.topk(max(1, int(_TELLING_SHARE * len(sway)))).indices
        traces.append(Trace(summed.half(), sway, inner[telling].half(), gradient[telling]))
    return traces


def _choices(teacher: Reader, block: Block, trace: Trace) -> list[Choice]:
    """Return the block's heads, or its units in groups, each the best given those before it."""
    sway = trace.gradient.norm(dim=1)[:, None] + 1e-12
    inner = trace.inner.float()
    inner = (inner - (sway * inner).sum(0) / sway.sum()) * (sway / sway.sum()).sqrt()
    overlap = _damped(inner.T @ inner)
    gradient = trace.gradient * (sway.mean() / sway).sqrt()
    values, directions = torch.linalg.eigh(gradient.T @ gradient)
    # What each unit explains of the block's output, in the directions that the answers depend on.
    explains = overlap @ teacher.merged(block.output).T @ (directions * values.clamp(min=0).sqrt())

    def worth(units: Tensor) -> float:
        fitted = torch.linalg.solve(overlap[units][:, units], explains[units])
        return float((fitted * explains[units]).sum())

    cost = _LAST_COSTS.get(block.output, 1.0)
    left, choices = torch.arange(len(overlap)), []
    while len(left):
        if block.attends:
            units = max(left.split(teacher.head_width), key=worth)
        else:
            units = _best_units(left, overlap, explains)
        price = cost * (_HEAD_COST if block.attends else len(units))
        choices.append(Choice(units, worth(units) / price, price))
        shares = torch.linalg.solve(overlap[units][:, units], overlap[units]).T
        explains.addmm_(shares, explains[units], alpha=-1)
        overlap.addmm_(shares, overlap[units], alpha=-1)
        left = left[~torch.isin(left, units)]
    return choices


def _best_units(left: Tensor, overlap: Tensor, explains: Tensor) -> Tensor:
    alone = explains[left].square().sum(1) / overlap.diag()[left]
    listed = left[alone.topk(min(_SHORTLIST, len(left))).indices]
    overlap, explains = overlap[listed][:, listed], explains[listed]
    chosen: list[int] = []
    for _ in range(min(_GROUP, len(listed))):
        worth = explains.square().sum(1) / overlap.diag()
        worth[chosen] = -1
        chosen.append(best := int(worth.argmax()))
        shares = overlap[:, best, None] / overlap[best, best]
        explains, overlap = explains - shares * explains[best], overlap - shares * overlap[best]
    return listed[chosen]


def _allot(choices: list[list[Choice]], size: float) -> list[Tensor]:
    """Give each block its first choice, and then whichever next one is worth most."""
    room = size * sum(choice.cost for block in choices for choice in block)
    taken = [block[:1] for block in choices]
    while sum(choice.cost for block in taken for choice in block) < room:
        pairs = (each for each in zip(taken, choices, strict=True) if len(each[0]) < len(each[1]))
        some, all_ = max(pairs, key=lambda each: each[1][len(each[0])].worth)
        some.append(all_[len(some)])
    return [torch.cat([choice.units for choice in block]) for block in taken]


def _cut(teacher: Reader, kept: Sequence[Tensor]) -> dict[str, Tensor]:
    """Return what is to be trained: low-rank changes to the inputs, and the outputs whole."""
    trained = {name: each for name, each in teacher.trained().items() if "encoder" not in name}
    trained["pooler.dense.bias"] = teacher.tensor("pooler.dense.bias")
    for block, units in zip(BLOCKS, kept, strict=True):
        for name in block.inputs:
            up = torch.zeros(len(teacher.tensor(f"{name}.bias")), _RANK)
            down = torch.randn(_RANK, teacher.width) / teacher.width**0.5
            if teacher.has(f"{name}.up"):
                up, down = teacher.tensor(f"{name}.up"), teacher.tensor(f"{name}.down")
            trained |= {
                f"{name}.rows": units.short(),
                f"{name}.up": up[units],
                f"{name}.down": down,
            }
            trained[f"{name}.bias"] = teacher.tensor(f"{name}.bias")[units]
        trained[f"{block.output}.weight"] = teacher.merged(block.output)[:, units]
        for name in (f"{block.output}.bias", f"{block.norm}.weight", f"{block.norm}.bias"):
            trained[name] = teacher.tensor(name)
    return trained


def _refit(reader: Reader, batches: Sequence[Batch], traces: Sequence[Trace]) -> None:
    """Go from the first block up, so that each also makes up for the errors of those below."""
    states = [reader.embedded(batch.words()) for batch in batches]
    for block, trace in zip(BLOCKS, traces, strict=True):
        inner = torch.cat([reader.inner(block, x, x, Places.of(x)).flatten(0, 1) for x in states])
        before = torch.cat([x.flatten(0, 1) for x in states])
        missing = trace.summed - before - reader.linear(block.output, inner)
        sway = (trace.sway / trace.sway.mean() + _LEAST_SWAY)[:, None]
        centre, mean = ((sway * each).sum(0) / sway.sum() for each in (inner, missing))
        weighted = (sway * (inner - centre)).T
        change = torch.linalg.solve(_damped(weighted @ (inner - centre)), weighted @ missing)
        reader.tensor(f"{block.output}.weight").add_(change.T)
        reader.tensor(f"{block.output}.bias").add_(mean - centre @ change)
        after = reader.norm(block.norm, before + reader.linear(block.output, inner))
        parts = after.split([x.shape[0] * x.shape[1] for x in states])
        states = [part.view_as(x) for part, x in zip(parts, states, strict=True)]


def _damped(overlap: Tensor) -> Tensor:
    return overlap + _DAMPING * overlap.diag().mean() * torch.eye(len(overlap))
