"""Folds text and cuts it into words, in scripts with spaces and without."""

import re
import unicodedata
from functools import lru_cache

from memclean.language.languages import ALL

# Thai, kana and Chinese characters.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
SPACED_WORD = re.compile(rf"[^\W{UNSPACED}]+")
_RUN = re.compile(rf"([{UNSPACED}]+)|{SPACED_WORD.pattern}")
_TOKEN = re.compile(rf"[{UNSPACED}]|{SPACED_WORD.pattern}")
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
# A Chinese comma has its space built in, and is never a decimal mark.
_PLAINER = str.maketrans({**ALL.variants, "，": ", "})


@lru_cache(maxsize=1 << 15)
def fold(text: str) -> str:
    """Drop case and accents."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", simplify(text).casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


def simplify(text: str) -> str:
    return text.translate(_PLAINER)


def is_unspaced(text: str) -> bool:
    return bool(_HAS_UNSPACED.search(text))


def words(text: str) -> list[str]:
    """Return the folded words. Where there are no spaces, each two neighbours count as one."""
    return cut(fold(text))


def cut(text: str) -> list[str]:
    if not is_unspaced(text):
        return SPACED_WORD.findall(text)
    found = []
    for run in _RUN.finditer(text):
        pairs = [run[1][at : at + 2] for at in range(len(run[1]) - 1)] if run[1] else []
        found += pairs or [run[0]]
    return found


def tokens(text: str) -> list[str]:
    """Return the folded words, and the single characters where there are no spaces."""
    return _TOKEN.findall(fold(text))


def stems(text: str, length: int) -> set[str]:
    """Return how the words start, leaving out the short ones."""
    return {word[:length] for word in words(text) if len(word) >= length or is_unspaced(word)}
