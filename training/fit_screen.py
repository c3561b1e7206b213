"""Trains the screen, and uses it to choose the negatives that the reader will meet."""

from __future__ import annotations

import logging
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from memclean.judges.embedded.labels import REPEATS, Label
from memclean.judges.embedded.screen import Screen
from memclean.models.encoder import batches, pad
from training.cache import Cache, Texts
from training.examples import Example

log = logging.getLogger(__name__)

_MINED_SHARE = 0.25  # in each epoch
_TOKENS_PER_BATCH = 1400
# A look-alike from the same thread is the reader's job; pressing the screen on it costs recall.
_LOOK_ALIKE_WEIGHT = 0.5


def fit_screen(examples: Sequence[Example], cache: Cache, epochs: int, seed: int) -> Screen:
    torch.manual_seed(seed)
    chance = random.Random(seed)
    pairs = [e for e in examples if len(e.texts) == 2 and e.source != "pawsx"]
    mined = [e for e in pairs if e.source.endswith("mined")]
    written = [e for e in pairs if not e.source.endswith("mined")]
    steps = []
    for _ in range(epochs):
        epoch = [e for e in written if Label.BOTH not in e.allowed or chance.random() < e.share]
        epoch += chance.sample(mined, int(len(mined) * _MINED_SHARE))
        steps += _steps(epoch, cache, chance)

    screen = Screen()
    optimiser = torch.optim.AdamW(screen.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, len(steps), pct_start=0.1)
    for step in steps:
        older, newer = zip(*states_of([e.texts for e in step], cache), strict=True)
        wanted = torch.tensor([_class(e) for e in step])
        weights = torch.tensor([_weight(e) for e in step])
        logits = functional.pad(screen(*pad(older), *pad(newer)), (1, 0))
        loss = functional.cross_entropy(logits, wanted, reduction="none") @ weights
        optimiser.zero_grad()
        (loss / 64).backward()
        optimiser.step()
        schedule.step()
    log.info("screen: %d steps", len(steps))
    return screen.eval()


def load_screen(folder: Path) -> Screen:
    screen = Screen().eval()
    screen.load_state_dict(load_file(folder / "screen.safetensors"))
    return screen


def states_of(inputs: Sequence[Texts], cache: Cache) -> list[tuple[Tensor, Tensor]]:
    """Return the screen's input, older note first, for the reader's, which has the newer first."""
    newer, older = (cache.token_states([texts[side] for texts in inputs]) for side in (0, 1))
    return list(zip(older, newer, strict=True))


def hardest(examples: Sequence[Example], screen: Screen, cache: Cache, count: int) -> list[Example]:
    """Return the examples that the screen is keenest to let through."""
    scores = screen.score(states_of([e.texts for e in examples], cache))
    ranked = sorted(range(len(examples)), key=lambda index: -max(scores[index]))
    return [examples[index] for index in ranked[:count]]


def _steps(epoch: list[Example], cache: Cache, chance: random.Random) -> list[list[Example]]:
    chance.shuffle(epoch)
    lengths = [max(map(len, pair)) for pair in states_of([e.texts for e in epoch], cache)]
    steps = [[epoch[index] for index in batch] for batch in batches(lengths, _TOKENS_PER_BATCH)]
    chance.shuffle(steps)
    return steps


def _class(example: Example) -> int:
    """Return 0 for unrelated notes, and otherwise the place in a `Hint`, counted from 1."""
    if Label.BOTH in example.allowed:
        return 0
    return 1 if example.allowed[0] in REPEATS else 2


def _weight(example: Example) -> float:
    is_look_alike = example.source == "threads" and Label.BOTH in example.allowed
    return _LOOK_ALIKE_WEIGHT if is_look_alike else 1.0
