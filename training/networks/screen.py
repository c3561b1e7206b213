"""The cheap first stage, which turns away pairs that are plainly about different things.

Each token is set beside the tokens most like it in the other note, and a small network sums up how
well the two notes line up. It costs about a three-hundredth of what the reader does.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from memclean.judges.embedded.labels import Label

STATE = 768  # two of MiniLM's layers, side by side
OWN, KEY = 128, 64
_SIGNALS = 8


class Profile(NamedTuple):
    """One note, ready to be set beside many."""

    units: Tensor  # MiniLM's states at unit length, by layer and token
    whole: Tensor  # their direction, by layer
    own: Tensor
    keys: Tensor


class Screen(nn.Module):
    """Gives logits by `Label`. `states` are needed only to learn from texts."""

    def __init__(self, states: Mapping[str, Tensor] | None = None) -> None:
        super().__init__()
        self._states = states or {}
        self.project = nn.Linear(STATE, OWN + KEY)
        self.sharpness = nn.Parameter(torch.tensor([8.0, 8.0, 4.0]))
        self.compare = nn.Linear(3 * OWN + _SIGNALS, OWN)
        self.side = nn.Parameter(torch.zeros(2, OWN))
        self.weigh = nn.Linear(OWN, 2)
        self.noise = nn.Dropout(0.1)
        self.decide = nn.Sequential(
            nn.Linear(6 * OWN + 2 + KEY, 2 * OWN), nn.GELU(), nn.Linear(2 * OWN, len(Label))
        )

    def size(self, texts: tuple[str, ...]) -> tuple[int, ...]:
        return len(self._states[texts[0]]) // 8, len(self._states[texts[1]])

    def forward(self, pairs: Sequence[tuple[str, ...]]) -> Tensor:
        sides = zip(*pairs, strict=True)
        (a, a_mask), (b, b_mask) = (_padded([self._states[t] for t in side]) for side in sides)
        return self.relate(self.profile(a.float()), self.profile(b.float()), a_mask, b_mask)

    def profile(self, states: Tensor) -> Profile:
        layers = torch.stack(states.chunk(2, -1), 1)
        own, keys = self.noise(self.project(states)).split([OWN, KEY], -1)
        return Profile(_unit(layers), _unit(layers.sum(2)), own, _unit(keys))

    def relate(
        self, a: Profile, b: Profile, a_mask: Tensor | None = None, b_mask: Tensor | None = None
    ) -> Tensor:
        """Take the older note and the newer. One pair alone needs no masks."""
        by_keys = a.keys @ b.keys.transpose(1, 2)
        alike = torch.cat([a.units @ b.units.transpose(2, 3), by_keys[:, None]], 1)
        older = self._compared(a, b, alike, b_mask, self.side[0])
        newer = self._compared(b, a, alike.transpose(2, 3), a_mask, self.side[1])
        a_topic, b_topic = (
            _unit(_blanked(x.keys, mask, 0.0).sum(1)) for x, mask in ((a, a_mask), (b, b_mask))
        )
        summaries = [
            *self._pooled(older, a_mask),
            *self._pooled(newer, b_mask),
            4 * (a.whole * b.whole).sum(-1),
            16 * a_topic * b_topic,
        ]
        return self.decide(self.noise(torch.cat(summaries, -1)))

    def _compared(
        self, note: Profile, other: Profile, alike: Tensor, visible: Tensor | None, side: Tensor
    ) -> Tensor:
        """Describe what became of each of one note's tokens in the other note."""
        if visible is not None:
            alike = alike.masked_fill(~visible[:, None, None], -1.0)
        counterpart = (alike * self.sharpness[:, None, None]).sum(1).softmax(-1) @ other.own
        best, fit = alike.amax(-1), (note.units @ other.whole[..., None]).squeeze(-1)
        squared = best * best
        signals = 6 * torch.cat([best, squared * squared, fit], 1).transpose(1, 2) - 3
        rows = [note.own, note.own * counterpart, (note.own - counterpart).abs(), signals]
        return functional.gelu(self.compare(torch.cat(rows, -1)) + side)

    def _pooled(self, rows: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        shares = _blanked(self.weigh(rows), mask, -1e4).transpose(1, 2).softmax(-1)
        return (shares @ rows).flatten(1), _blanked(rows, mask, -1.0).amax(1)


def _padded(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Stack sequences of unequal length. The mask is true on real tokens."""
    stacked = pad_sequence(list(rows), batch_first=True)
    return stacked, torch.arange(stacked.shape[1]) < torch.tensor(list(map(len, rows)))[:, None]


def _blanked(rows: Tensor, mask: Tensor | None, value: float) -> Tensor:
    return rows if mask is None else rows.masked_fill(~mask[..., None], value)


def _unit(x: Tensor) -> Tensor:
    return x / (x.norm(dim=-1, keepdim=True) + 1e-6)
