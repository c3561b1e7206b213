"""All the examples as tensors, so that a GPU never waits for Python."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cache

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from memclean.judges.embedded.labels import Label, Role
from memclean.judges.embedded.passages import MAX_TOKENS
from training.examples import Example, memories
from training.variants import Variants, values_in

ALONE = -1  # in place of a single note's partner
_TEXTS_AT_ONCE = 100_000


class Source(IntEnum):
    WRITTEN = 0
    VARIANT = 1
    NEIGHBOURS = 2


@dataclass(frozen=True)
class Lessons:
    """One row for each example. Notes are places in `Corpus.texts`."""

    older: Tensor
    newer: Tensor
    allowed: Tensor
    memory: Tensor
    source: Tensor

    @classmethod
    def joined(cls, *parts: Lessons) -> Lessons:
        return cls(*(torch.cat([getattr(p, each.name) for p in parts]) for each in fields(cls)))

    def __getitem__(self, rows: Tensor) -> Lessons:
        return Lessons(*(getattr(self, each.name)[rows] for each in fields(self)))

    def __len__(self) -> int:
        return len(self.older)

    @property
    def is_pair(self) -> Tensor:
        return self.older != ALONE

    @property
    def is_labelled(self) -> Tensor:
        return ~self.allowed.all(1)


class Corpus:
    """The training data and its variants."""

    def __init__(self, seed: int, device: str) -> None:
        chance = random.Random(seed)
        self.device = device
        self.memories = memories(chance)
        self.texts: dict[str, int] = {}
        names, rows = values_in(self.memories), []
        for number, memory in enumerate(self.memories):
            self._place(list(memory.facts))
            rows += ((each, number, Source.WRITTEN) for each in dict.fromkeys(memory.examples))
            rows += ((each, number, Source.VARIANT) for each in Variants(memory, names, chance))
        self.lessons = self.tabulate(rows)

    def tabulate(self, rows: Sequence[tuple[Example, int, Source]]) -> Lessons:
        examples, memory, source = zip(*rows, strict=True)
        older, newer = zip(*([ALONE, *self._place(e.texts)][-2:] for e in examples), strict=True)
        columns = older, newer, [_mask(e.allowed) for e in examples], memory, source
        return Lessons(*(torch.from_numpy(np.array(c)).to(self.device) for c in columns))

    def _place(self, texts: Sequence[str]) -> list[int]:
        return [self.texts.setdefault(text, len(self.texts)) for text in texts]


@cache
def _mask(allowed: tuple[int, ...]) -> tuple[bool, ...]:
    return tuple(output in allowed or not allowed for output in Label)


class Tokens:
    """Every text in one model's tokens."""

    def __init__(self, corpus: Corpus, tokenizer: Tokenizer) -> None:
        texts = list(corpus.texts)
        ids = np.zeros((len(texts) + 1, MAX_TOKENS), np.int32)  # the last row stands for `ALONE`
        lengths = np.ones(len(ids), np.int64)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            rows = tokenizer.encode_batch_fast(texts[start : start + _TEXTS_AT_ONCE])
            for at, row in enumerate((row.ids for row in rows), start):
                lengths[at] = len(row)
                ids[at, : len(row)] = row[:MAX_TOKENS]
        self._ids, self._lengths = (torch.from_numpy(x).to(corpus.device) for x in (ids, lengths))

    def fit(self, lessons: Lessons) -> Tensor:
        """Tell the examples whose notes the judge would read whole."""
        return self._lengths[lessons.older].maximum(self._lengths[lessons.newer]) <= MAX_TOKENS

    def inputs(self, older: Tensor, newer: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return ids, roles and a mask, laid out as the judge's `lay_out` does."""
        first = self._lengths[newer].clamp(max=MAX_TOKENS)[:, None]
        whole = first + self._lengths[older].clamp(max=MAX_TOKENS)[:, None] - 1
        places = torch.arange(int(whole.max()), device=whole.device).expand(len(whole), -1)
        mask, is_older = places < whole, places >= first
        within = torch.where(is_older, places - first + 1, places).clamp(max=MAX_TOKENS - 1)
        ids = self._ids[torch.where(is_older, older[:, None], newer[:, None]), within]
        across = (is_older[:, :, None] != is_older[:, None]) & mask[:, None]
        is_shared = ((ids[:, :, None] == ids[:, None]) & across).any(2)
        roles = torch.where(is_older, Role.OLDER, Role.NEWER) + is_shared
        return ids, roles.masked_fill(older[:, None] == ALONE, Role.ALONE), mask

    def batches(self, lessons: Lessons, tokens: int) -> list[Tensor]:
        """Cut the rows into batches of like length and about so many tokens, in random order."""
        lengths = self._lengths[lessons.older] + self._lengths[lessons.newer]
        order = (lengths + torch.rand(len(lengths), device=lengths.device)).argsort()
        parts = order.split(list(_sizes(lengths[order].tolist(), tokens)))
        return [parts[at] for at in torch.randperm(len(parts)).tolist()]


def _sizes(rising_lengths: Sequence[int], tokens: int) -> Iterator[int]:
    size = 0
    for length in rising_lengths:
        if size and (size + 1) * length > tokens:
            yield size
            size = 0
        size += 1
    yield size


def drawn(rows: Tensor, share: float | Tensor) -> Tensor:
    """Keep each true value with this chance."""
    return rows & (torch.rand(len(rows), device=rows.device) < share)
