"""The small model: as it comes, and with the heads that make it the judge's reader."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from memclean.judges.embedded.labels import Kind, Label, Role
from training.networks.encoder import LAYERS, Encoder, mean_of
from training.networks.screen import TOKEN_WIDTH

_WORD_LAYER = 3  # a low layer keeps a word's own identity; the last blends in the note's meaning


class MiniLM(Encoder):
    epsilon = 1e-12

    def layers(self, words: Tensor, mask: Tensor | None) -> list[Tensor]:
        """Return each layer's states. One text alone needs no mask."""
        x = words + self.tensor("embeddings.position_embeddings.weight")[: words.shape[1]]
        x = x + self.tensor("embeddings.token_type_embeddings.weight")[0]
        states = [self.norm("embeddings.LayerNorm", x)]
        visible = None if mask is None else mask[:, None, None]
        for number in range(LAYERS):
            layer, x = f"encoder.layer.{number}", states[-1]
            parts = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
            attended = self.attend(*(self.heads(part, x) for part in parts), visible)
            states.append(self.finish_layer(layer, x, attended))
        return states[1:]

    def attend(self, query: Tensor, key: Tensor, value: Tensor, visible: Tensor | None) -> Tensor:
        return functional.scaled_dot_product_attention(query, key, value, visible)

    def forward(self, words: Tensor, mask: Tensor | None = None) -> Tensor:
        return mean_of(self.layers(words, mask)[-1], mask)


class Reader(MiniLM):
    """Reads one note or a pair, as the roles of its tokens say."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.roles = nn.Embedding(len(Role), self.width)
        nn.init.normal_(self.roles.weight, std=0.01)
        self.pool = nn.Sequential(nn.Linear(2 * self.width, self.width), nn.GELU())
        self.relation = nn.Linear(self.width, len(Label))
        self.kind = nn.Linear(self.width, len(Kind))
        self.small_talk = nn.Linear(self.width, 1)
        self.for_screen = nn.Linear(2 * self.width, TOKEN_WIDTH)

    def forward(
        self, words: Tensor, roles: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return a pair's relation; and a note's kind, small talk and tokens for the screen."""
        states = self.layers(words + self.roles(roles), mask)
        pooled = self.pool(torch.cat([states[-1][:, 0], mean_of(states[-1], mask)], -1))
        tokens = self.for_screen(torch.cat([states[_WORD_LAYER], states[-1]], -1))
        return self.relation(pooled), self.kind(pooled), self.small_talk(pooled)[:, 0], tokens
