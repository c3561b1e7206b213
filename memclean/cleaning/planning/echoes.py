"""Echoes: the assistant, or a recall wrapper, repeating an earlier value."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from memclean.cleaning.planning.draft import Draft
from memclean.core.notes import Note, speakers
from memclean.core.plans import Kind
from memclean.core.verdicts import COVERS
from memclean.language.echoes import recalls
from memclean.language.letters import words
from memclean.language.lexicon import calendar_words
from memclean.language.wording import announces_change, names, numbers

_recalls = lru_cache(maxsize=1 << 15)(recalls)  # each round asks of the same notes


def by_assistant(note: Note) -> bool:
    return any(str(who).lower() == "assistant" for who in speakers(note.payload).values())


def may_echo(note: Note) -> bool:
    """Tell a note that cannot bring an old value back, as the user's own word can."""
    return _recalls(note.text) or (by_assistant(note) and not announces_change(note.text))


def is_echo(draft: Draft, note: Note) -> bool:
    """Tell whether the note says that it recalls, or code or the judge finds it repeating."""
    if note.watched:
        return False
    if note.key in draft.called_echoes and any(
        found.echo and other.age_order < note.age_order for other, found in draft.partners(note)
    ):
        return True
    if note.key not in draft.near_a_conflict or not may_echo(note):
        return _recalls(note.text)
    return _recalls(note.text) or any(_repeats_what_was_changed(draft, note))


def records_a_change(draft: Draft, note: Note) -> bool:
    echoed = (
        found.echo and other.age_order > note.age_order for other, found in draft.partners(note)
    )
    return announces_change(note.text) or any(echoed) or any(_former_texts(draft, note))


def _repeats_what_was_changed(draft: Draft, note: Note) -> Iterator[bool]:
    absorbed = [claim.note for claim in draft.claims.get(note.id, ())]
    for other, verdict in draft.partners(note):
        if other.age_order > note.age_order:
            continue
        if verdict.outdates:
            repeated = (each.text for each in absorbed if each.age_order < other.age_order)
            yield _adds_nothing(note, (*repeated, *_former_texts(draft, other)))
        elif verdict.relation in COVERS:
            yield any(
                found.outdates and other.age_order < change.age_order < note.age_order
                for change, found in draft.partners(other)
            )


def _former_texts(draft: Draft, note: Note) -> Iterator[str]:
    """Yield the texts of the notes that this one has outdated, whether they stayed or went."""
    yield from draft.rules.replaced.get(note.id, ())
    for gone, change in draft.removed.values():
        if change.by == note.id and change.kind is Kind.SUPERSEDED:
            yield gone.text
    for other, verdict in draft.partners(note):
        if verdict.outdates and not verdict.echo and other.age_order < note.age_order:
            yield other.text


def _adds_nothing(note: Note, formers: Iterable[str]) -> bool:
    """Tell whether one former text has all the note's names and figures, but for its own date."""
    day = note.day
    own_date = (
        {f"{n:0{w}}" for n in (day.year, day.month, day.day) for w in (1, 2)} if day else set()
    )
    named = {name for name in names(note.text) if not calendar_words(name)}
    figures = numbers(note.text) - own_date
    return any(named <= set(words(text)) and figures <= numbers(text) for text in formers)
