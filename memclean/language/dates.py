"""When a note's time is over.

Each language's phrases find the expressions of time, and the readers here place them. Wherever two
readings are possible, the later one counts; where the end may lie in words that were not read,
there is none.
"""

import math
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from dateutil.relativedelta import SU, relativedelta

from memclean.language.detection import is_readable, reading
from memclean.language.languages import ALL, LANGUAGES, compiled, either, whole
from memclean.language.languages.base import Language, Table
from memclean.language.letters import SPACED_WORD, fold, simplify
from memclean.language.numerals import in_figures

CALENDAR_WORD = re.compile(either({*ALL.month, *ALL.short_month, *ALL.weekday, *ALL.every_weekday}))
_MAX_SPANS = 4
# Any other count in words is seldom a plan's length, so the note gets no end.
_USUAL_COUNTS = frozenset((*range(16), 20, 30))
# For the part of a unit, at its longest.
_HOURS = {"hours": 1, "days": 24, "weeks": 7 * 24, "months": 31 * 24, "years": 372 * 24}
_HALF_A_YEAR = timedelta(days=183)
_LOOK_BEHIND = 60
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_ISO_DAY = r"20\d\d(?:-\d\d-\d\d|/\d\d?/\d\d?)(?:t\w+)?"
_FULL_DAY = r"(?<![\d.])\d\d?[/.-]\d\d?[/.-]20\d\d|(?<!/)\d\d?/\d\d?/\d\d(?!/)"
_PADDED_DAY = r"(?<![\d/])(?:0\d/\d\d|\d\d/0\d)(?!/)"
_FRACTION = r"(?:1/[2348]|2/3|3/4|[357]/8|24/7)\b"
_UNREAD = r"20\d\d|\d+/\d+|§ \d\d?\b(?![:.]\d| ?{mark})"
_LOG_LINE = re.compile(
    r"^\W*\[[^\]]*[\d:_-][^\]]*\]|^\W*20\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d"
    r"|\b(?:INFO|WARN(?:ING)?|ERROR|DEBUG|FATAL|FAILED)\b|\b(?:status|exit|level|rc)[=:]"
)

Reader = Callable[[str, date, Language], date | None]


class _Kind(NamedTuple):
    read: Reader
    is_relative: bool  # to the day of writing


class _Expression(NamedTuple):
    found: re.Match[str]
    kind: _Kind


def _look_up(words: Table, phrase: str) -> tuple[str, str]:
    """Return the label of the last of the words in the phrase, and the phrase without them."""
    pattern = whole(either(words))
    return words[pattern.findall(phrase)[-1]], pattern.sub(" ", phrase)


def _first_from(start: date, month: int, day: int, year: int | None) -> date | None:
    for candidate in [year] if year else [start.year, start.year + 1]:
        try:
            found = date(candidate, month, day)
        except ValueError:
            continue
        if year or found >= start:
            return found
    return None


def _year_in(phrase: str) -> int | None:
    return max(map(int, _YEAR.findall(phrase)), default=None)


def _month_in(phrase: str, language: Language) -> tuple[int, str]:
    spaced = re.sub(r"(?<=[\d.])(?=[a-z])", " ", phrase)
    month, rest = _look_up({**language.short_month, **language.month}, spaced)
    return int(month), _YEAR.sub("", rest)


def _calendar_day(phrase: str, written: date, language: Language) -> date | None:
    month, rest = _month_in(phrase, language)
    days = [int(day) for day in re.findall(r"\d+", rest)]
    # "March 28 to 2" runs into another month.
    return _first_from(written, month, days[-1], _year_in(phrase)) if days == sorted(days) else None


def _iso_day(phrase: str, written: date, _: Language) -> date | None:
    year, month, day = map(int, re.findall(r"\d+", phrase)[:3])
    return _first_from(written, month, day, year)


def _numeric_day(phrase: str, written: date, _: Language) -> date | None:
    a, b, *rest = map(int, re.findall(r"\d+", phrase))
    year = 2000 + rest[0] % 100 if rest else None
    readings = (_first_from(written, month, day, year) for month, day in ((a, b), (b, a)))
    return max(filter(None, readings), default=None)


def _month_end(phrase: str, written: date, language: Language) -> date | None:
    month, _ = _month_in(phrase, language)
    first = _first_from(written.replace(day=1), month, 1, _year_in(phrase))
    return first and first + relativedelta(day=31)


def _year_end(phrase: str, written: date, _: Language) -> date:
    return date(_year_in(phrase) or written.year, 12, 31)


def _day_of_month(phrase: str, written: date, _: Language) -> date:
    day = int(re.sub(r"\D", "", phrase))
    return written + relativedelta(months=int(day < written.day), day=day)


