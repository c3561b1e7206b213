"""The times that stores record."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from dateutil import parser
from pydantic import TypeAdapter

_ISO_OR_EPOCH = TypeAdapter(datetime)
_NUMBER = re.compile(r"[-+]?[\d.]+")
_COMPACT = re.compile(r"(?:19|20)\d{6}(?:\d{4}|\d{6})?")  # 20260310 is no epoch
_FIRST_EPOCH_YEAR = 1974  # a smaller number is a year, a counter or a spreadsheet's day
_YEAR = re.compile(r"(?<![\d:+.])\d{4}(?!\d)|\.\d{4}\b|^\d{8}")
# JavaScript writes "GMT+0100 (Central European Time)", whose sign dateutil would reverse,
# and Go a zone's name after its offset.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\s*\([^()]*\)$|(?<=[+-]\d{4}) [A-Z]{3,5}$")
_ZONE_HOURS = {"CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6}
_ZONE_HOURS |= {"PST": -8, "PDT": -7}
_UNLIKE_DAYS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
_MAX_CHARS = 100


def parse_time(value: object) -> datetime | None:
    """Read an epoch, or a date that can mean only one day. No zone means UTC; junk, no time."""
    text = "" if value is None else str(value).strip()
    if not text or len(text) > _MAX_CHARS:
        return None
    with suppress(ValueError):
        if not _COMPACT.fullmatch(text):
            moment = _ISO_OR_EPOCH.validate_python(text)
            if _NUMBER.fullmatch(text) and moment.year < _FIRST_EPOCH_YEAR:
                return None
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    with suppress(ValueError, ArithmeticError):
        return _written_out(_ZONE_WORDS.sub("", text)) if _YEAR.search(text) else None
    return None


def _written_out(text: str) -> datetime | None:
    """Read it twice: a missing part, or a day that could be the month, makes the two differ."""
    first, second = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default, day_first in zip(_UNLIKE_DAYS, (False, not text[:4].isdigit()), strict=True)
    )
    if first != second:
        return None
    return first if first.tzinfo else first.replace(tzinfo=UTC)


def _zone(name: str | None, offset: int | None) -> timezone:
    if offset is None and name and name not in _ZONE_HOURS:
        raise ValueError(f"{name} is no zone, or several")
    seconds = 3600 * _ZONE_HOURS.get(name or "", 0) if offset is None else offset
    return timezone(timedelta(seconds=seconds))
