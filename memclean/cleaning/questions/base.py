"""What makes up a note question: the words, whom it is put of, and what follows."""

from collections.abc import Callable
from dataclasses import dataclass

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.holds import Rules
from memclean.core.notes import Note
from memclean.core.verdicts import NoteQuestion


@dataclass(frozen=True)
class NoteRule:
    """`concerns` picks the notes to ask about, and `act` changes the draft by the verdicts."""

    question: Callable[[Rules], NoteQuestion]
    concerns: Callable[[Draft, Note], bool]
    act: Callable[[Draft], None]
