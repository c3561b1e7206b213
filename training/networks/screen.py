"""The cheap first stage, which turns away pairs that are plainly about different things.

Each token is set beside the tokens most like it in the other note, and a small network sums up how
well the two notes line up. It costs about a hundredth of what the reader does.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.networks.encoder import mean_of

_KEY, _OWN = 64, 48
TOKEN_WIDTH = _KEY + _OWN
_HIDDEN = 96
_SHARPNESS = 12.0


class Screen(nn.Module):
    """Gives two logits for a pair: that one note repeats the other, and that it updates it."""

    def __init__(self) -> None:
        super().__init__()
        self.compare = nn.Linear(3 * _OWN + 2, _HIDDEN)
        self.decide = nn.Sequential(
            nn.Dropout(0.1),
            nn.Linear(4 * _HIDDEN + _KEY, 2 * _HIDDEN),
            nn.GELU(),
            nn.Linear(2 * _HIDDEN, 2),
        )

    def forward(
        self, a: Tensor, b: Tensor, a_mask: Tensor | None = None, b_mask: Tensor | None = None
    ) -> Tensor:
        """Take the older note's tokens and the newer's. One pair alone needs no masks."""
        (a_key, a_own), (b_key, b_own) = (x.split([_KEY, _OWN], -1) for x in (a, b))
        alike = _unit(a_key) @ _unit(b_key).transpose(1, 2)
        summaries = [
            *self._summarise(a_own, a_mask, b_own, b_mask, alike),
            *self._summarise(b_own, b_mask, a_own, a_mask, alike.transpose(1, 2)),
            _KEY / 4 * _unit(mean_of(a_key, a_mask)) * _unit(mean_of(b_key, b_mask)),
        ]
        return self.decide(torch.cat(summaries, -1))

    def _summarise(
        self,
        own: Tensor,
        mask: Tensor | None,
        other: Tensor,
        other_mask: Tensor | None,
        alike: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Describe what became of one note's tokens in the other note."""
        if other_mask is not None:
            alike = alike.masked_fill(~other_mask[:, None], -9.0)
        counterpart = torch.softmax(_SHARPNESS * alike, -1) @ other
        best = alike.amax(-1, keepdim=True)
        rows = [own, own * counterpart, (own - counterpart).abs(), 6 * best - 3, 6 * best**3]
        compared = functional.relu(self.compare(torch.cat(rows, -1)))
        if mask is not None:
            compared = compared * mask[..., None]
        return mean_of(compared, mask), compared.amax(1)


def _unit(x: Tensor) -> Tensor:
    return x * torch.rsqrt((x * x).sum(-1, keepdim=True) + 1e-6)
