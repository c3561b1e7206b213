"""When a note's time is over, in English and Spanish.

Patterns find the time expressions and dateparser reads them; its own search takes too many ordinary
words for dates. Wherever two readings are possible, the later one counts.
"""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from dateutil.relativedelta import SU, relativedelta

from memclean.language.wording import fold

_MONTH_NAME = (
    "(?:january|february|march|april|june|july|august|september|october|november|december|enero"
    "|febrero|marzo|abril|mayo|junio|julio|agosto|sep?tiembre|octubre|noviembre|diciembre)"
)
_MONTH = rf"(?:{_MONTH_NAME}|may|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|ene|abr|ago|dic)"
_WEEKDAY = (
    "(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    "|lunes|martes|miercoles|jueves|viernes|sabado|domingo)"
)
CALENDAR_WORD = re.compile(rf"{_MONTH}|{_WEEKDAY}s?")
_ORDINAL = r"(?:st|nd|rd|th|ro|o)"
_DAY = rf"\d{{1,2}}{_ORDINAL}?"
_YEAR = r"(?:,? (?:de |del |of )?20\d\d)"
_COUNTS = {
    word: count
    for count, spellings in {
        1: "a an one un una", 2: "two dos", 3: "three tres", 4: "four cuatro", 5: "five cinco",
        6: "six seis", 7: "seven siete", 8: "eight ocho", 9: "nine nueve", 10: "ten diez",
        12: "twelve doce", 15: "fifteen quince", 20: "twenty veinte", 30: "thirty treinta",
    }.items()
    for word in spellings.split()
}  # fmt: skip
_UNITS = {
    "hour": "hours", "hora": "hours", "day": "days", "dia": "days", "night": "days",
    "noche": "days", "week": "weeks", "semana": "weeks", "month": "months", "mes": "months",
    "year": "years", "ano": "years",
}  # fmt: skip
_MAX_SPANS = 4
_UNIT = "|".join(_UNITS)
_NEXT = re.compile(r"next|coming|following|proxim|que viene|que entra|siguiente")
_OPEN_ENDED = re.compile(
    r"\b(?:since|from|after|starting|beginning|as of|desde|a partir del?|despues del?)"
    r"(?: (?:on|in|this|next|the|el|la|este|esta|proxim[oa]))* $"
)
_SPAN = re.compile(
    rf"\b(?:(?:next|proxim[oa]s) )?(\d{{1,3}}|{'|'.join(_COUNTS)})[ -](?:more )?({_UNIT})(?:e?s)?\b"
)
_LOOKS_BACK = re.compile(
    rf"\b(?:yesterday|last (?:night|weekend|{_UNIT}|{_WEEKDAY})|ago|recently|just|ayer|anoche"
    rf"|anteayer|hace \w+ (?:{_UNIT})(?:e?s)?|(?:{_UNIT}|{_WEEKDAY}) pasad[oa]|acaba de)\b"
)
# A time that cannot be placed may be the plan's real end, so the note gets no end at all.
_UNPLACEABLE = re.compile(
    r"\b(?:spring|summer|autumn|(?:this|next|the) fall|winter|christmas|easter|quarter|q[1-4]"
    r"|semester|further notice|primavera|verano|otono|invierno|navidad(?:es)?|semana santa"
    r"|trimestre|semestre|nuevo aviso|(?:few|several|couple of|unos|unas|varios|varias|par de) "
    rf"(?:{_UNIT})(?:e?s)?|(?:a(?= \w+day)|any|un|cualquier) {_WEEKDAY})\b"
)
# So may a time word that is left over once the expressions read, each now a §, are taken out.
_UNREAD = re.compile(
    rf"\b(?:{_MONTH_NAME}|jan|feb|apr|aug|sept?|oct|nov|dec|dic|20\d\d|\d{{1,2}}(?:st|nd|rd|th)"
    r"|days|dias|(?:week|month|year|semana|ano|wk|mo|yr)s?|mes(?:es)?|fortnight|quincena"
    r"|next|following|proxim[oa]s?|siguientes?|que viene)\b"
    r"|(?:\b(?:al|el|to|until|till|through)|§) \d{1,2}\b(?![:.]\d| ?[ap]\.?m)"
    r"|\b(?:\w+ty|\w+nta y)[ -]§|§ ?(?:[-–]|to|and|y) ?may\b"
)

Reader = Callable[[str, date], date | None]


def _parse(phrase: str, written: date, order: str = "DMY") -> date | None:
    import dateparser

    moment = dateparser.parse(
        phrase,
        languages=["en", "es"],
        settings={
            "RELATIVE_BASE": datetime.combine(written, time()),
            "PREFER_DATES_FROM": "future",
            "PREFER_DAY_OF_MONTH": "last",
            "DATE_ORDER": order,
        },
    )
    return moment.date() if moment else None


def _calendar_day(phrase: str, written: date) -> date | None:
    last_of_range = re.sub(rf"{_DAY} ?(?:[-–]|to|through|and) ?(?=\d)", "", phrase)
    plain = re.sub(rf"(?<=\d){_ORDINAL}\b|\b(?:of|the|del?)\b|,", " ", last_of_range)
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


