"""What the guards must recognise in a note, whichever language it is in."""

from __future__ import annotations

import calendar
import re
from itertools import dropwhile

from memclean.language import wording
from memclean.language.languages import ALL, compiled, either, whole
from memclean.language.numerals import spelt_out

_MONTHS = {word: calendar.month_name[int(n)] for word, n in ALL.month.items()}
_WEEKDAYS = {
    word: calendar.day_name[int(n) - 1] for word, n in {**ALL.weekday, **ALL.every_weekday}.items()
}
_CALENDAR = _MONTHS | _WEEKDAYS
_SHORT_CALENDAR = {name[:3].lower(): name for name in _WEEKDAYS.values()} | {
    word: calendar.month_name[int(n)] for word, n in ALL.short_month.items()
}
_GRAMMAR = ALL.small_words | ALL.plain_subject | ALL.fillers
_CLOCK = re.compile(r"\b(\d{1,2})[:.h](\d\d)(?!\d|[.,]\d)")
_ISO_DAY = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)\b")
_THOUSANDS = re.compile(rf"\b(\d+){ALL.thousands}\b")
# In a price the last zero is padding; in a version it is not.
_PRICE = re.compile(rf"(?<=[$€£])\d+[.,]\d\d\b|\d+[.,]\d\d(?= ?(?:[$€£]|{ALL.money}))")


def figures(text: str, *, generous: bool = False) -> set[str]:
    """Return a text's figures in one spelling. `generous` adds all that they might stand for."""
    folded = wording.fold(text)
    folded = _PRICE.sub(lambda price: re.sub(r"[.,]00$|(?<=[.,]\d)0$", "", price[0]), folded)
    expanded = _THOUSANDS.sub(r"\g<1>000", folded)
    written = (re.sub(":00$", "", figure) for figure in wording.numbers(expanded))
    found = {_plain(part) for figure in written for part in figure.split(":")}
    found |= spelt_out(_THOUSANDS.sub("0", text.lower()), ALL) - {"0", "1"}
    if not generous:
        return found - {str(int(month)) for _, month, _ in _ISO_DAY.findall(folded)}
    found |= spelt_out(text, ALL, ordinals=True)
    found |= {
        ALL.loose_numbers[word] for word in wording.words(folded) if word in ALL.loose_numbers
    }
    found |= {_plain(part) for clock in _CLOCK.findall(folded) for part in clock}
    found |= set(_THOUSANDS.findall(folded))
    # The same hour on a clock of 12 or of 24.
    found |= {str(int(hour) - 12) for hour, _ in _CLOCK.findall(folded) if int(hour) > 12}
    if re.search(ALL.after_noon, folded):
        found |= {str(hour + 12) for hour in range(1, 12) if str(hour) in found}
    return found


def calendar_words(text: str, *, generous: bool = False) -> set[str]:
    """Return the months and weekdays named, in English. `generous` adds the doubtful ones."""
    words = wording.words(text if generous else whole(either(ALL.doubtful_month)).sub("", text))
    found = {_CALENDAR[word] for word in words if word in _CALENDAR}
    found |= {calendar.month_name[int(m)] for _, m, _ in _ISO_DAY.findall(text) if 0 < int(m) <= 12}
    if generous:
        found |= {_SHORT_CALENDAR[word] for word in words if word in _SHORT_CALENDAR}
    return found


def translations(name: str) -> set[str]:
    return {word for word, row in ALL.names.items() if row == ALL.names.get(name)}


def stems_without_denial(text: str) -> set[str]:
    plain = whole(ALL.auxiliary).sub("", wording.without_denials(text))
    return {word.removesuffix("s")[:4] for word in wording.words(plain)}


def content_words(text: str) -> list[str]:
    """Return, in order, the words that are more than grammar."""
    return [word for word in wording.words(text) if word not in _GRAMMAR]


def after_plain_subject(text: str) -> list[str]:
    """Return the words that follow an opening which names nobody, such as "The user now"."""
    return list(dropwhile(ALL.plain_subject.__contains__, wording.words(text)))


def opens_with_a_thing(text: str) -> bool:
    """Tell "The rent" and "Her rent" from "The user", and from a note with no subject."""
    return bool(whole(ALL.a_thing).match(wording.fold(text)))


def opens_with_the_user(text: str) -> bool:
    return bool(whole(ALL.the_user).match(wording.fold(text)))


def opens_with_a_relative(text: str) -> bool:
    return bool(whole(ALL.a_relative).match(wording.fold(text)))


def opens_with_a_name(text: str) -> bool:
    """Tell "Ivo doesn't smoke" from "Quit smoking": a capitalised word, then a verb's opening."""
    found = compiled(rf"(?!{ALL.adverb} )(\w+) {ALL.after_a_name}\b").match(text)
    return found is not None and found[1].istitle() and bool(content_words(found[1]))


def pauses(text: str) -> bool:
    return bool(whole(ALL.pause).search(wording.fold(text)))


def recurs(text: str) -> bool:
    """Tell a habit ("Saturday afternoons") from one occasion."""
    folded = wording.fold(text)
    return bool(whole(ALL.recurrence).search(folded)) and not whole(ALL.points_at_a_day).search(
        folded
    )


def reports_its_day(text: str) -> bool:
    return bool(whole(ALL.its_day).search(wording.fold(text)))


def _plain(figure: str) -> str:
    """Drop the zero that pads an hour or a day."""
    return figure[1:] if re.fullmatch(r"0\d", figure) else figure
