"""The small base model. It is never trained, and is here only to be exported."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from training.networks.encoder import LAYERS, Encoder

# A middle layer keeps a word's own identity; the last one blends in the sentence's meaning.
_KEPT_LAYERS = (5, 11)


class MiniLM(Encoder):
    epsilon = 1e-12

    def forward(self, words: Tensor) -> Tensor:
        x = words + self.tensor("embeddings.position_embeddings.weight")[: words.shape[1]]
        x = x + self.tensor("embeddings.token_type_embeddings.weight")[0]
        x, kept = self.norm("embeddings.LayerNorm", x), []
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            parts = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
            query, key, value = (self.heads(part, x) for part in parts)
            scores = query @ key.transpose(2, 3) / math.sqrt(self.head_width)
            attended = (scores.softmax(-1) @ value).transpose(1, 2).reshape(1, -1, self.width)
            x = self._added(f"{layer}.attention.output", x, attended)
            wide = functional.gelu(self.linear(f"{layer}.intermediate.dense", x))
            x = self._added(f"{layer}.output", x, wide)
            kept += [x] * (number in _KEPT_LAYERS)
        return torch.cat(kept, -1)

    def _added(self, name: str, x: Tensor, inner: Tensor) -> Tensor:
        return self.norm(f"{name}.LayerNorm", x + self.linear(f"{name}.dense", inner))
