"""The names and identifiers that one note has and another lacks."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from anyascii import anyascii

from memclean.language import figures, lexicon, wording
from memclean.language.detection import language_of, reading
from memclean.language.languages import ALL, compiled, either, whole
from memclean.language.letters import UNSPACED, fold, is_unspaced, simplify, tokens

_W = rf"[^\W{UNSPACED}]"
_IDENTIFIER = re.compile(
    rf"(?<!{_W}){_W}*(?:(?!\d){_W}[\d_]|_{_W}){_W}*|(?<!{_W})(?<!/)[~.]?/(?:{_W}|[./-])*{_W}"
)
# A clock, a date with its time, and "v2" hold nothing but figures.
_ONLY_FIGURES = re.compile(r"\d+[hT]\d+|[vV]\d+")
# C, C++, C# and vitamin D. A and I are words, and a letter after a figure is a unit.
_LETTER_NAME = re.compile(
    rf"(?<!{_W})[A-Za-z]+(?:\+\+|#)(?!{_W})"
    rf"|(?:(?<=[^\W\d] )|(?<=[{UNSPACED}]))[B-HJ-Z](?!{_W}|[+#'’&/-]|\. ?\w)"
)
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d]+|\d+")
_ALIKE_SPELLING = 0.7
_LONGEST_NAME = 4  # in Chinese characters


def missing_strings(removed: str, kept: str) -> set[str]:
    """Return the addresses, paths and identifiers that `kept` lacks. They are never translated."""
    theirs = fold(kept)
    missing = {found for found in wording.addresses(removed) if fold(found) not in theirs}
    for found in _IDENTIFIER.findall(removed):
        # node22 is Node 22.
        spaced = re.sub(r"(?<=[a-z])(?=\d)", "[ -]?", re.escape(fold(found)))
        if not (_ONLY_FIGURES.fullmatch(found) or re.search(spaced, theirs)):
            missing.add(found)
    for found in _LETTER_NAME.findall(removed):
        if not re.search(rf"(?<![a-z]){re.escape(found.lower())}(?![a-z+#])", theirs):
            missing.add(found)
    return missing


def missing_names(removed: str, kept: str) -> set[str]:
    theirs = _spellings(kept)
    is_translation = language_of(removed) is None or language_of(removed) != language_of(kept)
    missing = {name for name in _names(removed, is_translation) if not _is_named(name, kept)}
    if not is_translation:
        return missing
    # Places and languages change their names in translation: Londres, inglés, Alemania.
    return {
        name
        for name in missing
        if not any(_is_named(other, kept) for other in lexicon.translations(name))
        and all(SequenceMatcher(None, name, word).ratio() < _ALIKE_SPELLING for word in theirs)
    }


def _names(text: str, is_translation: bool) -> set[str]:
    language = reading(text)
    zones = whole(either(language.zones)).findall(fold(text))
    named = wording.names(text) - {word for zone in zones for word in zone.split()}
    # A capital proves nothing on a first word, but one that is the whole subject is mostly a name.
    # A plain noun without its article ("Rent is ...") looks the same, but is translated.
    subject = compiled(rf"(\w+){language.copula}\b").match(text)
    if subject and not is_unspaced(subject[1]) and not (is_translation and language.bare_nouns):
        named |= {fold(subject[1])} - language.plain_subject
    in_letters = {
        name
        for name in named - ALL.common_nouns
        if len(name) > 1
        and not name[0].isdigit()
        and name.upper() not in figures.ZONES
        and not figures.is_unit(name, text)
        and not lexicon.is_calendar_word(name, text)
    }
    return in_letters | set(compiled(language.uncapitalised_name).findall(simplify(text)))


def _is_named(name: str, text: str) -> bool:
    if is_unspaced(name):
        return name in fold(text) or anyascii(name).lower() in _spellings(text) | _sounds(text)
    return name in _spellings(text) or name in _sounds(text)


@lru_cache(maxsize=1 << 12)
def _spellings(text: str) -> frozenset[str]:
    """Return the words, also cut where letters meet digits, and joined to the next."""
    found = [word for word in tokens(text) if not is_unspaced(word)]
    parts = {part for word in found for part in _LETTERS_OR_DIGITS.findall(word)}
    joined = map("".join, pairwise(found))
    return frozenset({*found, *parts}) | {word for word in joined if not word.isalpha()}


@lru_cache(maxsize=1 << 12)
def _sounds(text: str) -> frozenset[str]:
    """Return every short run of Chinese characters in Latin letters: 杭州 is hangzhou."""
    sounds = [anyascii(token).lower() if is_unspaced(token) else " " for token in tokens(text)]
    runs = (
        "".join(sounds[start : start + size])
        for start in range(len(sounds))
        for size in range(1, _LONGEST_NAME + 1)
    )
    return frozenset(run for run in runs if " " not in run)
