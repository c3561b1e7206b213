"""The parts of a note that no rewording may change: numbers, names, addresses and denials."""

import re
import unicodedata
from functools import lru_cache

from memclean.language.languages import ALL, whole

_PLAIN_WORD = re.compile(r"[¡¿(]?[^\W\d_]+(?:['’][^\W\d_]+)?[.,;:!?)]?")
_WORD = re.compile(r"\w+")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S*[\w/]|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_SENTENCE_START = re.compile(r"(?:^|[.!?:]\s+)\W*(\w+)")
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*")


@lru_cache(maxsize=1 << 15)
def normalise(text: str) -> str:
    """Ignore spacing, a final full stop and the case of plain words; the rest can carry meaning.

    Case tells paths and identifiers apart, and accents tell words apart.
    """
    tidy = " ".join(unicodedata.normalize("NFC", text).split()).removesuffix(".")
    return " ".join(w.lower() if _PLAIN_WORD.fullmatch(w) else w for w in tidy.split(" "))


def fold(text: str) -> str:
    """Drop case and accents."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def numbers(text: str) -> set[str]:
    """Return the figures, spelt alike whether they were written 1,200 or 1200, and 2.5 or 2,5."""
    return {
        re.sub(r"[.,]", "", found) if _GROUPED_DIGITS.fullmatch(found) else found.replace(",", ".")
        for found in _NUMBER.findall(text)
    }


def denials(text: str) -> set[str]:
    return set(whole(ALL.denial).findall(fold(text)))


def without_denials(text: str) -> str:
    return whole(ALL.denial).sub("", fold(text))


def announces_change(text: str) -> bool:
    """Tell whether the note has words of change, such as "no longer" or "switched"."""
    return bool(whole(ALL.change).search(fold(text)))


def addresses(text: str) -> set[str]:
    return set(_ADDRESS.findall(text))


def names(text: str) -> set[str]:
    """Return the folded words that are capitalised other than by starting a sentence."""
    starts = {match.start(1) for match in _SENTENCE_START.finditer(text)}
    found = {
        fold(match[0])
        for match in _WORD.finditer(text)
        if any(letter.isupper() for letter in match[0][match.start() in starts :])
    }
    return found - ALL.not_names