def _is_following(phrase: str, language: Language) -> bool:
    return bool(whole(language.following).search(phrase))


def _weekday(phrase: str, written: date, language: Language) -> date:
    number = int(language.weekday[compiled(either(language.weekday)).findall(phrase)[-1]])
    weeks = int(_is_following(phrase, language))
    return written + relativedelta(days=1, weeks=weeks, weekday=number - 1)


def _unit(phrase: str, language: Language) -> str:
    return language.unit[compiled(f"(?<![a-z]){either(language.unit)}").findall(phrase)[-1]]


def _period_end(phrase: str, written: date, language: Language) -> date:
    ahead = int(_is_following(phrase, language))
    unit = "weeks" if compiled(language.weekend).search(phrase) else _unit(phrase, language)
    if unit == "weeks":
        # Said on a Sunday, "this week" may mean the one about to start.
        return written + relativedelta(days=1, weeks=ahead, weekday=SU)
    if unit == "months":
        return written + relativedelta(months=ahead, day=31)
    return written + relativedelta(years=ahead, month=12, day=31)


def _days_ahead(days: int) -> Reader:
    return lambda _, written, __: written + timedelta(days=days)


@cache
def _grammar(language: Language) -> tuple[re.Pattern[str], list[_Kind]]:
    """Return one pattern with a group for each kind of expression. Their order matters."""
    short_day = rf"{language.date_lead} (?!{_FRACTION})\d\d?(?:/\d\d?(?!/)|\.\d\d?\.(?!\d))"
    kinds = {
        _ISO_DAY: _Kind(_iso_day, False),
        f"{_FULL_DAY}|{_PADDED_DAY}|{short_day}": _Kind(_numeric_day, False),
        language.calendar_day: _Kind(_calendar_day, False),
        language.whole_month: _Kind(_month_end, False),
        language.whole_year + r"(?![-/]\d)": _Kind(_year_end, False),
        language.day_of_month: _Kind(_day_of_month, True),
        language.day_after_tomorrow: _Kind(_days_ahead(2), True),
        language.today: _Kind(_days_ahead(0), True),
        language.tomorrow: _Kind(_days_ahead(1), True),
        language.coming_weekday: _Kind(_weekday, True),
        language.period: _Kind(_period_end, True),
    }
    return whole("|".join(f"({phrase})" for phrase in kinds)), list(kinds.values())


def _without_names(text: str, language: Language) -> str:
    """Replace Julio and Domingo by ¤, in a language that writes its dates without capitals."""

    def masked(word: re.Match[str]) -> str:
        if not (word[0].istitle() and fold(word[0]) in _may_be_names(language)):
            return word[0]
        before = fold(text[max(0, word.start() - _LOOK_BEHIND) : word.start()])
        is_date = compiled(rf"\b{language.before_a_date} ?$").search(before) or re.match(
            r"-\w|,? (?:\w\w )?\d", text[word.end() : word.end() + 8]
        )
        return word[0] if is_date else "¤"

    return SPACED_WORD.sub(masked, text) if _may_be_names(language) else text


@cache
def _may_be_names(language: Language) -> frozenset[str]:
    parts = [one for one in LANGUAGES if one.code in language.code.split()]
    capitalised = {word for one in parts if not one.before_a_date for word in one.month}
    return frozenset(w for one in parts if one.before_a_date for w in one.doubtful) - capitalised


@lru_cache(maxsize=1 << 15)
def prepared(text: str) -> str:
    """Return the text as the phrases of time expect it."""
    language = reading(text)
    return in_figures(_without_names(text, language), language)


@lru_cache(maxsize=1 << 15)
def _expressions(text: str) -> list[_Expression]:
    pattern, kinds = _grammar(reading(text))
    found = pattern.finditer(prepared(text))
    return [_Expression(match, kinds[(match.lastindex or 1) - 1]) for match in found]


def time_phrases(text: str) -> list[str]:
    """Return, folded, the words that name a day or a month."""
    return [expression.found[0] for expression in _expressions(text)]


def _runs_from_now(text: str) -> bool:
    return bool(whole(reading(text).span_from_now).search(prepared(text)))


@lru_cache(maxsize=65536)
def mentions_time(text: str) -> bool:
    """Tell whether the note names a time that it could end at."""
    return is_readable(text) and bool(_expressions(text) or _runs_from_now(text))


@lru_cache(maxsize=65536)
def is_tied_to_day(text: str) -> bool:
    """Tell whether the same words might mean something else if written on another day."""
    return (
        not is_readable(text)
        # "Domingo: paella" may open with a name or with a day.
        or prepared(text).startswith("¤")
        or any(expression.kind.is_relative for expression in _expressions(text))
        or bool(whole(reading(text).looks_back).search(prepared(text)))
        or _runs_from_now(text)
    )


