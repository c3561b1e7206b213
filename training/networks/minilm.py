"""The small base model. It is never trained, and is here only to be exported."""

import math

import torch
from torch import Tensor

from training.networks.encoder import LAYERS, Encoder

# A middle layer keeps a word's own identity; the last one blends in the sentence's meaning.
_KEPT_LAYERS = (5, 11)


class MiniLM(Encoder):
    epsilon = 1e-12

    def linear(self, name: str, x: Tensor) -> Tensor:
        """On a matrix this exports as a Gemm, which takes weights as the base's file holds them."""
        return super().linear(name, x.flatten(0, 1)).view(x.shape[0], x.shape[1], -1)

    def forward(self, words: Tensor) -> Tensor:
        x = words + self.tensor("embeddings.position_embeddings.weight")[: words.shape[1]]
        x = x + self.tensor("embeddings.token_type_embeddings.weight")[0]
        x, kept = self.norm("embeddings.LayerNorm", x), []
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            parts = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
            query, key, value = (self.heads(part, x) for part in parts)
            scores = query @ key.transpose(2, 3) / math.sqrt(self.head_width)
            x = self.finish_layer(layer, x, scores.softmax(-1) @ value)
            kept += [x] * (number in _KEPT_LAYERS)
        return torch.cat(kept, -1)
