"""Makes new pairs from written ones, so that a small model must read and cannot memorise."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence

from memclean.judges.embedded.labels import REPEATS, UPDATES, Label
from training.examples import Example, Memory

_TIMES, _REALISTIC_TIMES = 1, 6
_LONGEST_JOINED = 420  # characters
_VALUE = re.compile(r"(?<=[\w,] )[A-Z][a-zà-ÿ]{3,}\b(?<!User)(?<!Assistant)|\d+")
_CLAUSE = re.compile(r"(?:[,;.] | (?:and|y|because|porque) |[，；。])[^,;.，；。]{12,}")
# What becomes of a relation when an unrelated sentence is added to the older note, or the newer.
_WITH_MORE = (
    {
        Label.SAME: Label.OLDER_COVERS,
        Label.NEWER_COVERS: Label.BOTH,
        Label.REPLACES: Label.REPLACES_PART,
    },
    {Label.SAME: Label.NEWER_COVERS, Label.OLDER_COVERS: Label.BOTH},
)


def values_in(memories: Sequence[Memory]) -> list[str]:
    """Return the names that the notes hold."""
    found = {
        value for memory in memories for text in memory.facts for value in _VALUE.findall(text)
    }
    return sorted(value for value in found if not value.isdigit())


class Variants:
    def __init__(self, memory: Memory, names: Sequence[str], chance: random.Random) -> None:
        self._memory, self._names, self._chance = memory, names, chance
        self._notes = [text for text, fact in memory.facts.items() if fact]

    def __iter__(self) -> Iterator[Example]:
        edits = (self._with_more, self._with_the_same, self._one_value_changed, self._cut_short)
        times = _REALISTIC_TIMES if self._memory.origin.realistic else _TIMES
        for example in self._memory.examples:
            for edit in self._chance.choices(edits, (5, 1, 2, 3), k=times):
                if len(example.texts) == 2 and example.allowed:
                    variant = self._renamed(edit(example))
                    yield from [variant] * (variant != example)

    def _with_more(self, example: Example) -> Example:
        texts, allowed = list(example.texts), set(example.allowed)
        sides = self._chance.choice(((0,), (1,), (0, 1)))
        for side, extra in zip(sides, self._unrelated(example.texts), strict=False):
            texts[side] = self._joined(texts[side], extra)
            allowed = {_WITH_MORE[side].get(label, label) for label in allowed}
        return Example(tuple(texts), tuple(sorted(allowed)))

    def _with_the_same(self, example: Example) -> Example:
        for extra in self._unrelated(example.texts):
            return example._replace(texts=tuple(self._joined(t, extra) for t in example.texts))
        return example

    def _one_value_changed(self, example: Example) -> Example:
        if not (shared := self._shared_values(example)):
            return example
        value, texts = self._chance.choice(shared), list(example.texts)
        side = self._chance.randrange(2)
        texts[side] = _replaced(texts[side], {value: self._another(value)})
        was_repeat = set(example.allowed) <= set(REPEATS)
        return Example(tuple(texts), (*UPDATES, Label.BOTH) if was_repeat else ())

    def _cut_short(self, example: Example) -> Example:
        texts, side = list(example.texts), self._chance.randrange(2)
        if not (clauses := _CLAUSE.findall(texts[side])):
            return example
        texts[side] = texts[side].replace(self._chance.choice(clauses), "", 1)
        return Example(tuple(texts), ())

    def _renamed(self, example: Example) -> Example:
        shared = [v for v in self._shared_values(example) if self._chance.random() < 0.5]
        others = {value: self._another(value) for value in shared}
        return example._replace(texts=tuple(_replaced(text, others) for text in example.texts))

    def _shared_values(self, example: Example) -> list[str]:
        older, newer = (set(_VALUE.findall(text)) for text in example.texts)
        return sorted(older & newer)

    def _another(self, value: str) -> str:
        if not value.isdigit():
            return self._chance.choice(self._names)
        return value[:-1] + self._chance.choice("123456789".replace(value[-1], ""))

    def _unrelated(self, texts: Sequence[str]) -> Iterator[str]:
        """Yield a few notes, each of another fact, that are short enough to add."""
        taken = {self._memory.facts.get(text) for text in texts}
        for text in self._chance.sample(self._notes, min(4, len(self._notes))):
            fact = self._memory.facts[text]
            if fact not in taken and len(text) + max(map(len, texts)) <= _LONGEST_JOINED:
                taken.add(fact)
                yield text

    def _joined(self, text: str, extra: str) -> str:
        first, second = self._chance.sample((text, extra), 2)
        return first.rstrip(".。") + self._chance.choice((". ", ". ", "; ")) + second


def _replaced(text: str, others: dict[str, str]) -> str:
    return re.sub(r"\d+|[^\W\d]+", lambda found: others.get(found[0], found[0]), text)