def _period_end(phrase: str, written: date) -> date:
    ahead = int(bool(_NEXT.search(phrase)))
    if re.search("week|semana|finde", phrase):
        # Said on a Sunday, "this week" may mean the one about to start.
        return written + relativedelta(days=1, weeks=ahead, weekday=SU)
    if re.search("month|mes", phrase):
        return written + relativedelta(months=ahead, day=31)
    return written + relativedelta(years=ahead, month=12, day=31)


def _days_ahead(days: int) -> Reader:
    return lambda _, written: written + timedelta(days=days)


def _year_end(phrase: str, _: date) -> date:
    return date(int(phrase[-4:]), 12, 31)


_PERIOD = "(?:weekend|week|month|year|fin de semana|finde|semana|mes|ano)"
_MONTH_LEAD = "(?:in|by|until|till|through|for|of|this|next|early|mid|late|en|de|hasta|para|este|a)"
# Each expression: pattern, reader, and whether it is read from the day of writing. Order matters.
_EXPRESSIONS: list[tuple[str, Reader, bool]] = [
    (r"20\d\d-\d\d-\d\d(?=t\d|\b)(?:t\w+)?", lambda p, w: _iso_day(p[:10], w), False),
    (r"\d{1,2}[/.-]\d{1,2}[/.-]20\d\d|(?!24/7)\d{1,2}/\d{1,2}(?:/\d\d)?", _numeric_day, False),
    (rf"(?:{_DAY} ?[-–] ?)?{_DAY} (?:de |of )?(?!ago\b){_MONTH}\b{_YEAR}?", _calendar_day, False),
    (
        rf"{_MONTH}\.? (?:the )?{_DAY}(?: ?(?:[-–]|to|through|and) ?{_DAY}(?!:))?\b{_YEAR}?",
        _calendar_day,
        False,
    ),
    (
        rf"{_MONTH}{_YEAR}|{_MONTH_LEAD}[ -](?:{_MONTH_NAME}|may)\b(?! (?:the )?{_DAY}\b){_YEAR}?",
        _month_end,
        False,
    ),
    (r"(?:in|by|until|en|hasta|para) 20\d\d", _year_end, False),
    (
        rf"(?:the \d{{1,2}}(?:st|nd|rd|th)|(?:el dia|hasta el|el {_WEEKDAY}) \d{{1,2}}(?![\d:]))"
        rf"(?! (?:of |de )?{_MONTH}\b|[/.-]\d)",
        _day_of_month,
        True,
    ),
    (r"day after tomorrow|pasado manana", _days_ahead(2), True),
    (
        r"today|tonight|this (?:morning|afternoon|evening)|hoy(?! en dia)"
        r"|esta (?:manana|tarde|noche|madrugada)",
        _days_ahead(0),
        True,
    ),
    (r"tomorrow|(?<!\bla )(?<!\bde )(?<!cada )(?<!una )(?<!media )manana", _days_ahead(1), True),
    (
        rf"(?<!every )(?<!each )(?<!los )(?<!cada )(?:(?:next|proximo) )?{_WEEKDAY}"
        r"(?: que viene| proximo| siguiente)?",
        _weekday,
        True,
    ),
    (
        rf"(?:this|next|coming|este|esta|proxim[oa]|end of(?: the)?|rest of the|finales de|fin de)"
        rf" {_PERIOD}(?: que viene)?|{_PERIOD} (?:que viene|que entra|proxim[oa]|siguiente)",
        _period_end,
        True,
    ),
]
_ANY_EXPRESSION = re.compile(
    "|".join(rf"\b({pattern})\b" for pattern, _, _ in _EXPRESSIONS),
)
_SPAN_FROM_NOW = re.compile(
    rf"\b(?:in|for|within|next|en|dentro de|durante|por|proxim[oa]s) {_SPAN.pattern}"
)


def _expressions(folded: str) -> list[tuple[re.Match[str], Reader, bool]]:
    return [
        (match, *_EXPRESSIONS[(match.lastindex or 1) - 1][1:])
        for match in _ANY_EXPRESSION.finditer(folded)
    ]


@lru_cache(maxsize=65536)
def mentions_time(text: str) -> bool:
    """Tell whether the note names a time that it could end at."""
    folded = fold(text)
    return bool(_ANY_EXPRESSION.search(folded) or _SPAN_FROM_NOW.search(folded))


@lru_cache(maxsize=65536)
def is_tied_to_day(text: str) -> bool:
    """Tell whether the same words would mean something else if written on another day."""
    folded = fold(text)
    relative = any(from_writing for _, _, from_writing in _expressions(folded))
    return relative or bool(_LOOKS_BACK.search(folded) or _SPAN_FROM_NOW.search(folded))


@lru_cache(maxsize=65536)
def last_day(text: str, written: date | None) -> date | None:
    """Return the last day that the note looks ahead to, or None if that cannot be told."""
    folded = fold(text)
    if written is None or not 1970 < written.year < 3000 or _UNPLACEABLE.search(folded):
        return None
    days = []
    for match, read, _ in _expressions(folded):
        day = read(match[0], written)
        if day is None or day.year > 3000:
            return None
        days.append((day, bool(_OPEN_ENDED.search(folded[: match.start()]))))
    spans = [
        relativedelta(**{_UNITS[unit]: _COUNTS.get(count) or int(count)})  # type: ignore[arg-type]
        for count, unit in _SPAN.findall(folded)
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
