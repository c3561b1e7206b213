"""What the two base models share: their weights, their tokenizer and the layout of a layer.

The forward passes are written out because the library's take several times the memory and time on
sentences as short as notes. Tests hold them to the library's results.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from memclean.models.vocabulary import TABLE, Vocabulary

LAYERS = 12
HEADS = 12
_TOKENS_PER_BATCH = 1024


class Encoder:
    """A BERT-like model, held as a table of named tensors."""

    epsilon: float

    def __init__(self, folder: Path, device: str | None = None) -> None:
        self.device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a note is text
        self.weights = {
            name.removeprefix("deberta."): tensor.to(self.device, torch.float32, copy=True)
            for name, tensor in load_file(folder / "model.safetensors").items()
            if not name.endswith(TABLE)
        }
        self._vocabulary = Vocabulary(folder / "model.safetensors")

    def tokens(self, *texts: str) -> list[int]:
        """Tokenise one text or a pair. JSON can hold half a character, which becomes "?"."""
        first, *second = (text.encode(errors="replace").decode() for text in texts)
        return list(self.tokenizer.encode(first, second[0] if second else None).ids)

    def look_up(self, ids: Sequence[int]) -> Tensor:
        return self._vocabulary.rows(ids).to(self.device, torch.float32)

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def norm(self, name: str, x: Tensor) -> Tensor:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.layer_norm(x, x.shape[-1:], scale, shift, self.epsilon)

    def heads(self, name: str, x: Tensor) -> Tensor:
        """Project (..., tokens, width) to (..., heads, tokens, width / heads)."""
        return torch.unflatten(self.linear(name, x), -1, (HEADS, -1)).transpose(-2, -3)

    def finish_layer(self, layer: str, x: Tensor, attended: Tensor) -> Tensor:
        """Do all that follows attention in a layer."""
        mixed = self.linear(f"{layer}.attention.output.dense", attended.transpose(1, 2).flatten(2))
        x = self.norm(f"{layer}.attention.output.LayerNorm", x + mixed)
        wide = functional.gelu(self.linear(f"{layer}.intermediate.dense", x))
        return self.norm(
            f"{layer}.output.LayerNorm", x + self.linear(f"{layer}.output.dense", wide)
        )


def pad(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Stack sequences of unequal length. The mask is true on real tokens."""
    stacked = pad_sequence(list(rows), batch_first=True).float()
    lengths = torch.tensor([len(row) for row in rows], device=stacked.device)
    return stacked, torch.arange(stacked.shape[1], device=stacked.device) < lengths[:, None]


def batches(lengths: Sequence[int], tokens: int = _TOKENS_PER_BATCH) -> Iterator[list[int]]:
    """Yield indices in groups of similar length, so that little work goes into padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
