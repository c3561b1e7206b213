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
    """What a single note is. An errand is worthless once its day is over; a milestone is not."""

    ERRAND = 0
    MILESTONE = 1
    EVENT = 2
    STANDING = 3
    JUNK = 4


class Role(IntEnum):
    """What the reader is told of each token. A shared one also occurs in the other note."""

    ALONE = 0
    NEWER = 1
    NEWER_SHARED = 2
    OLDER = 3
    OLDER_SHARED = 4


class Hint(NamedTuple):
    """The screen's logits for a pair, each against "the notes are unrelated"."""

    repeat: float
    update: float

    def by_label(self) -> list[float]:
        """Return the logit that speaks for each label."""
        return [self.repeat] * len(REPEATS) + [self.update] * len(UPDATES) + [0.0]
