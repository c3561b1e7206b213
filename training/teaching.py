"""How the pruned reader learns: from the labels, and from what the teacher answers."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from memclean.core.paging import pages
from memclean.models.deberta import Deberta
from memclean.models.runtime import side_by_side
from training.batches import Batch
from training.learning import pace, surprise
from training.networks.reader import Reader

log = logging.getLogger(__name__)

_RATE_OF_OUTPUTS, _RATE_OF_THE_REST = 3e-5, 2.5e-4
_BATCHES_PER_STEP = 4
_STEPS_PER_CHECKPOINT = 50
_TEACHERS_SHARE = 0.6
_SOFTENING = 2.0


def teach(reader: Reader, teacher: Deberta, batches: Sequence[Batch], checkpoint: Path) -> None:
    """Go through the batches once, or through those that the checkpoint has not seen."""
    torch.set_num_threads(1)  # whole batches go side by side instead
    named = dict(reader.named_parameters())
    outputs = [named.pop(name) for name in list(named) if name.endswith("output/dense/weight")]
    trained = [*outputs, *named.values()]
    optimiser = torch.optim.AdamW(
        [{"params": outputs}, {"params": named.values()}], betas=(0.9, 0.98), fused=True
    )
    done = 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        reader.load_state_dict(weights)
        optimiser.load_state_dict(moments)

    def gradients(batch: Batch) -> tuple[float, Sequence[Tensor]]:
        loss = _loss(reader, teacher, batch)
        return loss.item(), torch.autograd.grad(loss, trained, materialize_grads=True)

    steps, loss, seen = list(pages(batches, _BATCHES_PER_STEP)), 0.0, 0
    for step, some in enumerate(steps[done:], done + 1):
        rates = (_RATE_OF_OUTPUTS, _RATE_OF_THE_REST)
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * pace(step, len(steps))
        losses, found = zip(*side_by_side(gradients, some), strict=True)
        for each, (first, *others) in zip(trained, zip(*found, strict=True), strict=True):
            each.grad = sum(others, first).contiguous()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        loss, seen = loss + sum(losses), seen + sum(len(batch.examples) for batch in some)
        if step % _STEPS_PER_CHECKPOINT == 0:
            log.info("step %d of %d: loss %.3f", step, len(steps), loss / seen)
            loss, seen, draft = 0.0, 0, checkpoint.with_suffix(".draft")
            torch.save((step, reader.state_dict(), optimiser.state_dict()), draft)
            draft.rename(checkpoint)


def _loss(reader: Reader, teacher: Deberta, batch: Batch) -> Tensor:
    logits = reader(batch.words(), batch.head)
    answers = [teacher.logits(batch.head, *reversed(each.texts)) for each in batch.examples]
    own, wanted = ((each / _SOFTENING).log_softmax(-1) for each in (logits, torch.tensor(answers)))
    unlike_teacher = _SOFTENING**2 * (wanted.exp() * (wanted - own)).sum()
    unlike_labels = surprise(logits, [each.allowed for each in batch.examples]).sum()
    return torch.lerp(unlike_labels, unlike_teacher, _TEACHERS_SHARE)