@lru_cache(maxsize=65536)
def last_day(text: str, written: date | None) -> date | None:
    """Return the last day that the note looks ahead to, or None if that cannot be told."""
    if written is None or not 1970 < written.year < 3000 or not mentions_time(text):
        return None
    language, days, length = reading(text), _days(text, written), _length(text)
    if days is None or length is None or whole(language.unplaceable).search(prepared(text)):
        return None
    latest, only_starts = max(days, default=(written, False))
    if only_starts and not _runs_from_now(text):
        return None
    # A length may run from the latest day named ("from Monday, for two weeks").
    end = (datetime.combine(latest, time(23, 59)) + length).date()
    return end if end >= written else None


def _days(text: str, written: date) -> list[tuple[date, bool]] | None:
    """Return each day named and whether it is a start; None for a record or an impossible day."""
    language, read = reading(text), prepared(text)
    is_log = bool(_LOG_LINE.search(text))
    is_past = is_log or bool(_past(language).search(simplify(text).lower()))
    is_record = is_log or (is_past and not whole(language.plan).search(read))
    days: list[tuple[date, bool]] = []
    looks_ahead, previous_end = False, None
    for found, kind in _expressions(text):
        day = kind.read(found[0], written, language)
        if day is None:
            return None
        # Told in the past tense, a day with no year is the one just gone.
        if is_past and day - written > _HALF_A_YEAR and not _YEAR.search(found[0]):
            return None
        looks_ahead |= _is_surely_ahead(found[0], kind, day, written, language)
        # "From Monday, March 16" is one start.
        goes_on = previous_end is not None and read[previous_end : found.start()].strip(" ,(") == ""
        days.append((day, _is_start(found, kind, language) or (goes_on and days[-1][1])))
        previous_end = found.end()
    return None if is_record and not looks_ahead else days


@cache
def _past(language: Language) -> re.Pattern[str]:
    letter = SPACED_WORD.pattern.removesuffix("+")
    return re.compile(
        rf"(?:(?<!{letter})|(?!{letter})){language.past}(?:(?<!{letter})|(?!{letter}))"
    )


def _is_surely_ahead(
    phrase: str, kind: _Kind, day: date, written: date, language: Language
) -> bool:
    if kind.read in (_weekday, _day_of_month, _period_end):
        return _is_following(phrase, language)
    if kind.read is _month_end:
        return day.replace(day=1) > written
    return day.year > written.year if kind.read is _year_end else day > written


def _is_start(found: re.Match[str], kind: _Kind, language: Language) -> bool:
    if kind.read is _calendar_day and len(re.findall(r"\d+", _month_in(found[0], language)[1])) > 1:
        return False  # a range has its end
    clock = rf"(?: \d\d?(?::\d\d)? ?{language.hour_mark}?(?: \w{{1,3}})?)?"
    # The lead may be the expression's own first word: "since 4/5", "starting in May".
    first_figure = re.search(r"\d", found[0]) if kind.read is _numeric_day else None
    end = found.start() + (first_figure.start() if first_figure else 0)
    before = found.string[max(0, end - _LOOK_BEHIND) : end]
    return bool(
        compiled(rf"(?<![a-z]){language.start_lead}{clock} ?$").search(before)
        or compiled(language.start_trail).match(found.string, found.end())
    )


def _length(text: str) -> relativedelta | None:
    """Add up the note's spans. Return None if a word of time is left over that was not read."""
    language = reading(text)
    rest, next_days = whole(language.next_day).subn("§", prepared(text))
    rest = _grammar(language)[0].sub("§", rest)
    spans = whole(language.span).findall(rest)
    unread = whole(f"{language.unread}|{_UNREAD.format(mark=language.hour_mark)}")
    if len(spans) > _MAX_SPANS or unread.search(whole(language.span).sub("§", rest)):
        return None
    total = relativedelta(days=next_days)
    for span in spans:
        figure = re.search(r"\d+(?:[.,]\d+)?", span)
        count = float(figure[0].replace(",", ".")) if figure else 1
        if figure and count not in _USUAL_COUNTS and figure[0] not in text:
            return None
        if whole(language.and_a_half).search(span):
            count += 0.5
        elif whole(language.half).search(span):
            count /= 2
        unit = _unit(span, language)
        total += relativedelta(**{unit: int(count)})  # type: ignore[arg-type]
        total += relativedelta(hours=math.ceil(count % 1 * _HOURS[unit]))
    return total
