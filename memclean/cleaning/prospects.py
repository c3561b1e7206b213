"""Pairs for a judge that reads groups: a few that are due, and many that may ride along.

Two notes in one request are compared at no further cost. So each note brings a long list, and each
pair a worth that says how hard the packing should try to seat it together.
"""

from collections.abc import Sequence
from functools import lru_cache

from memclean.cleaning.neighbours import (
    Search,
    Vectors,
    find_pairs,
    nearest_by_meaning,
    nearest_by_words,
)
from memclean.core.notes import Note
from memclean.core.verdicts import Pair, Pass
from memclean.language.wording import announces_change

_LONG_LIST = 6  # times the `neighbours` setting
_SHORT_LIST = 2
_MOST_FOR_LONG_LISTS = 1000  # notes; among more, distant neighbours hardly ever share a request
_DUE_RANK = 0.25  # times the setting: notes that rank each other so high must meet
_FALL = 0.75  # the power of the two ranks
_ANNOUNCED = 2.5
_BY_WORDS = 0.15  # the least worth of notes that share rare words

_announces_change = lru_cache(maxsize=1 << 15)(announces_change)  # each round asks again


def find_prospects(notes: Sequence[Note], vectors: Vectors, search: Search) -> list[Pair]:
    """Return the pairs, those that are due first. `vectors` has one unit row per note.

    Worth falls with the rank that each note has among the other's neighbours, which foretells a
    relation better than their cosine, and rises if the later note tells of a change.
    """
    if not search.neighbourhood or len(notes) <= _SHORT_LIST * search.neighbours:
        return find_pairs(notes, vectors, search)
    length = search.neighbours * (_LONG_LIST if len(notes) <= _MOST_FOR_LONG_LISTS else _SHORT_LIST)
    cosines, nearest = nearest_by_meaning(vectors, length + 1)
    ranks: dict[tuple[int, int], int] = {}
    alike: dict[tuple[int, int], float] = {}
    for at, row in enumerate(zip(nearest.tolist(), cosines.tolist(), strict=True)):
        others = (each for each in zip(*row, strict=True) if each[0] not in (at, -1))
        for rank, (other, cosine) in enumerate(others, 1):
            ranks[at, other] = rank
            alike.setdefault((min(at, other), max(at, other)), cosine)
    by_words = nearest_by_words([note.text for note in notes], search.word_neighbours)
    worded = {(min(ends), max(ends)) for ends in by_words.T.tolist()}
    alike |= {(a, b): float(vectors[a] @ vectors[b]) for a, b in sorted(worded - alike.keys())}
    pairs = []
    for (a, b), cosine in alike.items():
        near, far = sorted(ranks.get(ends, 2 * length) for ends in ((a, b), (b, a)))
        pair = Pair.of(notes[a], notes[b], search.pass_at(cosine), cosine)
        worth = ((_DUE_RANK * search.neighbours) ** 2 / (near * far)) ** _FALL
        worth = max(worth, _BY_WORDS * ((a, b) in worded))
        worth *= _ANNOUNCED if _announces_change(pair.newer.text) else 1
        twins = pair.found_by is Pass.TWINS and near <= search.neighbours
        pairs.append(pair._replace(worth=1.0 if twins or near == 1 else min(1.0, worth)))
    return sorted(pairs, key=lambda pair: (-pair.worth, -pair.cosine))
