"""What the reader's two heads choose among, in the order of their outputs."""

from enum import IntEnum


class Label(IntEnum):
    """How two notes relate."""

    SAME = 0
    NEWER_COVERS = 1
    OLDER_COVERS = 2
    REPLACES = 3
    REPLACES_PART = 4
    BOTH = 5


class Kind(IntEnum):
    """What a dated note is."""

    PLAN = 0
    EVENT = 1
    STANDING = 2
