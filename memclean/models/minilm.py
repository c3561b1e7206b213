"""The small base model, which reads each note once and alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from memclean.models.encoder import LAYERS, Encoder, batches, pad

# Middle layers keep a word's own identity; the last one blends in the sentence's meaning.
_KEPT_LAYERS = (5, 11)
_WINDOW = 126  # the model was trained on texts of this many tokens, and two markers


class MiniLM(Encoder):
    epsilon = 1e-12

    def encode(self, texts: Sequence[str]) -> list[Tensor]:
        """Return one row per token: the states of two layers, side by side."""
        states = {at: rows.half() for at, rows in self._states(list(map(self.tokens, texts)))}
        return [states[at] for at in range(len(texts))]

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return the vectors that sentence-transformers does, but read long texts to their end."""
        owners, windows = [], []
        for at, (first, *body, last) in enumerate(map(self.tokens, texts)):
            for start in range(0, max(1, len(body)), _WINDOW):
                owners.append(at)
                windows.append([first, *body[start : start + _WINDOW], last])
        width = len(self.weights["embeddings.LayerNorm.bias"])
        sums = np.zeros((len(texts), width), np.float32)
        for at, rows in self._states(windows):
            sums[owners[at]] += rows[:, -width:].sum(0).cpu().numpy()
        counts = np.bincount(owners, list(map(len, windows)))
        return (sums / counts[:, None]).astype(np.float32)

    def _states(self, ids: Sequence[list[int]]) -> Iterator[tuple[int, Tensor]]:
        for batch in batches([len(row) for row in ids]):
            output = self._forward(*pad([self.look_up(ids[at]) for at in batch]))
            yield from ((at, rows[: len(ids[at])]) for at, rows in zip(batch, output, strict=True))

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
