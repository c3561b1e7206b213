"""What the two base models share: their weights, and the parts of a layer.

The forward passes are written out because the library's take several times as long on texts as
short as notes, and export less cleanly. Tests hold them to the library's results.
"""

from __future__ import annotations

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from memclean.models.vocabulary import TABLE

LAYERS = 12
_HEADS = 12


class Encoder(nn.Module):
    """A BERT-like model, under its file's own names. The file's weights are never trained."""

    epsilon: float

    def __init__(self, folder: Path) -> None:
        super().__init__()
        for name, tensor in load_file(folder / "model.safetensors").items():
            if tensor.is_floating_point() and not name.endswith(TABLE):
                key = name.removeprefix("deberta.").replace(".", "/")
                self.register_buffer(key, tensor.float(), persistent=False)
        self.width = len(self.tensor("embeddings.LayerNorm.bias"))
        self.head_width = self.width // _HEADS

    def tensor(self, name: str) -> Tensor:
        return getattr(self, name.replace(".", "/"))

    def has(self, name: str) -> bool:
        return hasattr(self, name.replace(".", "/"))

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def norm(self, name: str, x: Tensor) -> Tensor:
        scale, shift = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return functional.layer_norm(x, (self.width,), scale, shift, self.epsilon)

    def heads(self, name: str, x: Tensor) -> Tensor:
        """Project (texts, tokens, width) to (texts, heads, tokens, a head's width)."""
        count = int(self.tensor(f"{name}.bias").shape[0]) // self.head_width
        return self.linear(name, x).view(x.shape[0], -1, count, self.head_width).transpose(1, 2)
