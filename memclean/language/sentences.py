"""Splits a long note into the pieces that can be read one at a time."""

import re

from memclean.language.languages import ALL
from memclean.language.letters import fold

_CLOSERS = "\"'”’»)）」』"
_ITEM = r"\(?\d{1,2}[.)]\s+|[(（]\d{1,2}[)）]|\d{1,2}、"
_BREAK = re.compile(
    rf"\n|[。！？；]+[{_CLOSERS}]*|;(?=\s)|[!?]+[{_CLOSERS}]*(?=\s)"
    rf"|(?P<stop>\.+[{_CLOSERS}]*)(?=\s)"
    r"|(?<=[:：,，])\s*(?=\(?\d{1,2}[)）]\s|[(（]\d{1,2}[)）])|(?<=[:：])\s*(?=1[.、]\s?\D)"
)
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"\s*(\w*)")
_ONLY_A_MARKER = re.compile(rf"\s*(?:{_ITEM})?[\W_]*")
_LONGEST_ABBREVIATION = 12


def sentences(text: str) -> list[str]:
    """Return the sentences, lines and list items, each an exact part of the text."""
    pieces, start = [], 0
    for found in _BREAK.finditer(text):
        if not (found["stop"] and _runs_on(text, start, found)):
            pieces.append(text[start : found.end()])
            start = found.end()
    pieces.append(text[start:])
    return [piece.strip() for piece in pieces if any(map(str.isalnum, piece))]


def _runs_on(text: str, start: int, stop: re.Match[str]) -> bool:
    """Tell the full stop of an abbreviation, an initial, an ordinal or a list's number."""
    before = _LAST_WORD.search(text, max(start, stop.start() - _LONGEST_ABBREVIATION), stop.start())
    after = _NEXT_WORD.match(text, stop.end())
    assert before
    assert after
    word = fold(before[0])
    if word.isdigit() and len(word) <= 2:
        is_item = _ONLY_A_MARKER.fullmatch(text, start, stop.end() + 1)
        return bool(is_item) or after[1].islower() or fold(after[1]) in ALL.month
    if re.fullmatch(r"(?:[a-z]\.)+[a-z]", word):
        return not after[1].istitle()
    return word in ALL.abbreviations or bool(re.fullmatch("[A-Z]", before[0]))
