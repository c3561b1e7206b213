"""The rules that hold a change back, whatever the judge said."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from memclean.core.notes import PIN_KEYS, SPEAKER_KEYS, Note, custom_metadata, lookup
from memclean.core.plans import Cause, Change, Hold, Kind
from memclean.core.vetoes import Vetoes

MIN_AGE = timedelta(hours=1)


_PINNED = Hold(Cause.PINNED, "the note is pinned")


@dataclass(frozen=True)
class Rules:
    """`cannot_write` says why a note, by id or as NEW_NOTE, can have no new text.

    `focus` limits the changes to those that one note brings about.
    """

    now: datetime
    skip: frozenset[str] = frozenset()
    ignore_keys: frozenset[str] = frozenset()
    pinned: frozenset[str] = frozenset()
    vetoes: Vetoes = field(default_factory=Vetoes)
    cannot_write: Mapping[str, str] = field(default_factory=dict)
    focus: str | None = None
    language: str = ""


def is_pinned(note: Note, rules: Rules) -> bool:
    marks = (str(lookup(note.payload, key) or "").lower() for key in PIN_KEYS)
    return note.id in rules.pinned or any(mark not in ("", "false", "no", "0") for mark in marks)


def protection(note: Note, rules: Rules) -> Hold | None:
    """Say why the note may be neither removed nor rewritten."""
    if is_pinned(note, rules):
        return _PINNED
    if lookup(note.payload, "memory_type") == "procedural_memory":
        return Hold(Cause.PROCEDURAL, "the note is a procedural memory")
    if note.created and rules.now - note.created < MIN_AGE:
        return Hold(Cause.TOO_YOUNG, "the note is less than an hour old")
    return None


def hold_alone(note: Note, kind: Kind, rules: Rules) -> Hold | None:
    return (
        rules.vetoes.alone(note.id, kind) or _switched_off(kind, rules) or protection(note, rules)
    )


def hold_between(note: Note, survivor: Note, kind: Kind, rules: Rules) -> Hold | None:
    """Say why `survivor` may not take the place of `note`."""
    return (
        rules.vetoes.between(note.id, survivor.id)
        or _switched_off(kind, rules)
        or protection(note, rules)
        or _filtered_apart(note, survivor, rules)
    )


def objection(change: Change, vetoes: Vetoes, pinned: Collection[str]) -> Hold | None:
    """Say what bars a change that was planned earlier."""
    if change.id in pinned:
        return _PINNED
    between = (vetoes.between(change.id, other) for other in change.involved[1:])
    return next(filter(None, between), None) or vetoes.alone(change.id, change.kind)


def unwritable(note_id: str, rules: Rules) -> Hold | None:
    reason = rules.cannot_write.get(note_id)
    return Hold(Cause.NO_EMBEDDER, reason) if reason else None


def _switched_off(kind: Kind, rules: Rules) -> Hold | None:
    return Hold(Cause.SKIPPED_KIND, f"--skip {kind} is set") if kind in rules.skip else None


def _filtered_apart(a: Note, b: Note, rules: Rules) -> Hold | None:
    theirs = custom_metadata(b.payload)
    values = [(key, lookup(a.payload, key), lookup(b.payload, key)) for key in SPEAKER_KEYS]
    values += [(key, value, theirs.get(key)) for key, value in custom_metadata(a.payload).items()]
    for key, one, other in values:
        if None not in (one, other) and one != other and key not in rules.ignore_keys:
            return Hold(
                Cause.SPEAKER if key in SPEAKER_KEYS else Cause.METADATA,
                f"the notes differ in {key!r}; if nothing filters on it, add it to ignore_keys",
            )
    return None


def order_doubt(older: Note, newer: Note) -> Hold | None:
    """Say why `newer` cannot be trusted to be the later word."""
    if newer.watched:
        return None
    if not older.created or not newer.created:
        return Hold(Cause.UNSURE, "the notes conflict, and one has no date")
    if older.created >= newer.created or older.watched:
        return Hold(Cause.UNSURE, "the notes conflict, and neither is the later")
    if _last_touched(older.created, older.updated) > _last_touched(newer.created, newer.updated):
        return Hold(Cause.UNSURE, "the notes conflict, and the older one was edited last")
    return None


def _last_touched(created: datetime, updated: datetime | None) -> datetime:
    return max(created, updated or created)
