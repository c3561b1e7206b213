"""Writes the models as the graphs that ONNX Runtime runs. They take no padding."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from onnx.external_data_helper import set_external_data
from torch import Tensor, nn

from memclean.models.runtime import quiet_runtime
from training.networks.encoder import Encoder
from training.networks.reader import MiniLM, Reader
from training.networks.screen import TOKEN_WIDTH

_OPSET = 20
_TOKENS = 7  # of the example that is traced


class _PlainAttention(MiniLM):
    def attend(self, query: Tensor, key: Tensor, value: Tensor, visible: Tensor | None) -> Tensor:
        size = self.width // 12
        return (query @ key.transpose(2, 3) / math.sqrt(size)).softmax(-1) @ value


class _ForIntegers(_PlainAttention, Reader):
    """The runtime rounds a whole input on one scale. Evening the tokens out gives each its own."""

    def linear(self, name: str, x: Tensor) -> Tensor:
        peak = x.abs().amax(-1, keepdim=True) + 1e-6
        return (x / peak) @ self.tensor(f"{name}.weight").T * peak + self.tensor(f"{name}.bias")


class _FromTheFile(_PlainAttention):
    """On a matrix the product is a Gemm, which takes weights as the base's file holds them."""

    def linear(self, name: str, x: Tensor) -> Tensor:
        return Encoder.linear(self, name, x.flatten(0, 1)).view(x.shape[0], x.shape[1], -1)


def export_judge(student: nn.ModuleDict, base: Path, folder: Path) -> None:
    """Write the screen, and the reader with integer weights."""
    quiet_runtime()
    from onnxruntime.quantization import quantize_dynamic

    tokens = torch.randn(2, 1, _TOKENS, TOKEN_WIDTH)
    screen = _graph(student["screen"], {"older": tokens[0], "newer": tokens[1]}, ["hint"])
    onnx.save(screen, folder / "screen.onnx")

    reader = _ForIntegers(base)
    reader.load_state_dict(student["reader"].state_dict())
    inputs = {
        "words": torch.randn(1, _TOKENS, reader.width),
        "roles": torch.ones(1, _TOKENS).long(),
    }
    graph = _graph(reader, inputs, ["relation", "kind", "small_talk", "tokens"])
    large = {
        each.name for each in graph.graph.initializer if math.prod(each.dims) >= reader.width**2
    }
    products = [n.name for n in graph.graph.node if n.op_type == "MatMul" and n.input[1] in large]
    # Seven bits: on a CPU without VNNI, sums of eight-bit products overflow.
    options = {"per_channel": True, "reduce_range": True, "nodes_to_quantize": products}
    quantize_dynamic(graph, folder / "reader.onnx", ["MatMul"], **options)


def export_embedder(base: Path, path: Path) -> None:
    """Write the base model without its weights, which are read from its own file."""
    model = _FromTheFile(base)
    graph = _graph(model, {"words": torch.randn(2, _TOKENS, model.width)}, ["vector"], fold=False)
    names = {
        each.name: each.name.removeprefix("base.").replace("/", ".")
        for each in graph.graph.initializer
    }
    for node in graph.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    for each in graph.graph.initializer:
        each.name = names[each.name]
        set_external_data(each, "model.safetensors")
        each.ClearField("raw_data")
    path.write_bytes(graph.SerializeToString())


def _graph(
    model: nn.Module, inputs: dict[str, Tensor], outputs: Sequence[str], *, fold: bool = True
) -> onnx.ModelProto:
    torch.onnx.export(
        model.eval(),
        tuple(inputs.values()),
        written := io.BytesIO(),
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes={name: {0: "texts", 1: f"{name}_length"} for name in inputs},
        opset_version=_OPSET,
        do_constant_folding=fold,
        dynamo=False,
    )
    return onnx.load_from_string(written.getvalue())
