"""What the two base models share: their weights, their tokenizer and the layout of a layer.

The forward passes are written out because the library's take several times as long on texts as
short as notes, and export less cleanly. Tests hold them to the library's results.
"""

from __future__ import annotations

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from memclean.models.vocabulary import TABLE

LAYERS = 12
HEADS = 12


class Encoder(nn.Module):
    """A BERT-like model, under its file's own names. Its word vectors are never trained."""

    epsilon: float

    def __init__(self, folder: Path) -> None:
        super().__init__()
        tensors = load_file(folder / "model.safetensors")
        named = {n.removeprefix("deberta."): t for n, t in tensors.items() if t.is_floating_point()}
        self.register_buffer("words", named.pop(TABLE).half(), persistent=False)
        self.base = nn.ParameterDict({n.replace(".", "/"): t.float() for n, t in named.items()})
        self.noise = nn.Dropout(0.1)
        self.width = self.words.shape[1]

    def look_up(self, ids: Tensor) -> Tensor:
        return self.words[ids].float()

    def tensor(self, name: str) -> Tensor:
        return self.base[name.replace(".", "/")]

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def norm(self, name: str, x: Tensor) -> Tensor:
        scale, shift = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return functional.layer_norm(x, (self.width,), scale, shift, self.epsilon)

    def heads(self, name: str, x: Tensor) -> Tensor:
        """Project (texts, tokens, width) to (texts, heads, tokens, width / heads)."""
        return self.linear(name, x).view(x.shape[0], -1, HEADS, self.width // HEADS).transpose(1, 2)

    def finish_layer(self, layer: str, x: Tensor, attended: Tensor) -> Tensor:
        """Do all that follows attention in a layer."""
        attended = attended.transpose(1, 2).reshape(x.shape[0], -1, self.width)
        mixed = self.linear(f"{layer}.attention.output.dense", attended)
        x = self.norm(f"{layer}.attention.output.LayerNorm", x + self.noise(mixed))
        wide = functional.gelu(self.linear(f"{layer}.intermediate.dense", x))
        narrow = self.linear(f"{layer}.output.dense", wide)
        return self.norm(f"{layer}.output.LayerNorm", x + self.noise(narrow))


def mean_of(states: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return states.mean(1)
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True, dtype=torch.float32)
