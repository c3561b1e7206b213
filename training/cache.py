"""Keeps the outputs of the frozen parts of the base models, which are most of the work."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from memclean.cleaning.neighbours import Search, find_pairs
from memclean.core.notes import Note
from memclean.core.verdicts import Pair
from memclean.models.bases import READER_BASE, SCREEN_BASE
from memclean.models.deberta import Deberta
from memclean.models.encoder import batches
from memclean.models.minilm import MiniLM

FROZEN_LAYERS = 3
# Whole batches on threads of their own beat one batch split across cores, above all on a busy host.
WORKERS = ThreadPoolExecutor(2)
_SHARD = 1000

Texts = tuple[str, ...]  # what the reader is given: the newer note and the older, or one note


class Shelf:
    """Tensors by the texts they were computed from, in files that survive an interruption."""

    def __init__(self, folder: Path, compute: Callable[[list[Texts]], list[Tensor]]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._compute = folder, compute
        self._held = {k: v for file in folder.glob("*.st") for k, v in load_file(file).items()}

    def get(self, wanted: Sequence[Texts]) -> list[Tensor]:
        missing = [texts for texts in dict.fromkeys(wanted) if _key(texts) not in self._held]
        for start in range(0, len(missing), _SHARD):
            part = missing[start : start + _SHARD]
            shard = dict(zip(map(_key, part), self._compute(part), strict=True))
            draft = self._folder / f"{next(iter(shard))}.draft"
            save_file(shard, draft)
            draft.rename(draft.with_suffix(".st"))
            self._held.update(shard)
        return [self._held[_key(texts)] for texts in wanted]


class Cache:
    """The base models, and what they have computed so far."""

    def __init__(self, folder: Path, model_dir: Path | None = None) -> None:
        self.folder, self.model_dir = folder, model_dir
        self._tokens = Shelf(folder / "minilm", self._encode)
        self._lower = Shelf(folder / f"deberta-{FROZEN_LAYERS}", self._run_lower)

    @cached_property
    def minilm(self) -> MiniLM:
        return MiniLM(SCREEN_BASE.locate(self.model_dir), "cpu")

    @cached_property
    def deberta(self) -> Deberta:
        return Deberta(READER_BASE.locate(self.model_dir), "cpu")

    def token_states(self, texts: Sequence[str]) -> list[Tensor]:
        return self._tokens.get([(text,) for text in texts])

    def lower_states(self, inputs: Sequence[Texts]) -> list[Tensor]:
        return self._lower.get(inputs)

    def candidates(self, notes: Sequence[Note], search: Search) -> list[Pair]:
        """Return the pairs that memclean would bring to the judge."""
        states = self.token_states([note.text for note in notes])
        vectors = np.stack([rows.float().mean(0).chunk(2)[1].numpy() for rows in states])
        return find_pairs(notes, vectors / np.linalg.norm(vectors, axis=1)[:, None], search)

    def _encode(self, inputs: list[Texts]) -> list[Tensor]:
        texts, middle = [text for (text,) in inputs], len(inputs) // 2
        first, second = WORKERS.map(self.minilm.encode, (texts[:middle], texts[middle:]))
        return first + second

    def _run_lower(self, inputs: list[Texts]) -> list[Tensor]:
        model = self.deberta
        ids = [model.tokens(*texts) for texts in inputs]

        @torch.no_grad()
        def run(batch: list[int]) -> list[Tensor]:
            states = model.run(*model.embed([ids[index] for index in batch]), stop=FROZEN_LAYERS)
            return [row[: len(ids[i])].half() for i, row in zip(batch, states, strict=True)]

        return in_batches(run, [len(row) for row in ids])


def in_batches(work: Callable[[list[int]], Sequence[Tensor]], lengths: list[int]) -> list[Tensor]:
    """Run `work` on batches of indices, and return its rows in the order of the indices."""
    groups = list(batches(lengths))
    rows: dict[int, Tensor] = {}
    for group, results in zip(groups, WORKERS.map(work, groups), strict=True):
        rows.update(zip(group, results, strict=True))
    return [rows[index] for index in range(len(lengths))]


def _key(texts: Texts) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:24]
