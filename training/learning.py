"""The loop that every model is trained by."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

log = logging.getLogger(__name__)

_WARM_UP = 0.05
_REPORTS = 20
_NEW_PARTS_FASTER = 5  # heads start from nothing, and the base from much


def halved_precision(device: str) -> torch.autocast:
    return torch.autocast(device, torch.bfloat16, enabled=device == "cuda")


def learn(
    model: nn.Module, batches: Sequence[Tensor], losses: Callable[[Tensor], Tensor], rate: float
) -> None:
    """Take one step for each batch, on the sum of its losses."""
    groups = [
        {"params": [p for n, p in model.named_parameters() if ("base." in n) is is_base], "lr": lr}
        for is_base, lr in ((True, rate), (False, _NEW_PARTS_FASTER * rate))
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    def pace(step: int) -> float:
        done = (step + 1) / (len(batches) + 1)
        return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))

    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, pace)
    model.train()
    recent = []
    for step, batch in enumerate(batches, 1):
        with halved_precision(batch.device.type):
            parts = losses(batch)
        optimiser.zero_grad()
        parts.sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        recent.append(parts.detach())
        if len(recent) > len(batches) // _REPORTS:
            means = " ".join(f"{loss:.3f}" for loss in torch.stack(recent).mean(0).view(-1))
            log.info("step %d of %d: loss %s", step, len(batches), means)
            recent = []
    model.eval()


def surprise(logits: Tensor, allowed: Tensor) -> Tensor:
    """Return the negative log chance of giving any one of each row's allowed answers."""
    return -logits.log_softmax(-1).masked_fill(~allowed, -torch.inf).logsumexp(-1)
