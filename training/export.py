"""Writes the models as the graphs that ONNX Runtime runs. They take no padding.

python -m training.export    rewrites the small base model's graph, after a change to its network
"""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import onnx
import torch
from onnx.external_data_helper import set_external_data
from safetensors.numpy import save_file
from torch import Tensor, nn

from memclean.models import minilm
from memclean.models.bases import MINILM
from memclean.models.deberta import graph_weights
from memclean.models.integers import Arrays, rounded
from training.networks.encoder import Encoder
from training.networks.minilm import MiniLM
from training.networks.reader import HEADS, Deberta, Places
from training.networks.screen import STATE, Profile, Screen

_OPSET = 20
_TOKENS = 7  # of the example that is traced
_UNIT = 200  # a unit vector's components are kept as bytes, in these parts of one


class _IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
        return x @ weight.float() * scale

    @staticmethod
    def symbolic(graph: Any, x: Any, weight: Any, scale: Any) -> Any:
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", x, weight, scale)
        return product.setType(x.type().with_sizes([None] * 3))


class _InIntegers(Encoder):
    """A model with the weights that its graph is given."""

    def holding(self, weights: Arrays) -> Self:
        for name, array in weights.items():
            self.register_buffer(name.replace(".", "/"), torch.from_numpy(array))
        return self

    def linear(self, name: str, x: Tensor) -> Tensor:
        """The runtime rounds a whole input on one scale, so the tokens are evened out first."""
        peak = x.abs().amax(-1, keepdim=True) + 1e-6
        weight, scale, bias = (
            self.tensor(f"{name}.{part}") for part in ("weight", "scale", "bias")
        )
        return _IntegerProduct.apply(x / peak, weight, scale) * peak + bias


class _IntegerMiniLM(_InIntegers, MiniLM):
    pass


class _IntegerDeberta(_InIntegers, Deberta):
    def forward(self, words: Tensor, rows: Tensor, index: Tensor) -> list[Tensor]:
        pooled = self.pooled(words, Places(rows, index))
        return [Encoder.linear(self, head, pooled) for head in HEADS.values()]

    def positions(self, name: str, rows: Tensor) -> Tensor:
        table = self.tensor(f"{name}.positions")
        count = int(table.shape[1]) // self.head_width
        return table[rows].view(1, -1, count, self.head_width).permute(0, 2, 3, 1)


class _Part(nn.Module):
    """Some of a model's work, as a module of its own."""

    def __init__(self, model: nn.Module, work: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.forward = model, work


def export_screen(trained: Mapping[str, Tensor], folder: Path) -> None:
    """Write the part that reads one note, with small outputs, and the part that takes two."""
    (screen := Screen()).load_state_dict(trained)

    def profile(states: Tensor) -> tuple[Tensor, ...]:
        units, whole, own, keys = screen.profile(states.float())
        return (_UNIT * units).round().clamp(-127, 127).char(), whole, own.half(), keys.half()

    def relate(*parts: Tensor) -> Tensor:
        older, newer = (
            Profile(units.float() / _UNIT, *(each.float() for each in rest))
            for units, *rest in (parts[:4], parts[4:])
        )
        return screen.relate(older, newer)

    states = torch.randn(1, _TOKENS, STATE).half()
    onnx.save(
        _graph(_Part(screen, profile), {"states": states}, Profile._fields), folder / "profile.onnx"
    )
    both = {
        f"{side}_{name}": part.detach()
        for side in ("older", "newer")
        for name, part in zip(Profile._fields, profile(states), strict=True)
    }
    onnx.save(_graph(_Part(screen, relate), both, ["logits"]), folder / "screen.onnx")


def export_minilm(base: Path, path: Path) -> None:
    model = _IntegerMiniLM(base).holding(minilm.graph_weights(base))
    _save_bare(_graph(model, {"words": torch.randn(1, _TOKENS, model.width)}, ["states"]), path)


def export_deberta(base: Path, trained: Arrays, path: Path) -> None:
    model = _IntegerDeberta(base).holding(graph_weights(base, trained))
    words = torch.randn(1, _TOKENS, model.width)
    inputs = dict(zip(("words", "rows", "index"), (words, *Places.of(words)), strict=True))
    _save_bare(_graph(model, inputs, list(HEADS.values())), path)


def export_reader(base: Path, trained: Mapping[str, Tensor], folder: Path) -> None:
    """Write the reader's own weights, as small as the judge can take them, and its graph."""
    small: Arrays = {}
    for name, tensor in trained.items():
        if name.endswith("output.dense.weight"):
            small |= rounded(name.removesuffix(".weight"), tensor.numpy())
        else:
            small[name] = (tensor.half() if tensor.is_floating_point() else tensor).numpy()
    save_file(small, folder / "reader.safetensors")
    export_deberta(base, small, folder / "reader.onnx")


def _save_bare(model: onnx.ModelProto, path: Path) -> None:
    """Leave out the weights, which are put together at loading, and give them the base's names."""
    names = {each.name: each.name.replace("/", ".") for each in model.graph.initializer}
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    for each in model.graph.initializer:
        each.name = names[each.name]
        set_external_data(each, "model.safetensors")
        each.ClearField("raw_data")
    path.write_bytes(model.SerializeToString())


def _graph(model: nn.Module, inputs: dict[str, Tensor], outputs: Sequence[str]) -> onnx.ModelProto:
    free = {
        name: {at: f"{name}_{at}" for at, size in enumerate(x.shape) if at == 0 or size == _TOKENS}
        for name, x in inputs.items()
    }
    # The counts of heads and units are meant to be constants of the graph.
    warnings.filterwarnings("ignore", "Converting a tensor to a Python integer")
    torch.onnx.export(
        model.eval(),
        tuple(inputs.values()),
        written := io.BytesIO(),
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_axes=free,
        opset_version=_OPSET,
        custom_opsets={"com.microsoft": 1} if isinstance(model, _InIntegers) else None,
        do_constant_folding=False,
        dynamo=False,
    )
    return onnx.load_from_string(written.getvalue())


if __name__ == "__main__":
    export_minilm(MINILM.locate(None), minilm.GRAPH)
