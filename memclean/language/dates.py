"""When a note's time is over.

Patterns find the time expressions and dateparser reads them; its own search takes too many ordinary
words for dates. Wherever two readings are possible, the later one counts.
"""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from dateutil.relativedelta import SU, relativedelta

from memclean.language.languages import ALL, either, whole
from memclean.language.numerals import spelt_out
from memclean.language.wording import fold

_MONTH = either({*ALL.month, *ALL.short_month})
_WEEKDAY = either(ALL.weekday)
CALENDAR_WORD = re.compile(rf"{_MONTH}|{_WEEKDAY}|{either(ALL.every_weekday)}")
_DAY = rf"\d{{1,2}}{ALL.ordinal}?"
_UNIT = re.compile(either(ALL.unit))
_MAX_SPANS = 4
# Any other count in words is left unread, so that the note gets no end.
_USUAL_COUNTS = {str(count) for count in (*range(1, 11), 12, 15, 20, 30)}
_COUNT = re.compile(rf"\b[a-z]+(?=[ -](?:{ALL.more} )?{_UNIT.pattern})")
_NEXT = whole(ALL.following)
_OPEN_ENDED = re.compile(rf"\b{ALL.start_lead} $")
_SPAN = whole(ALL.span)
_LOOKS_BACK = whole(ALL.looks_back)
_UNPLACEABLE = whole(ALL.unplaceable)
_UNREAD = whole(rf"{ALL.unread}|20\d\d|§ \d{{1,2}}\b(?![:.]\d| ?[ap]\.?m)")

Reader = Callable[[str, date], date | None]


def _parse(phrase: str, written: date, order: str = "DMY") -> date | None:
    import dateparser

    moment = dateparser.parse(
        phrase,
        languages=ALL.code.split(),
        settings={
            "RELATIVE_BASE": datetime.combine(written, time()),
            "PREFER_DATES_FROM": "future",
            "PREFER_DAY_OF_MONTH": "last",
            "DATE_ORDER": order,
        },
    )
    return moment.date() if moment else None


def _calendar_day(phrase: str, written: date) -> date | None:
    last_of_range = re.sub(rf"{_DAY} ?(?:[-–]|{ALL.range_joint}) ?(?=\d)", "", phrase)
    plain = re.sub(rf"(?<=\d){ALL.ordinal}\b|\b{ALL.date_filler}\b|,", " ", last_of_range)
    return _parse(plain, written - timedelta(days=1))


def _iso_day(phrase: str, written: date) -> date | None:
    return _parse(phrase, written, "YMD")


def _numeric_day(phrase: str, written: date) -> date | None:
    readings = (_parse(phrase, written - timedelta(days=1), order) for order in ("DMY", "MDY"))
    return max(filter(None, readings), default=None)


def _month_end(phrase: str, written: date) -> date | None:
    month = re.search(rf"\b{_MONTH}\b.*", phrase)
    assert month
    return _calendar_day(month[0], written.replace(day=1))


def _day_of_month(phrase: str, written: date) -> date:
    day = int(re.sub(r"\D", "", phrase))
    return written + relativedelta(months=int(day < written.day), day=day)


def _weekday(phrase: str, written: date) -> date | None:
    name = re.search(_WEEKDAY, phrase)
    assert name
    coming = _parse(name[0], written)
    return coming + timedelta(weeks=1) if coming and _NEXT.search(phrase) else coming


def _unit(phrase: str) -> str:
    return ALL.unit[_UNIT.findall(phrase)[-1]]


def _period_end(phrase: str, written: date) -> date:
    ahead = int(bool(_NEXT.search(phrase)))
    unit = "weeks" if re.search(ALL.weekend, phrase) else _unit(phrase)
    if unit == "weeks":
        # Said on a Sunday, "this week" may mean the one about to start.
        return written + relativedelta(days=1, weeks=ahead, weekday=SU)
    if unit == "months":
        return written + relativedelta(months=ahead, day=31)
    return written + relativedelta(years=ahead, month=12, day=31)


