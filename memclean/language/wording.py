"""The parts of a note that no rewording may change: numbers, names, addresses and denials."""

import re
import unicodedata
from functools import lru_cache

from memclean.language.detection import reading
from memclean.language.languages import ALL, compiled, whole
from memclean.language.letters import SPACED_WORD, fold, words

__all__ = [
    "addresses", "announces_change", "denials", "fold", "names", "normalise", "numbers", "words",
]  # fmt: skip

_PLAIN_WORD = re.compile(r"[¡¿(]?[^\W\d_]+(?:['’][^\W\d_]+)?[.,;:!?)]?")
_ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s，。；）]*[\w/]|[a-zA-Z0-9_.+-]{1,64}@[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+"
)
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_SENTENCE_START = re.compile(r"(?:^|[.!?:]\s+|\n)\W*(\w+)")
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_LOOK_BEHIND = 40


@lru_cache(maxsize=1 << 15)
def normalise(text: str) -> str:
    """Ignore spacing, a final full stop and the case of plain words; the rest can carry meaning.

    Case tells paths and identifiers apart, and accents tell words apart.
    """
    tidy = " ".join(unicodedata.normalize("NFC", text).split()).removesuffix(".")
    return " ".join(w.lower() if _PLAIN_WORD.fullmatch(w) else w for w in tidy.split(" "))


def numbers(text: str) -> set[str]:
    """Return the figures, spelt alike whether they were written 1,250.5, 1.250,5 or 1250.5."""
    return set(map(_ungrouped, _NUMBER.findall(text)))


def _ungrouped(figure: str) -> str:
    if grouped := _GROUPED.fullmatch(figure):
        return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    return figure.replace(",", ".")


def denials(text: str) -> set[str]:
    return set(whole(reading(text).denial).findall(fold(text)))


def announces_change(text: str) -> bool:
    """Tell whether the note has words of change, such as "no longer" or "switched"."""
    return bool(whole(reading(text).change).search(fold(text)))


def addresses(text: str) -> set[str]:
    return set(_ADDRESS.findall(text))


def names(text: str) -> set[str]:
    """Return the folded words that are capitalised other than by starting a sentence."""
    starts = {match.start(1) for match in _SENTENCE_START.finditer(text)}
    found = {
        fold(match[0])
        for match in SPACED_WORD.finditer(text)
        if any(letter.isupper() for letter in match[0][match.start() in starts :])
        and not _is_plain_noun(match)
    }
    return found - ALL.not_names


def _is_plain_noun(word: re.Match[str]) -> bool:
    language = reading(word.string)
    if not (language.capital_nouns and language is not ALL and word[0].istitle()):
        return False
    before = fold(word.string[max(0, word.start() - _LOOK_BEHIND) : word.start()])
    return bool(
        compiled(rf"\b{language.before_a_noun} $").search(before)
        or compiled(language.noun).fullmatch(fold(word[0]))
    )
