"""Checks on text that a judge wrote. Each returns what is wrong, or nothing."""

from collections.abc import Sequence
from difflib import get_close_matches

from memclean.core.notes import Note, text_fault
from memclean.language.dates import CALENDAR_WORD, is_tied_to_day
from memclean.language.detection import reading
from memclean.language.figures import figures, missing_quantity
from memclean.language.letters import stems, words
from memclean.language.wording import addresses, denials, names, numbers

# A text in another language, or one that invents or drops a clause, falls below this share.
_SHARED_WORDS = 0.7
_STEM = 4


def merge_fault(text: str, sources: Sequence[Note]) -> str:
    if len({note.day for note in sources}) > 1 and any(is_tied_to_day(n.text) for n in sources[1:]):
        return "it would move a relative date to another day"
    joined = "\n".join(f"{note.text}." for note in sources)
    lost = (_missing(note.text, text, "drops") for note in sources)
    return _unfit(text) or _missing(text, joined, "invents") or next(filter(None, lost), "")


def trim_fault(text: str, source: Note, dropped: str) -> str:
    if len(text) >= len(source.text):
        return "it is no shorter than the note"
    if not dropped or dropped not in source.text:
        return "the outdated part that it names is not in the note"
    still_true = source.text.replace(dropped, " ", 1)
    return (
        _unfit(text)
        or _missing(text, source.text, "invents")
        or _missing(still_true, text, "drops")
    )


def translation_fault(text: str, source: Note) -> str:
    if numbers(text) != numbers(source.text) or addresses(text) != addresses(source.text):
        return "it changes a number or an address"
    if bool(denials(text)) != bool(denials(source.text)):
        return "it adds or drops a negation"
    for one, other, verb in ((source.text, text, "drops"), (text, source.text, "invents")):
        for name in sorted(names(one)):
            # Places and languages are spelt a little differently; days and months wholly so.
            if not CALENDAR_WORD.fullmatch(name) and not get_close_matches(
                name, words(other), 1, 0.5
            ):
                return f"it {verb} {name!r}"
    return _unfit(text)


def _unfit(text: str) -> str:
    fits = not text_fault(text) and text.replace("\n", "").isprintable()
    return "" if fits else "it is empty, too long or not plain text"


def _missing(part: str, whole: str, verb: str) -> str:
    """Name something that `part` says and `whole` does not."""
    absent = (
        (_amounts(part) - _amounts(whole))
        | (addresses(part) - addresses(whole))
        | ((names(part) | _subject(part)) - set(words(whole)))
        | (set() if denials(whole) else denials(part))
    )
    if absent:
        return f"it {verb} {min(absent)!r}"
    if quantity := missing_quantity(whole, part):
        return f"it {verb} {quantity!r}"
    ours, theirs = stems(part, _STEM), stems(whole, _STEM)
    if len(ours & theirs) < _SHARED_WORDS * len(ours):
        return f"it {verb} too many words, or changes the language"
    return ""


def _amounts(text: str) -> set[str]:
    return {*numbers(text), *figures(text), *reading(text).amounts.intersection(words(text))}


def _subject(text: str) -> set[str]:
    """A first word is capitalised whether or not it is a name, so it must be taken for one."""
    return set(words(text)[:1]) - reading(text).openers if text[:1].isupper() else set()
