"""What the guards must recognise in a note, whichever language it is in."""

from __future__ import annotations

import calendar
import re
from functools import cache, lru_cache
from itertools import dropwhile

from memclean.language import dates
from memclean.language.detection import is_readable, reading
from memclean.language.languages import ALL, compiled, either, whole
from memclean.language.languages.base import Language
from memclean.language.letters import fold, words

_ISO_MONTH = re.compile(r"(?<!\d)\d{4}[-/](0[1-9]|1[0-2])[-/]\d\d(?!\d)")
NUMERIC_DAY = re.compile(
    r"(?<![\d./-])(\d\d?)(?:/|[.-](?=\d\d?[.-]20\d\d|\d\d?\.(?!\d)))(\d\d?)(?!\d)[/.-]?"
)


@cache
def _calendar(language: Language, *, short: bool = False) -> dict[str, str]:
    months = {**language.short_month, **language.month} if short else language.month
    days = {**language.weekday, **language.every_weekday}
    found = {word: calendar.month_name[int(number)] for word, number in months.items()}
    found |= {word: calendar.day_name[int(number) - 1] for word, number in days.items()}
    return {name[:3].lower(): name for name in calendar.day_name if short} | found


@lru_cache(maxsize=1 << 15)
def calendar_words(text: str, *, generous: bool = False) -> frozenset[str]:
    """Return the months and weekdays named, in English. `generous` adds the doubtful ones."""
    language = reading(text)
    names, read = _calendar(language, short=True), dates.prepared(text)
    months = {int(month) for month in _ISO_MONTH.findall(read)}
    if generous:
        found = whole(either(names)).findall(f"{read} {fold(text)}")
        months |= {int(part) for day in NUMERIC_DAY.findall(read) for part in day}
    else:
        plain = dates.prepared(whole(language.no_month).sub("", text))
        found = whole(either(_calendar(language))).findall(plain)
        found += whole(either(names)).findall(" ".join(dates.time_phrases(text)))
    numbered = {calendar.month_name[month] for month in months if 0 < month <= 12}
    return frozenset({names[word] for word in found} | numbered)


def is_calendar_word(word: str, text: str) -> bool:
    """Tell whether a word of the text is a month or a weekday there, and no name."""
    name = _calendar(reading(text), short=True).get(word)
    return name in calendar_words(text) or (name is not None and word not in reading(text).doubtful)


def translations(name: str) -> set[str]:
    row = ALL.names.get(name, name)
    return {row} | {word for word, label in ALL.names.items() if label == row}


@lru_cache(maxsize=1 << 15)
def denial_and_stems(text: str, language: Language) -> tuple[int, frozenset[str]]:
    """Return how many denials the text has, and the stems of its other words."""
    plain, denials = whole(language.denial).subn("", fold(text))
    return denials, frozenset(_stems(plain, language))


def denies_the_opening(text: str, other: str) -> bool:
    """Tell whether the texts start alike, past a word that only the first one denies."""

    def around_denials(text: str) -> list[list[str]]:
        language = reading(text)
        return [_stems(part, language) for part in whole(language.denial).split(fold(text))]

    (before, *after), (opening, *_) = around_denials(text), around_denials(other)
    return bool(after and after[0]) and opening[: len(before) + 1] == [*before, after[0][0]]


def _stems(folded: str, language: Language) -> list[str]:
    plain = whole(language.auxiliary).sub("", folded)
    return [word.removesuffix("s")[:4] for word in words(plain)]


def content_words(text: str, language: Language | None = None) -> list[str]:
    """Return, in order, the words that are more than grammar."""
    language = language or reading(text)
    grammar = language.small_words | language.plain_subject
    return [word for word in words(text) if word not in grammar]


def after_plain_subject(text: str) -> list[str]:
    """Return the words that follow an opening which names nobody, such as "The user now"."""
    return list(dropwhile(reading(text).plain_subject.__contains__, words(text)))


def opens_with_a_thing(text: str) -> bool:
    """Tell "The rent" and "Her rent" from "The user", and from a note with no subject."""
    return bool(whole(reading(text).a_thing).match(fold(text)))


def opens_with_the_user(text: str) -> bool:
    return bool(whole(reading(text).the_user).match(fold(text)))


def opens_with_a_relative(text: str) -> bool:
    return bool(whole(reading(text).a_relative).match(fold(text)))


def opens_with_a_name(text: str) -> bool:
    """Tell "Ivo doesn't smoke" from "Quit smoking": a capitalised word, then a verb's opening."""
    language = reading(text)
    found = compiled(rf"(?!(?i:{language.adverb}) )(\w+) {language.after_a_name}\b").match(text)
    return found is not None and found[1].istitle() and bool(content_words(found[1], language))


def pauses(text: str) -> bool:
    return bool(whole(reading(text).pause).search(fold(text)))


def recurs(text: str) -> bool:
    """Tell a habit ("Saturday afternoons") from one occasion."""
    language, folded = reading(text), fold(text)
    is_habit = is_readable(text) and whole(language.recurrence).search(folded)
    return bool(is_habit) and not whole(language.points_at_a_day).search(folded)


def reports_its_day(text: str) -> bool:
    return bool(whole(reading(text).its_day).search(fold(text)))
