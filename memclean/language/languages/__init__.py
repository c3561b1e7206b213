"""The languages that memclean reads. A new one is a file here and a line in `LANGUAGES`."""

import re
from collections.abc import Iterable
from dataclasses import fields
from functools import cache
from typing import Any

from memclean.language.languages import chinese, english, french, german, portuguese, spanish
from memclean.language.languages.base import Language

LANGUAGES = (
    english.LANGUAGE,
    spanish.LANGUAGE,
    chinese.LANGUAGE,
    german.LANGUAGE,
    french.LANGUAGE,
    portuguese.LANGUAGE,
)

_FIELD = re.compile(r"<([a-z_]+)>")
# Anywhere but inside a word of Latin letters.
_EDGE = r"(?:(?<!\w)|(?!\w))"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def either(words: Iterable[str]) -> str:
    """Return a pattern for any of the words, longest first."""
    return _either(frozenset(words))


@cache
def _either(words: frozenset[str]) -> str:
    ordered = sorted(words, key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, ordered)) or '(?!)'})"


def _spelt(language: Language, name: str) -> str:
    value = getattr(language, name)
    if not isinstance(value, str):
        return either(value)
    return f"(?:{_FIELD.sub(lambda field: _spelt(language, field[1]), value) or '(?!)'})"


@cache
def mixed(*languages: Language) -> Language:
    """Return the languages as one, with phrases that are ready to be searched for."""
    merged: dict[str, Any] = {"code": " ".join(language.code for language in languages)}
    for name in (field.name for field in fields(Language) if field.name != "code"):
        values = [getattr(language, name) for language in languages]
        if isinstance(values[0], bool):
            merged[name] = any(values)
        elif isinstance(values[0], str):
            merged[name] = f"(?:{'|'.join(_spelt(language, name) for language in languages)})"
        elif isinstance(values[0], frozenset):
            merged[name] = frozenset().union(*values)
        else:
            merged[name] = {word: label for rows in values for word, label in rows.items()}
    return Language(**merged)


@cache
def whole(phrase: str) -> re.Pattern[str]:
    """Compile a phrase so that it neither starts nor ends inside a word."""
    return re.compile(f"{_EDGE}(?:{phrase}){_EDGE}", re.ASCII)


ALL = mixed(*LANGUAGES)
