"""Puts in figures the numbers that are written in words or in Chinese characters."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from text_to_num import find_numbers

from memclean.language.languages import LANGUAGES, compiled, either
from memclean.language.languages.base import Language
from memclean.language.letters import UNSPACED, fold, simplify

_TOKEN = re.compile(rf"[^\W{UNSPACED}]+|[^\s-]")
_GAP = re.compile(rf"(?<=\d) (?=[{UNSPACED}])|(?<=[{UNSPACED}]) (?=\d)")
_MYRIAD = 10_000
_KNOWN_TO_TEXT2NUM = {language.code for language in LANGUAGES if not language.numeral}


@dataclass(frozen=True, slots=True)
class _Token:
    """A word, as text2num asks for it."""

    word: str
    is_barred: bool

    def text(self) -> str:
        return self.word.encode(errors="replace").decode()  # half a character would crash it

    def nt_separated(self, previous: "_Token") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return self.is_barred


@lru_cache(maxsize=1 << 15)
def in_figures(text: str, language: Language, *, generous: bool = False) -> str:
    """Fold the text, with its numbers in figures. `generous` reads ordinals and articles too."""
    text = _GAP.sub("", simplify(text).lower())
    text = compiled(language.numeral).sub(lambda run: _characters(run[0], language), text)
    for code in language.code.split():
        if code in _KNOWN_TO_TEXT2NUM:
            text = _words(text, code, language, generous)
    spellings = compiled(rf"\b{either(filter(str.isascii, language.numbers))}\b")
    scale = rf"(?!{either(language.measures)}(?![a-z]))({either(language.scales)})(?![a-z])"
    scaled = compiled(rf"(?<![\d.,])(\d{{1,9}}(?:[.,]\d\d?)?) ?{scale}")
    return scaled.sub(
        lambda found: _times(found[1], language.scales[found[2]]),
        spellings.sub(lambda word: language.numbers[word[0]], fold(text)),
    )


def _times(figure: str, scale: str) -> str:
    return str(int(Decimal(figure.replace(",", ".")) * int(scale)))


def _words(text: str, code: str, language: Language, generous: bool) -> str:
    found = list(_TOKEN.finditer(text))
    is_figure = [False, *(word[0].isdigit() for word in found), False]
    # Beside a figure, a number word is something else: "3 sept", "2 mil", "50 cent".
    tokens = [
        _Token(
            word[0],
            word[0] in language.not_numbers
            or (is_figure[at] and (word[0] in language.scales or word[0] in language.measures))
            or ((is_figure[at] or is_figure[at + 2]) and word[0] in language.short_month),
        )
        for at, word in enumerate(found)
    ]
    for number in reversed(find_numbers(tokens, code, 0)):
        start, end = found[number.start].start(), found[number.end - 1].end()
        if generous or not (number.is_ordinal or text[start:end] in language.one):
            text = text[:start] + number.text + text[end:]
    return text


def _characters(run: str, language: Language) -> str:
    values = [int(language.numbers[character]) for character in run]
    if max(values) < 10:
        return "".join(map(str, values))
    # A last digit takes the next scale down: 四千五 is 4500.
    if len(values) > 2 and values[-1] < 10 < values[-2]:
        values.append(values[-2] // 10)
    total = group = digit = 0
    for value in values:
        if value < 10:
            digit = value
        elif value < _MYRIAD:
            group, digit = group + (digit or 1) * value, 0
        else:
            total, group, digit = total + ((group + digit) or 1) * value, 0, 0
    return str(total + group + digit)
