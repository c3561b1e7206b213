"""Notes that only repeat what the memory already held."""

from memclean.language.languages import ALL, compiled, whole
from memclean.language.wording import fold

# Plugins name their tags in code, whatever the note's language.
_TAG = r"<[\w-]*(?:memor(?:y|ies)|recall|mem0)[\w-]*(?: [^<>]*)?>"


def is_wrapper(text: str) -> bool:
    """Tell a block of recalled memories that was stored again as a note."""
    opening = compiled(rf"\W*?{_TAG}|\W*{ALL.wrapper}(?: ?\([^()]*\))?[ *]*(?:[:\]\n]|[-–—] )")
    return bool(opening.match(fold(text)))


def recalls(text: str) -> bool:
    """Tell a wrapper, or a report that the assistant repeated something from memory."""
    return is_wrapper(text) or bool(whole(ALL.recall).search(fold(text)))
