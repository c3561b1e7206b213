"""What the models' heads choose among, in the order of their outputs."""

from enum import IntEnum
from typing import NamedTuple


class Label(IntEnum):
    """How two notes relate."""

    SAME = 0
    NEWER_COVERS = 1
    OLDER_COVERS = 2
    REPLACES = 3
    REPLACES_PART = 4
    BOTH = 5


REPEATS = (Label.SAME, Label.NEWER_COVERS, Label.OLDER_COVERS)
UPDATES = (Label.REPLACES, Label.REPLACES_PART)


class Kind(IntEnum):
    """What a dated note is."""

    PLAN = 0
    EVENT = 1
    STANDING = 2


class Hint(NamedTuple):
    """The screen's logits for a pair, each against "the notes are unrelated"."""

    repeat: float
    update: float

    def by_label(self) -> list[float]:
        """Return the logit that speaks for each label."""
        return [self.repeat] * len(REPEATS) + [self.update] * len(UPDATES) + [0.0]


class Likeness(NamedTuple):
    """How well two notes line up in MiniLM.

    Beside the cosine of the whole notes, this is how near each note's tokens come to some token of
    the other, rare ones counting most: as words (a middle layer), and in meaning (the last).
    """

    cosine: float
    older_words: float
    newer_words: float
    older_meaning: float
    newer_meaning: float


class JunkVotes(NamedTuple):
    """Two heads' logits for a note being junk. They err on different notes."""

    meaning: float
    wording: float

    @property
    def logit(self) -> float:
        return (self.meaning + self.wording) / 2

    @property
    def agree(self) -> bool:
        return (self.meaning > 0) == (self.wording > 0)
