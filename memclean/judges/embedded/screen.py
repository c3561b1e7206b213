"""The cheap first stage, which turns away pairs that are plainly about different things.

Each token is set beside the tokens most like it in the other note, and a small network sums up how
well the two notes line up. It costs under a hundredth of what the reader does.
"""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from memclean.judges.embedded.labels import Hint
from memclean.models.encoder import batches, pad

_STATE = 768
_OWN = 48
_HIDDEN = 96
_SIGNALS = 8
_SHARPNESS = 20.0
_TOKENS_PER_BATCH = 4096


class Screen(nn.Module):
    """Gives two logits for a pair: that one note repeats the other, and that it updates it."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(_STATE, _OWN)
        self.noise = nn.Dropout(0.2)
        self.compare = nn.Conv1d(3 * _OWN + _SIGNALS, _HIDDEN, kernel_size=3, padding=1)
        self.weigh = nn.Linear(_HIDDEN, 1)
        self.decide = nn.Sequential(
            nn.Linear(4 * _HIDDEN + 2, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, 2)
        )

    @torch.no_grad()
    def score(self, pairs: Sequence[tuple[Tensor, Tensor]]) -> list[Hint]:
        """Score pairs of token states, the older note's first."""
        scores: dict[int, Hint] = {}
        for batch in batches([max(len(a), len(b)) for a, b in pairs], _TOKENS_PER_BATCH):
            older, newer = (pad([pairs[index][side] for index in batch]) for side in (0, 1))
            hints = map(Hint._make, self(*older, *newer).tolist())
            scores.update(zip(batch, hints, strict=True))
        return [scores[index] for index in range(len(pairs))]

    def forward(self, a: Tensor, a_mask: Tensor, b: Tensor, b_mask: Tensor) -> Tensor:
        a_layers, b_layers = _by_layer(a), _by_layer(b)
        a_units, b_units = (functional.normalize(x, dim=-1) for x in (a_layers, b_layers))
        alike = a_units @ b_units.mT
        a_whole, b_whole = (functional.normalize(x.sum(2), dim=-1) for x in (a_layers, b_layers))
        a_own, b_own = (self.noise(self.project(x)) for x in (a, b))
        a_fit = a_units @ torch.stack([a_whole, b_whole], dim=-1)
        b_fit = b_units @ torch.stack([b_whole, a_whole], dim=-1)
        summaries = [
            self._summarise(a_own, a_mask, b_own, b_mask, alike, a_fit),
            self._summarise(b_own, b_mask, a_own, a_mask, alike.mT, b_fit),
            4 * (a_whole * b_whole).sum(-1),
        ]
        logits: Tensor = self.decide(torch.cat(summaries, dim=-1))
        return logits

    def _summarise(
        self,
        own: Tensor,
        mask: Tensor,
        other: Tensor,
        other_mask: Tensor,
        alike: Tensor,
        fit: Tensor,
    ) -> Tensor:
        """Describe what became of one note's tokens in the other note."""
        alike = alike.masked_fill(~other_mask[:, None, None], -1.0)
        counterpart = torch.softmax(_SHARPNESS * alike.mean(1), dim=-1) @ other
        best = alike.amax(-1).mT
        signals = torch.cat([best, best**4, fit.transpose(1, 2).flatten(2)], dim=-1)
        rows = torch.cat([own, own * counterpart, (own - counterpart).abs(), 6 * signals - 3], -1)
        compared = functional.gelu(self.compare((rows * mask[..., None]).mT)).mT
        outside = ~mask[..., None]
        shares = torch.softmax(self.weigh(compared).masked_fill(outside, -1e4), dim=1)
        pooled = [(shares * compared).sum(1), compared.masked_fill(outside, -1.0).amax(1)]
        return self.noise(torch.cat(pooled, dim=-1))  # type: ignore[no-any-return]


def _by_layer(states: Tensor) -> Tensor:
    """Reshape (pairs, tokens, two layers' states) to (pairs, layer, tokens, state)."""
    return torch.unflatten(states, -1, (2, -1)).transpose(1, 2)
