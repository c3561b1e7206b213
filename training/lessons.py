"""Which examples each step of the recipe takes, and how many."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from training.corpus import UNRELATED
from training.examples import Example
from training.learning import mine
from training.networks.screen import Screen


@dataclass(frozen=True)
class Shelf:
    written: list[Example] = field(default_factory=list)
    neighbours: list[Example] = field(default_factory=list)  # look-alikes of different facts

    @property
    def related(self) -> list[Example]:
        return [each for each in self.written if each.allowed != UNRELATED]

    @property
    def traps(self) -> list[Example]:
        return [each for each in self.written if each.allowed == UNRELATED]


@dataclass(frozen=True)
class Stock:
    realistic: Shelf = field(default_factory=Shelf)
    plain: Shelf = field(default_factory=Shelf)
    single_notes: list[Example] = field(default_factory=list)

    @property
    def neighbours(self) -> list[Example]:
        return self.realistic.neighbours + self.plain.neighbours


def first(stock: Stock, chance: Random) -> list[Example]:
    """For the screen."""
    plain = _some(stock.plain.written, 60_000, chance)
    return stock.realistic.written + plain + _some(stock.neighbours, 90_000, chance)


def second(stock: Stock, screen: Screen, chance: Random) -> list[Example]:
    """For the screen again, with the neighbours that it finds hardest."""
    hard = mine(screen, _some(stock.neighbours, 150_000, chance), 45_000, chance)
    others = _some(stock.neighbours, 45_000, chance)
    return stock.realistic.written + stock.plain.written + hard + others


def for_pruning(stock: Stock, chance: Random) -> list[Example]:
    """Short repeats and updates show best which units compare names and figures."""
    return [
        *_some(stock.realistic.related, 280, chance),
        *_some(stock.realistic.traps, 130, chance),
        *_some(stock.realistic.neighbours, 50, chance),
        *_some(stock.plain.related, 650, chance),
        *_some(stock.plain.traps, 280, chance),
        *_some(stock.single_notes, 60, chance),
    ]


def for_the_reader(stock: Stock, screen: Screen, chance: Random) -> list[Example]:
    """Of unrelated pairs, the reader needs only those that the screen would let through."""
    lesson = _some(stock.single_notes, 1_200, chance)
    for shelf, count, searched in ((stock.realistic, 5_200, 55_000), (stock.plain, 4_000, 15_000)):
        unrelated = _some(shelf.traps, 20_000, chance) + _some(shelf.neighbours, searched, chance)
        lesson += _some(shelf.related, count, chance) + mine(screen, unrelated, count, chance)
    return lesson


def _some(examples: Sequence[Example], count: int, chance: Random) -> list[Example]:
    return chance.sample(examples, min(count, len(examples)))
