"""The large model, which learns from the labels and then teaches the reader. It is not shipped."""

from __future__ import annotations

import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from memclean.judges.embedded.labels import Kind, Label, Role
from memclean.models.bases import Base
from training.networks.encoder import LAYERS, Encoder

TEACHER_BASE = Base(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
)
NEVER = -30.0  # the logit of an output that single notes do not have
_BUCKETS = 256
_MAX_DISTANCE = 511
# The NLI output (entailment, neutral, contradiction) that each label starts from.
_NLI_START = {
    Label.SAME: 0,
    Label.NEWER_COVERS: 0,
    Label.OLDER_COVERS: 1,
    Label.REPLACES: 2,
    Label.REPLACES_PART: 2,
    Label.BOTH: 1,
}


class Teacher(Encoder):
    """mDeBERTa-v3, computing only the relative positions that occur in a batch."""

    epsilon = 1e-7

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.relation = nn.Linear(self.width, len(Label))
        self.relation.weight.data = 0.6 * self.tensor("classifier.weight")[[*_NLI_START.values()]]
        self.kind = nn.Linear(self.width, len(Kind))

    def forward(self, ids: Tensor, roles: Tensor, mask: Tensor) -> Tensor:
        """Return logits by `Label` for a pair, and by `Kind` for a single note."""
        pooled = self.pooled(ids, mask)
        kinds = functional.pad(self.kind(pooled), (0, len(Label) - len(Kind)), value=NEVER)
        return torch.where(roles[:, :1] == Role.ALONE, kinds, self.relation(pooled)).float()

    def pooled(self, ids: Tensor, mask: Tensor) -> Tensor:
        x = self.norm("embeddings.LayerNorm", self.look_up(ids))
        buckets = _buckets(x.shape[1])
        lowest, highest = int(buckets.min()), int(buckets.max())
        table = self.tensor("encoder.rel_embeddings.weight")[lowest : highest + 1]
        positions, index = self.norm("encoder.LayerNorm", table), (buckets - lowest).to(x.device)
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            asking = x[:, :1] if number == LAYERS - 1 else x  # only the first token is read out
            attended = self._attend(f"{layer}.attention.self", asking, x, positions, index, mask)
            x = self.finish_layer(layer, asking, attended)
        return functional.gelu(self.linear("pooler.dense", x[:, 0]))

    def _attend(
        self, name: str, asking: Tensor, x: Tensor, positions: Tensor, index: Tensor, mask: Tensor
    ) -> Tensor:
        query, key = self.heads(f"{name}.query_proj", asking), self.heads(f"{name}.key_proj", x)
        as_key, as_query = (
            self.heads(f"{name}.{part}_proj", positions[None])[0] for part in ("key", "query")
        )
        index = index[: asking.shape[1]].expand(*query.shape[:2], -1, -1)
        to_position = torch.einsum("bhid,hpd->bhip", query, as_key).gather(-1, index)
        from_position = torch.einsum("bhjd,hpd->bhjp", key, as_query).gather(-1, index.mT).mT
        scores = (query @ key.mT + to_position + from_position) / math.sqrt(3 * query.shape[-1])
        shares = scores.masked_fill(~mask[:, None, None], -math.inf).softmax(-1)
        return shares @ self.heads(f"{name}.value_proj", x)


def _buckets(length: int) -> Tensor:
    """Return the position table's row for each two tokens: exact nearby, logarithmic far off."""
    places = torch.arange(length)
    distance = places[:, None] - places
    half = _BUCKETS // 2
    growth = torch.log(distance.abs().clamp(min=half) / half) / math.log(_MAX_DISTANCE / half)
    far = (torch.ceil(growth * (half - 1)) + half).long() * distance.sign()
    return torch.where(distance.abs() <= half, distance, far) + _BUCKETS
