"""The steps of training. Each leaves a file in the cache, and is skipped if that is there."""

from __future__ import annotations

import logging
import random
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from memclean.judges.embedded.passages import MAX_TOKENS
from memclean.models.bases import DEBERTA, MINILM
from memclean.models.minilm import MiniLM
from training.examples import Example, Memory, memories
from training.heads import fit_heads
from training.learning import Course, Examples, Model, mine, train
from training.neighbours import neighbours
from training.networks.reader import Reader
from training.networks.screen import Screen
from training.states import token_states

log = logging.getLogger(__name__)

Tensors = dict[str, Tensor]

# The first pass and the second. The second has more plain examples, which are short and cheap.
_SCREEN = (
    Course(2e-3, 48, realistic_share=1, plain_share=0.35, neighbours=90_000),
    Course(2e-3, 48, realistic_share=1, plain_share=1, neighbours=90_000, searched=150_000),
)
_READER = (
    Course(5e-4, 24, realistic_share=0.4, plain_share=0.2, neighbours=10_000),
    Course(3e-4, 24, realistic_share=0.4, plain_share=0.3, neighbours=10_000, searched=40_000),
)


class Recipe:
    def __init__(self, cache: Path, model_dir: Path | None, seed: int) -> None:
        self._cache, self._model_dir, self._seed = cache, model_dir, seed

    def screen(self) -> Tensors:
        return self._twice("screen", lambda: Screen(self._states), _SCREEN, single_notes=False)

    def reader(self) -> Tensors:
        def untrained() -> Reader:
            device = "cuda" if torch.cuda.is_available() else "cpu"
            return Reader(DEBERTA.locate(self._model_dir)).to(device)

        return self._twice("reader", untrained, _READER, single_notes=True)

    def heads(self) -> Tensors:
        return self._step("heads", lambda chance: fit_heads(self._memories, self._states, chance))

    def _twice(
        self,
        name: str,
        untrained: Callable[[], Model],
        courses: Sequence[Course],
        *,
        single_notes: bool,
    ) -> Tensors:
        examples = cache(lambda: self._examples(single_notes=single_notes))

        def first(chance: random.Random) -> Tensors:
            train(model := untrained(), examples(), [], courses[0], chance)
            return model.state_dict()

        def again(chance: random.Random) -> Tensors:
            (model := untrained()).load_state_dict(self._step(f"{name}-first", first))
            hard = mine(model, examples(), courses[1], chance)
            train(model, examples(), hard, courses[1], chance)
            return model.state_dict()

        return self._step(name, again)

    def _step(self, name: str, work: Callable[[random.Random], Tensors]) -> Tensors:
        path = self._cache / f"{name}.safetensors"
        if not path.exists():
            chance = random.Random(f"{self._seed} {name}")
            with torch.random.fork_rng():  # a step draws the same, whichever others it sets off
                torch.manual_seed(chance.getrandbits(32))
                save_file(work(chance), draft := path.with_suffix(".draft"))
            draft.rename(path)
            log.info("%s is done", name)
        return load_file(path)

    def _examples(self, *, single_notes: bool) -> Examples:
        def fits(example: Example) -> bool:
            is_whole = all(len(self._states[text]) <= MAX_TOKENS for text in example.texts)
            return is_whole and (single_notes or len(example.texts) == 2)

        found = Examples([], [], [])
        for memory in self._memories:
            written = found.realistic if memory.origin.realistic else found.plain
            written.extend(filter(fits, memory.examples))
            found.neighbours.extend(filter(fits, neighbours(memory, self._states)))
        log.info("examples: %s", {name: len(some) for name, some in vars(found).items()})
        return found

    @cached_property
    def _memories(self) -> list[Memory]:
        return memories(random.Random(self._seed))

    @cached_property
    def _states(self) -> dict[str, Tensor]:
        texts = (text for memory in self._memories for text in memory.worth)
        return token_states(
            texts, self._cache / "states", MiniLM(MINILM.locate(self._model_dir)).states
        )