def _days_ahead(days: int) -> Reader:
    return lambda _, written: written + timedelta(days=days)


def _year_end(phrase: str, _: date) -> date:
    return date(int(phrase[-4:]), 12, 31)


# Each expression: pattern, reader, and whether it is read from the day of writing. Order matters.
_EXPRESSIONS: list[tuple[str, Reader, bool]] = [
    (r"20\d\d-\d\d-\d\d(?=t\d|\b)(?:t\w+)?", lambda p, w: _iso_day(p[:10], w), False),
    (r"\d{1,2}[/.-]\d{1,2}[/.-]20\d\d|(?!24/7)\d{1,2}/\d{1,2}(?:/\d\d)?", _numeric_day, False),
    (ALL.calendar_day, _calendar_day, False),
    (ALL.whole_month, _month_end, False),
    (ALL.whole_year, _year_end, False),
    (ALL.day_of_month, _day_of_month, True),
    (ALL.day_after_tomorrow, _days_ahead(2), True),
    (ALL.today, _days_ahead(0), True),
    (ALL.tomorrow, _days_ahead(1), True),
    (ALL.coming_weekday, _weekday, True),
    (ALL.period, _period_end, True),
]
_ANY_EXPRESSION = re.compile(
    "|".join(rf"\b({pattern})\b" for pattern, _, _ in _EXPRESSIONS),
)
_SPAN_FROM_NOW = whole(f"{ALL.span_lead} {ALL.span}")


def _with_counts(text: str) -> str:
    """Fold the text, and put in figures the counts of its spans."""
    return _COUNT.sub(
        lambda word: min(spelt_out(word[0], ALL) & _USUAL_COUNTS, default=word[0]), fold(text)
    )


def _expressions(folded: str) -> list[tuple[re.Match[str], Reader, bool]]:
    return [
        (match, *_EXPRESSIONS[(match.lastindex or 1) - 1][1:])
        for match in _ANY_EXPRESSION.finditer(folded)
    ]


@lru_cache(maxsize=65536)
def mentions_time(text: str) -> bool:
    """Tell whether the note names a time that it could end at."""
    folded = _with_counts(text)
    return bool(_ANY_EXPRESSION.search(folded) or _SPAN_FROM_NOW.search(folded))


@lru_cache(maxsize=65536)
def is_tied_to_day(text: str) -> bool:
    """Tell whether the same words would mean something else if written on another day."""
    folded = _with_counts(text)
    relative = any(from_writing for _, _, from_writing in _expressions(folded))
    return relative or bool(_LOOKS_BACK.search(folded) or _SPAN_FROM_NOW.search(folded))


@lru_cache(maxsize=65536)
def last_day(text: str, written: date | None) -> date | None:
    """Return the last day that the note looks ahead to, or None if that cannot be told."""
    folded = _with_counts(text)
    if written is None or not 1970 < written.year < 3000 or _UNPLACEABLE.search(folded):
        return None
    days = []
    for match, read, _ in _expressions(folded):
        day = read(match[0], written)
        if day is None or day.year > 3000:
            return None
        days.append((day, bool(_OPEN_ENDED.search(folded[: match.start()]))))
    spans = [
        relativedelta(**{_unit(span): int(re.sub(r"\D", "", span) or 1)})  # type: ignore[arg-type]
        for span in _SPAN.findall(folded)
    ]
    unread = _UNREAD.search(_SPAN.sub("§", _ANY_EXPRESSION.sub("§", folded)))
    if unread or len(spans) > _MAX_SPANS or not (days or _SPAN_FROM_NOW.search(folded)):
        return None
    latest, only_starts = max(days, default=(written, False))
    if only_starts and not spans:
        return None
    # A length may run from the latest day named ("from Monday, for two weeks").
    end = (datetime.combine(latest, time(23, 59)) + sum(spans, relativedelta())).date()
    return end if end >= written else None
