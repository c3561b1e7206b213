"""The large base model, with the low-rank changes and the heads that make it the reader."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from memclean.judges.embedded.labels import Kind, Label
from memclean.models.deberta import relative_rows
from memclean.models.vocabulary import Vocabulary
from training.networks.encoder import LAYERS, Encoder, padded

_RANK = 32
_FROZEN_LAYERS = 3
_LINEARS = (
    *(f"attention.self.{part}_proj" for part in ("query", "key", "value")),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)
# The NLI output (entailment, neutral, contradiction) that each label starts from.
_NLI_START = {
    Label.SAME: 0,
    Label.NEWER_COVERS: 0,
    Label.OLDER_COVERS: 1,
    Label.REPLACES: 2,
    Label.REPLACES_PART: 2,
    Label.BOTH: 1,
}


class Deberta(Encoder):
    """mDeBERTa-v3, computing only the relative positions that occur."""

    epsilon = 1e-7

    def pooled(self, words: Tensor, rows: Tensor, index: Tensor, mask: Tensor | None) -> Tensor:
        """`rows` and `index` are those of `relative_rows`. One text alone needs no mask."""
        x = self.norm("embeddings.LayerNorm", words)
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            name = f"{layer}.attention.self"
            is_last = number == LAYERS - 1  # of which only the first token is read out
            asking, asked = (x[:, :1], index[:1]) if is_last else (x, index)
            query, key = self.heads(f"{name}.query_proj", asking), self.heads(f"{name}.key_proj", x)
            asked = asked.expand(query.shape[0], query.shape[1], -1, -1)
            to_position = query @ self.positions(f"{name}.key_proj", rows)
            from_position = key @ self.positions(f"{name}.query_proj", rows)
            scores = query @ key.transpose(2, 3) + to_position.gather(3, asked)
            scores = scores + from_position.gather(3, asked.transpose(2, 3)).transpose(2, 3)
            if mask is not None:
                scores = scores.masked_fill(~mask[:, None, None], -math.inf)
            shares = (scores / math.sqrt(3 * self.head_width)).softmax(-1)
            x = self.finish_layer(layer, asking, shares @ self.heads(f"{name}.value_proj", x))
        return functional.gelu(self.linear("pooler.dense", x[:, :1]))

    def positions(self, name: str, rows: Tensor) -> Tensor:
        table = self.norm("encoder.LayerNorm", self.tensor("encoder.rel_embeddings.weight")[rows])
        return self.heads(name, table[None]).transpose(2, 3)


class Reader(Deberta):
    """Its state is the adapter alone: `NAME.up` times `NAME.down` is added to a linear layer."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._vocabulary = Vocabulary(folder)
        adapter = {
            "relation.weight": 0.6 * self.tensor("classifier.weight")[[*_NLI_START.values()]],
            "relation.bias": torch.zeros(len(Label)),
            "kind.weight": 0.02 * torch.randn(len(Kind), self.width),
            "kind.bias": torch.zeros(len(Kind)),
        }
        layers = range(_FROZEN_LAYERS, LAYERS)
        for name in ("pooler.dense", *(f"encoder.layer.{n}.{p}" for n in layers for p in _LINEARS)):
            outputs, inputs = self.tensor(f"{name}.weight").shape
            adapter[f"{name}.down"] = torch.randn(_RANK, inputs) / inputs**0.5
            adapter[f"{name}.up"] = torch.zeros(outputs, _RANK)
        for name, tensor in adapter.items():
            self.register_parameter(name.replace(".", "/"), nn.Parameter(tensor))

    def size(self, texts: tuple[str, ...]) -> tuple[int, ...]:
        return (len(self._ids(texts)),)

    def forward(self, inputs: Sequence[tuple[str, ...]]) -> Tensor:
        """Return logits by `Label` for pairs, or by `Kind` for single notes."""
        vectors = [torch.tensor(self._vocabulary.words(self._ids(texts))[0]) for texts in inputs]
        words, mask = padded(vectors)
        rows, index = map(torch.from_numpy, relative_rows(words.shape[1]))
        device = self.tensor("kind.bias").device
        pooled = self.pooled(*(x.to(device) for x in (words, rows, index, mask)))
        return self.linear("relation" if len(inputs[0]) == 2 else "kind", pooled)[:, 0]

    def linear(self, name: str, x: Tensor) -> Tensor:
        if not hasattr(self, f"{name}.up".replace(".", "/")):
            return super().linear(name, x)
        change = x @ self.tensor(f"{name}.down").T @ self.tensor(f"{name}.up").T
        return super().linear(name, x) + change

    def _ids(self, texts: tuple[str, ...]) -> list[int]:
        return self._vocabulary.tokens(*reversed(texts))
