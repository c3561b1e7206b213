"""Notes that only repeat what the memory already held."""

import re

from memclean.language.detection import reading
from memclean.language.languages import ALL, whole
from memclean.language.letters import fold

# Plugins name their tags and fields in code, whatever the note's language.
_TAG = r"</?[\w-]*(?:memor(?:y|ies)|recall|mem0)[\w-]*(?: [^<>]*)?>"
_SCORE = r"\b(?:score|confidence|relevance|similarity)[:= ]+[01]\.\d+"
_LABELS = r"\W*?(?:\w+[:\]] ){0,3}\W*?"
_OPENING = re.compile(
    rf"{_LABELS}(?:{_TAG}|{ALL.wrapper}(?: ?\([^()]*\))?[ *]*(?:[:\]】\n]|[-–—] ))"
)
_TRIMMINGS = re.compile(f"{_TAG}|{_SCORE}")
_LONGEST_OPENING = 200


def is_wrapper(text: str) -> bool:
    """Tell a block of recalled memories that was stored again as a note."""
    return bool(_OPENING.match(fold(text[:_LONGEST_OPENING])))


def recalls(text: str) -> bool:
    """Tell a wrapper, or a report that the assistant repeated something from memory."""
    return is_wrapper(text) or bool(whole(reading(text).recall).search(fold(text)))


def unwrapped(text: str) -> str:
    """Return what a wrapper recalls, without its tags and scores; any other note as it is."""
    if not is_wrapper(text):
        return text
    opening = next(end for end in range(len(text) + 1) if _OPENING.match(fold(text[:end])))
    return _TRIMMINGS.sub(" ", text[opening:]).strip()
