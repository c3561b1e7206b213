"""Writes the models as the graphs that ONNX Runtime runs. They take no padding.

python -m training.export    rewrites the two base models' graphs, after a change to their networks
"""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx.external_data_helper import set_external_data
from torch import Tensor, nn

from memclean.models import deberta, minilm
from memclean.models.bases import DEBERTA, MINILM
from memclean.models.deberta import graph_weights, relative_rows
from training.networks.encoder import HEADS
from training.networks.minilm import MiniLM
from training.networks.reader import Deberta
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


class _IntegerDeberta(Deberta):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        for name, array in graph_weights(folder, {}).items():
            self.register_buffer(name.replace(".", "/"), torch.from_numpy(array))

    def forward(self, words: Tensor, rows: Tensor, index: Tensor) -> Tensor:
        return self.pooled(words, rows, index, None)

    def linear(self, name: str, x: Tensor) -> Tensor:
        """The runtime rounds a whole input on one scale, so the tokens are evened out first."""
        peak = x.abs().amax(-1, keepdim=True) + 1e-6
        weight, scale, bias = (
            self.tensor(f"{name}.{part}") for part in ("weight", "scale", "bias")
        )
        return _IntegerProduct.apply(x / peak, weight, scale) * peak + bias

    def positions(self, name: str, rows: Tensor) -> Tensor:
        table = self.tensor(f"{name}.positions")[rows].float()
        return table.view(1, -1, HEADS, self.head_width).permute(0, 2, 3, 1)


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
    model = MiniLM(base)
    for name, tensor in list(model.named_buffers()):
        model.register_buffer(name, tensor)  # only lasting ones are exported by name
    _save_bare(_graph(model, {"words": torch.randn(2, _TOKENS, model.width)}, ["states"]), path)


def export_deberta(base: Path, path: Path) -> None:
    model = _IntegerDeberta(base)
    rows, index = (torch.from_numpy(np.array(each)) for each in relative_rows(_TOKENS))
    inputs = {"words": torch.randn(1, _TOKENS, model.width), "rows": rows, "index": index}
    _save_bare(_graph(model, inputs, ["pooled"]), path)


def _save_bare(model: onnx.ModelProto, path: Path) -> None:
    """Leave out the weights, which come from the base's own file, and give them its names."""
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
    torch.onnx.export(
        model.eval(),
        tuple(inputs.values()),
        written := io.BytesIO(),
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_axes=free,
        opset_version=_OPSET,
        custom_opsets={"com.microsoft": 1} if isinstance(model, Deberta) else None,
        do_constant_folding=False,
        dynamo=False,
    )
    return onnx.load_from_string(written.getvalue())


if __name__ == "__main__":
    export_minilm(MINILM.locate(None), minilm.GRAPH)
    export_deberta(DEBERTA.locate(None), deberta.GRAPH)
