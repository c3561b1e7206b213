"""What the models' heads choose among, in the order of their outputs."""

import math
from collections.abc import Sequence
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


def log_sum(logits: Sequence[float], labels: Sequence[Label]) -> float:
    """Return the logit of any one of the labels being right."""
    top = max(logits[label] for label in labels)
    return top + math.log(sum(math.exp(logits[label] - top) for label in labels))


class Kind(IntEnum):
    """What a dated note is."""

    PLAN = 0
    EVENT = 1
    STANDING = 2


class Hint(NamedTuple):
    """The screen's logits for a pair, each against "the notes are unrelated"."""

    repeat: float
    update: float

    @classmethod
    def of(cls, logits: Sequence[float]) -> "Hint":
        """Sum up logits by `Label`."""
        return cls(*(log_sum(logits, some) - logits[Label.BOTH] for some in (REPEATS, UPDATES)))

    def by_label(self) -> list[float]:
        """Return the logit that speaks for each label."""
        return [self.repeat] * len(REPEATS) + [self.update] * len(UPDATES) + [0.0]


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
