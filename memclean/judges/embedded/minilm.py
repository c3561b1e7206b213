"""The small base model, which reads each note once and alone."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from memclean.judges.embedded.encoder import LAYERS, Encoder, batches, pad

# Middle layers keep a word's own identity; the last one blends in the sentence's meaning.
_KEPT_LAYERS = (5, 11)


class MiniLM(Encoder):
    """Turns a note into one row per token: the states of two layers, side by side."""

    epsilon = 1e-12

    @torch.no_grad()
    def encode(self, texts: Sequence[str]) -> list[Tensor]:
        ids = [self.tokens(text) for text in texts]
        states: dict[int, Tensor] = {}
        for batch in batches([len(row) for row in ids]):
            output = self._forward(*pad([self.look_up(ids[index]) for index in batch]))
            for index, row in zip(batch, output, strict=True):
                states[index] = row[: len(ids[index])].half()
        return [states[index] for index in range(len(texts))]

    def _forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = x + self.weights["embeddings.position_embeddings.weight"][: x.shape[1]]
        x = x + self.weights["embeddings.token_type_embeddings.weight"][0]
        x = self.norm("embeddings.LayerNorm", x)
        kept = []
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            query, key, value = (
                self.heads(f"{layer}.attention.self.{part}", x)
                for part in ("query", "key", "value")
            )
            attended = functional.scaled_dot_product_attention(
                query, key, value, mask[:, None, None]
            )
            x = self.finish_layer(layer, x, attended)
            if number in _KEPT_LAYERS:
                kept.append(x)
        return torch.cat(kept, dim=-1)
