"""The large base model, and the reader: some of its units, with trained changes and two heads."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from memclean.models.deberta import relative_rows
from training.networks.encoder import LAYERS, Encoder

HEADS = {2: "relation", 1: "kind"}  # by the count of notes that they read


class Block(NamedTuple):
    """Half a layer. Its `inputs` make the inner units, which its `output` adds to each token."""

    inputs: Sequence[str]
    output: str
    norm: str

    @property
    def attends(self) -> bool:
        return len(self.inputs) > 1


BLOCKS = [
    Block(inputs, f"{output}.dense", f"{output}.LayerNorm")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS))
    for inputs, output in (
        (
            [f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value")],
            f"{layer}.attention.output",
        ),
        ([f"{layer}.intermediate.dense"], f"{layer}.output"),
    )
]


class Places(NamedTuple):
    """See `relative_rows`."""

    rows: Tensor
    pairs: Tensor

    @classmethod
    def of(cls, x: Tensor) -> Places:
        return cls(*map(torch.from_numpy, relative_rows(x.shape[1])))


class Deberta(Encoder):
    """mDeBERTa-v3, on texts of one length, computing only the relative positions that occur."""

    epsilon = 1e-7

    def pooled(self, words: Tensor, places: Places) -> Tensor:
        x = self.embedded(words)
        for block in BLOCKS:
            asking = x
            if block is BLOCKS[-2]:  # only the first token is read out
                asking, places = x[:, :1], Places(places.rows, places.pairs[:1])
            inner = self.inner(block, asking, x, places)
            x = self.norm(block.norm, asking + self.linear(block.output, inner))
        return self.read_out(x)

    def embedded(self, words: Tensor) -> Tensor:
        return self.norm("embeddings.LayerNorm", words)

    def read_out(self, x: Tensor) -> Tensor:
        return functional.gelu(self.linear("pooler.dense", x[:, :1]))

    def inner(self, block: Block, asking: Tensor, x: Tensor, places: Places) -> Tensor:
        """Return the block's inner units for the tokens `asking`, which may attend to all `x`."""
        if not block.attends:
            return functional.gelu(self.linear(block.inputs[0], asking))
        query, key, value = map(self.heads, block.inputs, (asking, x, x))
        asked = places.pairs.expand(query.shape[0], query.shape[1], -1, -1)
        to_position = query @ self.positions(block.inputs[1], places.rows)
        from_position = key @ self.positions(block.inputs[0], places.rows)
        scores = query @ key.transpose(2, 3) + to_position.gather(3, asked)
        scores = scores + from_position.gather(3, asked.transpose(2, 3)).transpose(2, 3)
        shares = (scores / math.sqrt(3 * self.head_width)).softmax(-1)
        units = int(self.tensor(f"{block.inputs[2]}.bias").shape[0])
        return (shares @ value).transpose(1, 2).reshape(x.shape[0], -1, units)

    def positions(self, name: str, rows: Tensor) -> Tensor:
        table = self.norm("encoder.LayerNorm", self.tensor("encoder.rel_embeddings.weight")[rows])
        return self.heads(name, table[None]).transpose(2, 3)


class Reader(Deberta):
    """Its state is `trained` alone, whose names mean what they do to `graph_weights`."""

    def __init__(self, folder: Path, trained: Mapping[str, Tensor]) -> None:
        super().__init__(folder)
        for name, tensor in trained.items():
            key = name.replace(".", "/")
            if name.endswith(".rows"):
                weight = key.removesuffix("rows") + "weight"
                setattr(self, weight, self.tensor(weight)[tensor.long()])
                self.register_buffer(key, tensor)
            else:
                setattr(self, key, nn.Parameter(tensor.float().clone()))

    def trained(self) -> dict[str, Tensor]:
        return {key.replace("/", "."): each.contiguous() for key, each in self.state_dict().items()}

    def forward(self, words: Tensor, head: str) -> Tensor:
        """Return logits by `Label` for pairs, or by `Kind` for single notes."""
        return self.linear(head, self.pooled(words, Places.of(words)))[:, 0]

    def linear(self, name: str, x: Tensor) -> Tensor:
        if not self.has(f"{name}.up"):
            return super().linear(name, x)
        change = x @ self.tensor(f"{name}.down").T @ self.tensor(f"{name}.up").T
        return super().linear(name, x) + change

    def merged(self, name: str) -> Tensor:
        """Return a linear layer's weights, with its low-rank change added."""
        weight = self.tensor(f"{name}.weight")
        if self.has(f"{name}.up"):
            weight = weight + self.tensor(f"{name}.up") @ self.tensor(f"{name}.down")
        return weight.detach()
