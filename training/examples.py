"""Turns threads, mined pairs and timing lists into labelled examples."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from memclean.cleaning.neighbours import Search
from memclean.core.notes import Note
from memclean.judges.embedded.labels import REPEATS, UPDATES, Label
from training.cache import Cache, Texts
from training.corpus import Thread, read_pairs, read_threads, read_timings

# For the marks of an older and a newer note of one thread: their relation, and the share of such
# pairs that the reader is taught. Marks that leave the relation open are absent.
_RELATIONS = {
    "@>": (Label.REPLACES, 1.0),
    "=>": (Label.REPLACES, 0.9),
    "@!": (Label.REPLACES, 0.8),
    "!@": (Label.REPLACES, 0.7),
    "=!": (Label.REPLACES, 0.3),
    "!=": (Label.REPLACES, 0.3),
    "@%": (Label.REPLACES_PART, 1.0),
    "=%": (Label.REPLACES_PART, 1.0),
    "@=": (Label.SAME, 0.55),
    "=@": (Label.SAME, 0.55),
    "@+": (Label.NEWER_COVERS, 0.6),
    "-@": (Label.NEWER_COVERS, 0.6),
    "=+": (Label.NEWER_COVERS, 0.6),
    "-=": (Label.NEWER_COVERS, 0.6),
    "+@": (Label.OLDER_COVERS, 0.6),
    "@-": (Label.OLDER_COVERS, 0.6),
    "+=": (Label.OLDER_COVERS, 0.6),
    "=-": (Label.OLDER_COVERS, 0.6),
    "@~": (Label.BOTH, 0.85),
    "~@": (Label.BOTH, 0.2),
    "=~": (Label.BOTH, 0.2),
    "~=": (Label.BOTH, 0.1),
    "~>": (Label.BOTH, 0.3),
    ">~": (Label.BOTH, 0.1),
    "!~": (Label.BOTH, 0.15),
    "~!": (Label.BOTH, 0.15),
}
# A value that was itself announced as a change, and changes again. Rounds that lack these leave the
# reader believing that a note with a word of change is never outdated.
CHAINS = {"!>": 0.9, ">!": 0.9, "!!": 0.7}
# These are less often right, and are dropped once there are enough of the others.
LOOSE_CHAINS = {">>": 0.3, ">@": 0.25}
# Pairs about one fact whose exact relation is open. They teach the screen alone.
_RELATED = {
    **dict.fromkeys([">@", ">=", ">>", "!>", "!!", "+>", "+!", "!+", "+%"], UPDATES),
    **dict.fromkeys(["+-", "-+", "=="], REPEATS),
}
_TURNED_SHARE = 0.15  # of mined repeats, which are also taught the other way round


@dataclass(frozen=True)
class Example:
    """Texts for the reader, newer first, and the outputs that count as right.

    `share` is the chance that a round of training draws this example.
    """

    texts: Texts
    allowed: tuple[int, ...]
    source: str
    share: float = 1.0

    def drawn(self, salt: str) -> bool:
        """Draw by the texts alone, so that adding data leaves the other draws as they were."""
        digest = hashlib.sha256(repr((salt, self.texts)).encode()).digest()
        return int.from_bytes(digest[:4]) < self.share * 2**32


def thread_examples(path: Path, chains: Mapping[str, float]) -> Iterator[Example]:
    for thread in read_threads(path):
        for (older_mark, older), (newer_mark, newer) in permutations(thread, 2):
            marks = older_mark + newer_mark
            if found := _RELATIONS.get(marks):
                yield Example((newer, older), (found[0],), "threads", found[1])
            elif marks in chains:
                yield Example((newer, older), (Label.REPLACES,), "chains", chains[marks])
            elif allowed := _RELATED.get(marks):
                yield Example((newer, older), allowed, "related", 0.0)


def mined_examples(path: Path, cache: Cache, search: Search) -> Iterator[Example]:
    """Yield the candidate pairs that join two threads of one file. Both notes always stand."""
    threads: list[Thread] = read_threads(path)
    notes = [
        Note(f"{number}:{mark}:{line}", text)
        for number, thread in enumerate(threads)
        for line, (mark, text) in enumerate(thread)
    ]
    for pair in cache.candidates(notes, search):
        (a_thread, a_mark, _), (b_thread, _, _) = (note.id.split(":") for note in pair[:2])
        if a_thread != b_thread:
            # An update goes last, where its cue words ("now", "no longer") tempt the most.
            older, newer = (pair.newer, pair.older) if a_mark in ">%" else (pair.older, pair.newer)
            yield Example((newer.text, older.text), (Label.BOTH,), "mined", 0.0)


def pair_examples(path: Path) -> Iterator[Example]:
    for mark, older, newer in read_pairs(path):
        yield Example((newer, older), (_RELATIONS["@" + mark][0],), "pairs")
        if mark in "=+-":
            yield Example((older, newer), (_RELATIONS[mark + "@"][0],), "pairs", _TURNED_SHARE)


def timing_examples(path: Path) -> Iterator[Example]:
    return (Example((text,), (kind,), "timing") for text, kind in read_timings(path))
