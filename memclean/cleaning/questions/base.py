"""What makes up a note question: the words, whom it is put of, and what follows."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.holds import Rules
from memclean.core.notes import Note
from memclean.core.verdicts import NoteQuestion


class Turn(IntEnum):
    """When a question is put, and acted on, in relation to the pairs."""

    WITH_PAIRS = 1  # of every note; acted on first
    AFTER_PAIRS = 2  # of the survivors; acted on last


@dataclass(frozen=True)
class NoteRule:
    """`concerns` picks the notes to ask about, and `act` changes the draft by the verdicts."""

    question: Callable[[Rules], NoteQuestion]
    turn: Turn
    concerns: Callable[[Note, Rules], bool]
    act: Callable[[Draft], None]
