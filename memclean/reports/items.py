"""A review item in words."""

import re
from collections.abc import Iterator, Sequence

from memclean.cleaning.doubts import ReviewItem
from memclean.core.notes import Note
from memclean.core.plans import Kind
from memclean.language.letters import fold, is_unspaced
from memclean.language.lexicon import content_words
from memclean.reports.text import marked_words, plural, visible

_WORD = re.compile(r"(\w+(?:[-.,:/']\w+)*)")
_FEW_WORDS = 3
_GUESS = 0.5  # what a judge that gives no figure is recorded with, as is 1
_SUSPICIONS = {Kind.EXPIRED: "may have expired", Kind.JUNK: "may be junk"}


def title(item: ReviewItem) -> str:
    count = len(item.in_doubt)
    these = "This note" if count == 1 else f"These {count} notes"
    if not item.other:
        return f"{these} {_SUSPICIONS.get(item.kind, 'may be outdated')}"
    if item.kind is not Kind.SUPERSEDED:
        return f"{these} may add nothing to another"
    times = [note.created for note in item.in_doubt if note.created]
    dated = len(times) == count and item.other.created and max(times) < item.other.created
    later = "a later one" if dated else "another"
    old, new = _telling(item.in_doubt, [item.other]), _telling([item.other], item.in_doubt)
    if 0 < len(old) <= _FEW_WORDS and 0 < len(new) <= _FEW_WORDS:
        says = "says" if count == 1 else "say"
        return visible(f"{these} {says} {', '.join(old)}; {later} says {', '.join(new)}")
    return f"{these} may be outdated by {later}"


def difference(item: ReviewItem) -> str:
    """Give the words that differ, for where they cannot be marked."""
    if not item.other:
        return ""
    sides = _telling(item.in_doubt, [item.other]), _telling([item.other], item.in_doubt)
    old, new = (", ".join(words) or "(none)" for words in sides)
    return f"Words that differ: {old} → {new}" if any(sides) else ""


def _telling(notes: Sequence[Note], others: Sequence[Note]) -> list[str]:
    """Return the words in all of these notes and in no other: names and figures, if there are."""
    ours, theirs = (
        [set(_WORD.findall(fold(visible(n.text)))) for n in side] for side in (notes, others)
    )
    own = set.intersection(*ours).difference(*theirs)
    text = visible(notes[0].text)
    found = [w for w in _WORD.finditer(text) if fold(w[0]) in own and not is_unspaced(w[0])]
    names = [w[0] for w in found if re.search(r"\d", w[0]) or (w.start() and not w[0].islower())]
    content = content_words(text)
    return list(dict.fromkeys(names or (w[0] for w in found if fold(w[0]) in content)))


def marked_note(item: ReviewItem, note: Note) -> Iterator[tuple[str, bool]]:
    """Yield the note's text in pieces, each with whether it sets the note apart."""
    others = item.in_doubt if note is item.other else item.notes[len(item.in_doubt) :]
    if others and is_unspaced(note.text):
        return marked_words(note.text, others[-1].text)
    telling = _telling([note], others) if others else []
    return ((piece, piece in telling) for piece in _WORD.split(visible(note.text)) if piece)


def grounds(item: ReviewItem) -> str:
    doubt = max(item.doubts, key=lambda doubt: doubt.confidence or 0)
    reason = f"{doubt.reason[:1].upper()}{doubt.reason[1:].removesuffix('.')}."
    if doubt.confidence and _GUESS < doubt.confidence < 1:
        return (
            f"{reason} The judge's own estimate that this is so: {min(doubt.confidence, 0.99):.0%}."
        )
    return reason


def in_doubt(item: ReviewItem) -> str:
    return "note 1" if len(item.in_doubt) == 1 else f"notes 1 to {len(item.in_doubt)}"


def effect(item: ReviewItem) -> str:
    """Say what accepting does."""
    count, these = len(item.in_doubt), in_doubt(item)
    if item.proposal is Kind.ANNOTATED:
        return (
            f"Accepting writes the words of note {count + 1} beside {these}, and removes nothing."
        )
    if item.proposal:
        return f"Accepting archives {these}."
    return "Only you can settle this one: choose what to keep, or edit."


def waiting(decisions: int, left_out: int) -> str:
    """Say how many decisions wait, and how many doubts are not put to a person."""
    asked = f"{plural(decisions, 'decision')} to make." if decisions else ""
    rest = f"{plural(left_out, 'smaller doubt')} left out; those notes stay." if left_out else ""
    return f"{asked} {rest}".strip()
