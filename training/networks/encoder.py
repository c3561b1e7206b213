"""What the two base models share: their weights, and the layout of a layer.

The forward passes are written out because the library's take several times as long on texts as
short as notes, and export less cleanly. Tests hold them to the library's results.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from memclean.models.vocabulary import TABLE

LAYERS = 12
HEADS = 12


class Encoder(nn.Module):
    """A BERT-like model, under its file's own names. Its weights are never trained."""

    epsilon: float

    def __init__(self, folder: Path) -> None:
        super().__init__()
        for name, tensor in load_file(folder / "model.safetensors").items():
            if tensor.is_floating_point() and not name.endswith(TABLE):
                key = name.removeprefix("deberta.").replace(".", "/")
                self.register_buffer(key, tensor.float(), persistent=False)
        self.width = len(self.tensor("embeddings.LayerNorm.bias"))
        self.head_width = self.width // HEADS

    def tensor(self, name: str) -> Tensor:
        return getattr(self, name.replace(".", "/"))

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def norm(self, name: str, x: Tensor) -> Tensor:
        scale, shift = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return functional.layer_norm(x, (self.width,), scale, shift, self.epsilon)

    def heads(self, name: str, x: Tensor) -> Tensor:
        """Project (texts, tokens, width) to (texts, heads, tokens, width / heads)."""
        return self.linear(name, x).view(x.shape[0], -1, HEADS, self.head_width).transpose(1, 2)

    def finish_layer(self, layer: str, x: Tensor, attended: Tensor) -> Tensor:
        """Do all that follows attention in a layer."""
        attended = attended.transpose(1, 2).reshape(x.shape[0], -1, self.width)
        mixed = self.linear(f"{layer}.attention.output.dense", attended)
        x = self.norm(f"{layer}.attention.output.LayerNorm", x + mixed)
        wide = functional.gelu(self.linear(f"{layer}.intermediate.dense", x))
        narrow = self.linear(f"{layer}.output.dense", wide)
        return self.norm(f"{layer}.output.LayerNorm", x + narrow)


def padded(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Stack sequences of unequal length. The mask is true on real tokens."""
    stacked = pad_sequence(list(rows), batch_first=True)
    return stacked, torch.arange(stacked.shape[1]) < torch.tensor(list(map(len, rows)))[:, None]
