"""Trains the reader: low-rank changes to the upper layers of the NLI model, and two heads."""

from __future__ import annotations

import logging
import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from memclean.judges.embedded.labels import Kind, Label
from memclean.models.deberta import Deberta
from memclean.models.encoder import LAYERS, batches, pad
from training.cache import FROZEN_LAYERS, WORKERS, Cache, Texts, in_batches
from training.examples import Example

log = logging.getLogger(__name__)

Adapter = dict[str, Tensor]

_RANK = 32
_LINEARS = (
    *(f"attention.self.{part}_proj" for part in ("query", "key", "value")),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)
_TOKENS_PER_PART = 320
_PARTS_PER_STEP = 4
_WARM_UP = 0.06
_SMOOTHING = 0.02  # some labels are wrong
# The NLI output (entailment, neutral, contradiction) that each label starts from, and its bias.
_NLI_START = {
    Label.SAME: (0, -0.7),
    Label.NEWER_COVERS: (0, -0.7),
    Label.OLDER_COVERS: (1, -1.5),
    Label.REPLACES: (2, -0.7),
    Label.REPLACES_PART: (2, -2.5),
    Label.BOTH: (1, 0.5),
}


class Learner(Deberta):
    """The base model with an adapter beside its weights, so that gradients reach the adapter."""

    def __init__(self, base: Deberta, adapter: Adapter) -> None:
        self.device, self.weights = base.device, base.weights | adapter

    def linear(self, name: str, x: Tensor) -> Tensor:
        output = super().linear(name, x)
        if f"{name}.up" not in self.weights:
            return output
        narrow = functional.linear(x, self.weights[f"{name}.down"])
        return output + functional.linear(narrow, self.weights[f"{name}.up"])

    def logits(self, head: str, lower_states: Sequence[Tensor]) -> Tensor:
        return self.classify(head, self.run(*pad(lower_states), start=FROZEN_LAYERS))


def new_adapter(base: Deberta, seed: int) -> Adapter:
    """Return an adapter that changes nothing yet, with a relation head that starts as NLI."""
    torch.manual_seed(seed)
    layers = range(FROZEN_LAYERS, LAYERS)
    adapter = {}
    for name in [f"encoder.layer.{n}.{part}" for n in layers for part in _LINEARS] + [
        "pooler.dense"
    ]:
        outputs, inputs = base.weights[f"{name}.weight"].shape
        adapter[f"{name}.down"] = torch.randn(_RANK, inputs) / inputs**0.5
        adapter[f"{name}.up"] = torch.zeros(outputs, _RANK)
    rows, biases = zip(*(_NLI_START[label] for label in Label), strict=True)
    adapter["relation.weight"] = 0.6 * base.weights["classifier.weight"][list(rows)]
    adapter["relation.bias"] = torch.tensor(biases)
    adapter["kind.weight"] = 0.02 * torch.randn(len(Kind), adapter["relation.weight"].shape[1])
    adapter["kind.bias"] = torch.zeros(len(Kind))
    return adapter


def read(adapter: Adapter, inputs: Sequence[Texts], cache: Cache) -> list[Tensor]:
    """Return the logits for pairs, or else for single notes."""
    model = Learner(cache.deberta, {name: tensor.float() for name, tensor in adapter.items()})
    states = cache.lower_states(inputs)
    head = "kind" if len(inputs[0]) == 1 else "relation"
    rows = in_batches(
        lambda batch: list(model.logits(head, [states[index] for index in batch])),
        [len(state) for state in states],
    )
    return [row.clone() for row in rows]


def fit_reader(
    start: Adapter, examples: Sequence[Example], cache: Cache, rate: float, seed: int, draft: Path
) -> tuple[Adapter, list[float]]:
    """Go through the examples once, saving to `draft` on the way.

    Also returns each example's loss just before it was learnt from, which tells the easy ones.
    """
    adapter = {name: tensor.float().clone().requires_grad_() for name, tensor in start.items()}
    model, parameters = Learner(cache.deberta, adapter), list(adapter.values())
    states = cache.lower_states([example.texts for example in examples])
    steps = _steps(examples, states, random.Random(seed))
    optimiser = torch.optim.AdamW(
        parameters, rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True
    )

    losses = torch.zeros(len(examples))

    def learn(part: list[int]) -> Sequence[Tensor]:
        head = "kind" if len(examples[part[0]].texts) == 1 else "relation"
        logits = model.logits(head, [states[index] for index in part])
        misses = surprise(logits, [examples[index].allowed for index in part])
        losses[part] = misses.detach()
        loss = (1 - _SMOOTHING) * misses - _SMOOTHING * logits.log_softmax(-1).mean(-1)
        return torch.autograd.grad(loss.sum(), parameters, materialize_grads=True)

    began, recent = time.monotonic(), []
    for number, step in enumerate(steps, 1):
        gradients = list(WORKERS.map(learn, step))
        for parameter, parts in zip(parameters, zip(*gradients, strict=True), strict=True):
            parameter.grad = sum(parts[1:], parts[0]) * (len(steps) / len(examples))
        torch.nn.utils.clip_grad_norm_(parameters, 2.0)
        done = number / (len(steps) + 1)
        optimiser.param_groups[0]["lr"] = rate * min(done / _WARM_UP, 1.0, 2 * (1 - done))
        optimiser.step()
        recent += [index for part in step for index in part]
        if number % 25 == 0:
            loss, seconds = losses[recent[-800:]].mean(), time.monotonic() - began
            log.info("reader: step %d of %d, loss %.3f, %.0f s", number, len(steps), loss, seconds)
            save_file(_shipped(adapter), draft)
    return _shipped(adapter), losses.tolist()


def _steps(
    examples: Sequence[Example], states: Sequence[Tensor], chance: random.Random
) -> list[list[list[int]]]:
    """Cut the examples into parts of one length and one head, and mix several parts in a step."""
    parts = []
    for notes in (1, 2):
        chosen = [index for index, example in enumerate(examples) if len(example.texts) == notes]
        chance.shuffle(chosen)
        lengths = [len(states[index]) for index in chosen]
        parts += [[chosen[i] for i in batch] for batch in batches(lengths, _TOKENS_PER_PART)]
    chance.shuffle(parts)
    return [parts[at : at + _PARTS_PER_STEP] for at in range(0, len(parts), _PARTS_PER_STEP)]


def surprise(logits: Tensor, allowed: Sequence[tuple[int, ...]]) -> Tensor:
    """Return the negative log chance of giving any one of each example's allowed answers."""
    mask = torch.tensor([[label in row for label in range(logits.shape[1])] for row in allowed])
    return -logits.log_softmax(-1).masked_fill(~mask, -torch.inf).logsumexp(-1)


def _shipped(adapter: Adapter) -> Adapter:
    return {name: tensor.detach().half() for name, tensor in adapter.items()}
