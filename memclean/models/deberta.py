"""The large base model, which reads two notes together."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from memclean.models.encoder import LAYERS, Encoder, pad

_BUCKETS = 256
_MAX_DISTANCE = 511


class Deberta(Encoder):
    """mDeBERTa-v3, computing only the relative positions that occur in a batch."""

    epsilon = 1e-7

    def adapt(self, trained: Mapping[str, Tensor]) -> None:
        """Add the low-rank changes (`NAME.up` times `NAME.down`) and take on the new heads."""
        tensors = {name: tensor.to(self.device, torch.float32) for name, tensor in trained.items()}
        for name, tensor in tensors.items():
            stem, _, part = name.rpartition(".")
            if part == "up":
                self.weights[f"{stem}.weight"].addmm_(tensor, tensors[f"{stem}.down"])
            elif part != "down":
                self.weights[name] = tensor

    def embed(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        x, mask = pad([self.look_up(ids) for ids in rows])
        return self.norm("embeddings.LayerNorm", x), mask

    def run(self, x: Tensor, mask: Tensor, start: int = 0, stop: int = LAYERS) -> Tensor:
        """Apply layers `start` to `stop`. After the last layer only the first token is left."""
        buckets = _buckets(x.shape[1]).to(self.device)
        lowest, highest = int(buckets.min()), int(buckets.max())
        table = self.weights["encoder.rel_embeddings.weight"][lowest : highest + 1]
        positions = self.norm("encoder.LayerNorm", table)
        blocked = torch.where(mask, 0.0, -math.inf)[:, None, None]
        for number in range(start, stop):
            layer = f"encoder.layer.{number}"
            asking = x[:, :1] if number == LAYERS - 1 else x
            index = buckets[: asking.shape[1]] - lowest
            attended = self._attend(f"{layer}.attention.self", asking, x, positions, index, blocked)
            x = self.finish_layer(layer, asking, attended)
        return x

    def classify(self, head: str, x: Tensor) -> Tensor:
        """Return a head's logits from the last layer's output."""
        return self.linear(head, functional.gelu(self.linear("pooler.dense", x[:, 0])))

    def _attend(
        self,
        name: str,
        asking: Tensor,
        x: Tensor,
        positions: Tensor,
        index: Tensor,
        blocked: Tensor,
    ) -> Tensor:
        query = self.heads(f"{name}.query_proj", asking)
        key = self.heads(f"{name}.key_proj", x)
        index = index.expand(*query.shape[:2], -1, -1)
        to_position = torch.einsum(
            "bhid,hpd->bhip", query, self.heads(f"{name}.key_proj", positions)
        )
        from_position = torch.einsum(
            "bhjd,hpd->bhjp", key, self.heads(f"{name}.query_proj", positions)
        )
        scores = query @ key.mT + to_position.gather(-1, index)
        scores = scores + from_position.gather(-1, index.mT).mT
        shares = torch.softmax(scores / math.sqrt(3 * query.shape[-1]) + blocked, dim=-1)
        return shares @ self.heads(f"{name}.value_proj", x)


def _buckets(length: int) -> Tensor:
    """Return the position table's row for each two tokens: exact nearby, logarithmic far off."""
    places = torch.arange(length)
    distance = places[:, None] - places
    half = _BUCKETS // 2
    growth = torch.log(distance.abs().clamp(min=half) / half) / math.log(_MAX_DISTANCE / half)
    far = (torch.ceil(growth * (half - 1)) + half).long() * distance.sign()
    return torch.where(distance.abs() <= half, distance, far) + _BUCKETS
