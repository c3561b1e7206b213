"""Which language a note is written in, told by its script, its common words and its spelling.

Only where those leave a doubt is py3langid asked whether the language is an unregistered one. It
takes a second to load, and is too often wrong about a few words to be asked more.
"""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import Any, NamedTuple

from memclean.language.languages import ALL, LANGUAGES, compiled, mixed, others
from memclean.language.languages.base import Language
from memclean.language.letters import UNSPACED, fold, is_unspaced

_OTHER = "other"
_PIECE = re.compile(r"`[^`\n]*`|[!-~]+")
_CODE = re.compile(r"[`_=@\\]|[a-z][/.][a-z]|[a-z]\d|--")
_LETTERS = rf"[^\W\d_{UNSPACED}]+"
_WORD = re.compile(rf"([.!?:\n]\W{{0,4}})?({_LETTERS}(?:['’]{_LETTERS})?)")
_KANA = re.compile("[\u3041-\u30fa]")
_THAI = re.compile("[\u0e00-\u0e7f]")
_NOT_LATIN = re.compile("[\u0370-\u1dff\u1f00-\u1fff\uac00-\ud7af]{2}")
_MACHINE_MADE = re.compile(r"^\W*[A-Z]{4,}\b|^\[|[{=]|\d:\d\d:\d")
_PROOF = 2  # the votes that show a language to be in a note, even beside another
_SURE_SHARE = 0.1  # of the words are one language's own, and the note is in it
_FEWEST_WORDS = 3  # for py3langid
_SLIM_CHANCE = 0.04  # of all registered languages together
_CLEAR_CHANCE = 0.25  # of another


class _Found(NamedTuple):
    code: str | None
    language: Language
    is_readable: bool


def _ballots() -> dict[str, dict[str, int]]:
    votes: dict[str, dict[str, int]] = defaultdict(dict)
    for language in LANGUAGES:
        calendar = {*language.month, *language.weekday, *language.every_weekday} - language.doubtful
        for word in language.small_words | language.telltales:
            votes[word][language.code] = 1
        for word in language.day_words | calendar:
            votes[word][language.code] = _PROOF
    for word in others.SMALL_WORDS:
        votes[word][_OTHER] = 1
    for word in others.DAY_WORDS:
        votes[word][_OTHER] = 2 * _PROOF
    return dict(votes)


_BALLOTS = _ballots()


def language_of(text: str) -> str | None:
    """Return the code of a registered language, or None if it is another or cannot be told."""
    return _detect(text).code


def reading(text: str) -> Language:
    """Return the languages that the note may be in, as one. With no sign of any, that is all."""
    return _detect(text).language


def is_readable(text: str) -> bool:
    """Tell whether nothing points to an unregistered language. "Likes jazz" is readable."""
    return _detect(text).is_readable


@lru_cache(maxsize=1 << 15)
def _votes_of(word: str) -> dict[str, int]:
    if _NOT_LATIN.search(word) or compiled(others.LETTERS).search(word):
        return {_OTHER: 1} | _BALLOTS.get(fold(word), {})
    spelt = {one.code: 1 for one in LANGUAGES if compiled(one.spelling).fullmatch(word)}
    parts = [_BALLOTS.get(part, {}) for part in re.split("['’]", fold(word))]
    # In "l'utente" the longer part tells most.
    return (parts[-1] if _OTHER in parts[-1] else parts[0]) or spelt


def _script_votes(text: str) -> list[dict[str, int]]:
    """Count two characters as a word. Chinese characters beside kana are Japanese."""
    kana = len(_KANA.findall(text))
    votes = [{_OTHER: (kana + len(_THAI.findall(text))) // 2}]
    for language in LANGUAGES:
        if language.script and (count := len(compiled(language.script).findall(text))):
            votes.append({_OTHER if 8 * kana > count else language.code: (count + 1) // 2})
    return votes


@lru_cache(maxsize=1 << 16)
def _detect(text: str) -> _Found:
    # A capital within a sentence makes a name, which says nothing: Los Angeles, Rio de Janeiro.
    plain = [
        word.lower()
        for opening, word in _WORD.findall("." + _without_code(text).lstrip())
        if word[0] == word[0].lower() or text.isupper() or (opening and not _is_foreign_name(word))
    ]
    ballots = [votes for word in plain if (votes := _votes_of(word))]
    if not text.isascii():
        ballots += _script_votes(text)
    score = {one.code: sum(votes.get(one.code, 0) for votes in ballots) for one in LANGUAGES}
    best, other = max(score.values()), sum(votes.get(_OTHER, 0) for votes in ballots)
    leaders = {code for code in score if score[code] == best}
    is_in_doubt = other == best > 0 or _is_in_doubt(text, plain, leaders)
    if other > best or (is_in_doubt and _looks_foreign(text)):
        return _Found(None, ALL, is_readable=False)
    unclaimed = [votes for votes in ballots if not leaders & votes.keys()]
    present = [
        one
        for one in LANGUAGES
        if one.code in leaders
        or sum(votes.get(one.code, 0) for votes in unclaimed) >= (1 if one.script else _PROOF)
    ]
    return _Found(min(leaders) if len(leaders) == 1 else None, mixed(*present), is_readable=True)


def _is_foreign_name(word: str) -> bool:
    return bool(compiled(others.LETTERS).search(word.lower())) and fold(word) not in _BALLOTS


def _is_in_doubt(text: str, plain: list[str], leaders: set[str]) -> bool:
    if len(plain) < _FEWEST_WORDS or is_unspaced(text) or _MACHINE_MADE.search(text):
        return False
    # Words of one or two letters are in too many languages to prove any.
    telling = [word for word in map(fold, plain) if len(word) > 2 and word not in others.SHARED]
    own = sum(bool(leaders & _BALLOTS.get(word, {}).keys()) for word in telling)
    return own < _SURE_SHARE * len(plain)


def _looks_foreign(text: str) -> bool:
    chances = dict(_identifier().rank(_without_code(text)))
    registered = sum(chances.pop(language.code) for language in LANGUAGES)
    return bool(registered < _SLIM_CHANCE and max(chances.values()) >= _CLEAR_CHANCE)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _without_code(text: str) -> str:
    return _PIECE.sub(lambda run: " " if _CODE.search(run[0]) else run[0], text)
