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
