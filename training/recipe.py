"""The steps of training. Each leaves a file in the cache, and is skipped if that is there."""

from __future__ import annotations

import logging
import random
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from memclean.judges.embedded.passages import MAX_TOKENS
from memclean.models.bases import DEBERTA, MINILM
from memclean.models.deberta import Deberta
from memclean.models.minilm import MiniLM
from memclean.models.vocabulary import Vocabulary
from training import lessons
from training.batches import of_one_length
from training.examples import Example, Memory, memories
from training.export import export_deberta
from training.heads import fit_heads
from training.learning import train
from training.lessons import Stock
from training.neighbours import neighbours
from training.networks.reader import Reader
from training.networks.screen import Screen
from training.pruning import pruned
from training.states import token_states
from training.teaching import teach

log = logging.getLogger(__name__)

Tensors = dict[str, Tensor]

TEACHER = Path(__file__).with_name("teacher.safetensors")
_READER_SIZE = 0.5  # of the teacher's work; this sets the judge's speed


class Recipe:
    def __init__(self, cache: Path, model_dir: Path | None, seed: int) -> None:
        self._cache, self._model_dir, self._seed = cache, model_dir, seed

    def screen(self) -> Tensors:
        def first(chance: random.Random) -> Tensors:
            train(screen := Screen(self._states), lessons.first(self._stock, chance), chance)
            return screen.state_dict()

        def again(chance: random.Random) -> Tensors:
            screen = self._screen_of(self._step("screen-first", first))
            train(screen, lessons.second(self._stock, screen, chance), chance)
            return screen.state_dict()

        return self._step("screen", again)

    def heads(self) -> Tensors:
        return self._step("heads", lambda chance: fit_heads(self._memories, self._states, chance))

    def pruned(self) -> Tensors:
        def work(chance: random.Random) -> Tensors:
            sample = lessons.for_pruning(self._stock, chance)
            batches = of_one_length(sample, Vocabulary(self._base))
            teacher = Reader(self._base, load_file(TEACHER))
            return pruned(teacher, self._base, batches, _READER_SIZE).trained()

        return self._step("pruned", work)

    def reader(self) -> Tensors:
        def work(chance: random.Random) -> Tensors:
            reader = Reader(self._base, self.pruned())
            lesson = lessons.for_the_reader(self._stock, self._screen_of(self.screen()), chance)
            adapter = {name: each.numpy() for name, each in load_file(TEACHER).items()}
            export_deberta(self._base, adapter, graph := self._cache / "teacher.onnx")
            teacher = Deberta(self._base, graph, adapter)
            chance.shuffle(batches := of_one_length(lesson, teacher.vocabulary))
            teach(reader, teacher, batches, self._cache / "reader.checkpoint")
            return reader.trained()

        return self._step("reader", work)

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

    def _screen_of(self, trained: Tensors) -> Screen:
        (screen := Screen(self._states)).load_state_dict(trained)
        return screen

    @property
    def _base(self) -> Path:
        return DEBERTA.locate(self._model_dir)

    @cached_property
    def _stock(self) -> Stock:
        def fits(example: Example) -> bool:
            return all(len(self._states[text]) <= MAX_TOKENS for text in example.texts)

        stock = Stock()
        for memory in self._memories:
            shelf = stock.realistic if memory.origin.realistic else stock.plain
            for each in filter(fits, memory.examples):
                (shelf.written if len(each.texts) == 2 else stock.single_notes).append(each)
            shelf.neighbours.extend(filter(fits, neighbours(memory, self._states)))
        return stock

    @cached_property
    def _memories(self) -> list[Memory]:
        return memories(random.Random(self._seed))

    @cached_property
    def _states(self) -> dict[str, Tensor]:
        texts = (text for memory in self._memories for text in memory.worth)
        return token_states(
            texts, self._cache / "states", MiniLM(MINILM.locate(self._model_dir)).states
        )
