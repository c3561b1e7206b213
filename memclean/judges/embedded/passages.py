"""Cuts a note that is too long to read at once. No word of it is left out."""

import re
from collections.abc import Callable

from memclean.language.sentences import sentences

MAX_TOKENS = 160  # of a note that is read whole, or about 100 words
_WINDOW = 64
# Where to cut a sentence that is too long, best first.
_JOINTS = (re.compile(r"[,:]\s|[，：、]"), re.compile(r"\s"), re.compile("."))

Length = Callable[[str], int]


def statements(text: str, length: Length) -> list[str]:
    """Return the note's sentences, each cut until it fits a window."""
    return [part for sentence in sentences(text) or [text] for part in _halved(sentence, length)]


def claims(text: str, length: Length) -> list[str]:
    """Return the note if it can be read whole, or else its sentences: a run hides an update."""
    return [text] if length(text) <= MAX_TOKENS else statements(text, length)


def _halved(text: str, length: Length) -> list[str]:
    if length(text) <= _WINDOW:
        return [text]
    middle = len(text) // 2
    cuts = (
        [found.end() for found in joint.finditer(text) if abs(found.end() - middle) <= middle // 2]
        for joint in _JOINTS
    )
    cut = min(next(filter(None, cuts), [middle]), key=lambda at: abs(at - middle))
    halves = (text[:cut].strip(), text[cut:].strip())
    return [part for half in halves if half for part in _halved(half, length)]
