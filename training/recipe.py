"""The steps that need a GPU. Each leaves a file in the cache, and is skipped if that is there."""

from __future__ import annotations

import logging
import random
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from memclean.models.bases import MINILM, Base
from memclean.models.vocabulary import load_tokenizer
from training import teaching
from training.distilling import distil
from training.lessons import Corpus, Lessons, Source, Tokens
from training.neighbours import neighbours
from training.networks.reader import MiniLM, Reader
from training.networks.screen import Screen
from training.networks.teacher import TEACHER_BASE, Teacher

log = logging.getLogger(__name__)

Tensors = dict[str, Tensor]


class Recipe:
    def __init__(self, cache: Path, model_dir: Path | None, seed: int) -> None:
        self._cache, self._model_dir, self._seed = cache, model_dir, seed
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each length of batch

    def student(self) -> nn.ModuleDict:
        """Return the trained reader and screen, after whichever steps are still to do."""
        trained = self._step("5-student", self._distil)
        student = self._new_student()
        student.load_state_dict(trained)
        return student.cpu().eval()

    def _train(self) -> Tensors:
        teacher, none = self._teacher(), torch.zeros_like(self._lessons.is_pair)
        teaching.teach(teacher, self._lessons, none, self._teacher_tokens, teaching.FIRST_RATE)
        return teacher.state_dict()

    def _mine(self) -> Tensors:
        teacher = self._teacher(self._step("1-teacher", self._train))
        rows = self._lessons.source == Source.NEIGHBOURS
        logits = torch.zeros(self._lessons.allowed.shape, device=self._device)
        logits[rows] = teaching.answers(teacher, self._lessons[rows], self._teacher_tokens)
        return {"logits": logits}

    def _train_again(self) -> Tensors:
        hard = teaching.hardest(self._lessons, self._step("2-mined", self._mine)["logits"])
        teacher = self._teacher(self._step("1-teacher", self._train))
        teaching.teach(teacher, self._lessons, hard, self._teacher_tokens, teaching.SECOND_RATE)
        return teacher.state_dict()

    def _answer(self) -> Tensors:
        """The first answer stands for the neighbours that it found easy."""
        teacher = self._teacher(self._step("3-teacher", self._train_again))
        lessons, logits = self._lessons, self._step("2-mined", self._mine)["logits"]
        rows = (lessons.source != Source.NEIGHBOURS) | teaching.hardest(lessons, logits, 0.15)
        logits[rows] = teaching.answers(teacher, lessons[rows], self._teacher_tokens)
        return {"logits": logits.half()}

    def _distil(self) -> Tensors:
        logits = self._step("4-answers", self._answer)["logits"].float()
        student = self._new_student()
        distil(student, self._corpus, self._lessons, logits, self._student_tokens)
        return {name: tensor.half() for name, tensor in student.state_dict().items()}

    def _pair_neighbours(self) -> Tensors:
        embedder = MiniLM(MINILM.locate(self._model_dir)).to(self._device).eval()
        found = neighbours(self._corpus, self._student_tokens, embedder)
        return {
            name: column.int() if column.ndim == 1 else column
            for name, column in vars(found).items()
        }

    def _step(self, name: str, work: Callable[[], Tensors]) -> Tensors:
        path = self._cache / f"{name}.safetensors"
        if not path.exists():
            with torch.random.fork_rng():  # a step draws the same, whichever others it sets off
                torch.manual_seed(random.Random(f"{self._seed} {name}").getrandbits(32))
                save_file(work(), draft := path.with_suffix(".draft"))
            draft.rename(path)
            log.info("%s is done", name)
        return load_file(path, self._device)

    def _teacher(self, trained: Tensors | None = None) -> Teacher:
        teacher = Teacher(TEACHER_BASE.locate(self._model_dir)).to(self._device)
        if trained:
            teacher.load_state_dict(trained)
        return teacher

    def _new_student(self) -> nn.ModuleDict:
        parts = {"reader": Reader(MINILM.locate(self._model_dir)), "screen": Screen()}
        return nn.ModuleDict(parts).to(self._device)

    def _tokens(self, base: Base) -> Tokens:
        return Tokens(self._corpus, load_tokenizer(base.locate(self._model_dir)))

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self._seed, self._device)

    @cached_property
    def _lessons(self) -> Lessons:
        found = Lessons(**self._step("0-neighbours", self._pair_neighbours))
        lessons = Lessons.joined(self._corpus.lessons, found)
        log.info("%s examples: written, variants, neighbours", lessons.source.bincount().tolist())
        return lessons

    @cached_property
    def _teacher_tokens(self) -> Tokens:
        return self._tokens(TEACHER_BASE)

    @cached_property
    def _student_tokens(self) -> Tokens:
        return self._tokens(MINILM)
