"""Checks on text that a judge wrote. Each returns what is wrong, or nothing."""

from collections.abc import Sequence
from difflib import get_close_matches

from memclean.core.notes import Note, new_text_fault
from memclean.core.secrets import key_spans
from memclean.language.dates import CALENDAR_WORD, is_tied_to_day
from memclean.language.detection import reading
from memclean.language.figures import figures, missing_quantity
from memclean.language.languages import whole
from memclean.language.letters import fold, stems, words
from memclean.language.lexicon import content_words
from memclean.language.wording import addresses, denials, names, numbers

# A text in another language, or one that invents or drops a clause, falls below this share.
_SHARED_WORDS = 0.7
_STEM = 4


def merge_fault(text: str, sources: Sequence[Note]) -> str:
    if len({note.day for note in sources}) > 1 and any(is_tied_to_day(n.text) for n in sources[1:]):
        return "it would move a relative date to another day"
    joined = "\n".join(f"{note.text}." for note in sources)
    lost = (_dropped(note.text, text) for note in sources)
    fault = _unfit(text, *sources) or _missing(text, joined, "invents")
    return fault or next(filter(None, lost), "")


def trim_fault(text: str, source: Note, dropped: str) -> str:
    if len(text) >= len(source.text):
        return "it is no shorter than the note"
    if not dropped or dropped not in source.text:
        return "the outdated part that it names is not in the note"
    still_true = source.text.replace(dropped, " ", 1)
    fault = _unfit(text, source) or _missing(text, source.text, "invents")
    return fault or _dropped(still_true, text)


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
    return _unfit(text, source)


def _unfit(text: str, *sources: Note) -> str:
    if any(key_spans(note.text) for note in sources):
        return "a note holds a key, which the judge was not shown"
    fits = not new_text_fault(text) and text.replace("\n", "").isprintable()
    return "" if fits else "it is empty, too long or not plain text"


def _dropped(source: str, text: str) -> str:
    """Name something of `source` that the text lacks. Any one word may be a fact of its own."""
    kept = {word[:_STEM] for word in words(text)}
    grammar = reading(source).conjunctions
    lost = [w for w in content_words(source) if w[:_STEM] not in kept and w not in grammar]
    return _missing(source, text, "drops") or (f"it drops {lost[0]!r}" if lost else "")


def _denied(text: str) -> set[str]:
    """Return what each denial bears on, so that one that moves to another clause shows."""
    folded = fold(text)
    found = whole(reading(text).denial).finditer(folded)
    after = (content_words(folded[denial.end() :])[:1] for denial in found)
    return {f"not {''.join(word)[:_STEM]}".strip() for word in after}


def _missing(part: str, other: str, verb: str) -> str:
    """Name something that `part` says and `other` does not."""
    absent = (
        (_amounts(part) - _amounts(other))
        | (addresses(part) - addresses(other))
        | ((names(part) | _subject(part)) - set(words(other)))
        | (_denied(part) - _denied(other))
    )
    if absent:
        return f"it {verb} {min(absent)!r}"
    if quantity := missing_quantity(other, part):
        return f"it {verb} {quantity!r}"
    ours, theirs = stems(part, _STEM), stems(other, _STEM)
    if len(ours & theirs) < _SHARED_WORDS * len(ours):
        return f"it {verb} too many words, or changes the language"
    return ""


def _amounts(text: str) -> set[str]:
    return {*numbers(text), *figures(text), *reading(text).amounts.intersection(words(text))}


def _subject(text: str) -> set[str]:
    """A first word is capitalised whether or not it is a name, so it must be taken for one."""
    return set(words(text)[:1]) - reading(text).openers if text[:1].isupper() else set()
