"""The rules that hold a change back, whatever the judge said."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from memclean.core.notes import PIN_KEYS, SCOPE_KEYS, SPEAKER_KEYS, Note, custom_metadata, lookup
from memclean.core.payloads import inherit
from memclean.core.plans import Cause, Change, Hold, Kind
from memclean.core.selection import user_of
from memclean.core.vetoes import Vetoes

MIN_AGE = timedelta(hours=1)


_PINNED = Hold(Cause.PINNED, "the note is pinned")


@dataclass(frozen=True)
class TextRule:
    """The user's word on the notes that match: drop them when old, keep the latest few, or all."""

    pattern: re.Pattern[str]
    drop_after_days: int | None = None
    keep_latest: int | None = None
    never_touch: bool = False


@dataclass(frozen=True)
class Rules:
    """`cannot_write` says why a note, by id or as NEW_NOTE, can have no new text.

    `focus` limits the changes to those that one note brings about.
    Unless `annotate`, outdated notes are removed. `trusted` is the judge's.
    """

    now: datetime
    skip: frozenset[str] = frozenset()
    ignore_keys: frozenset[str] = frozenset()
    pinned: frozenset[str] = frozenset()
    vetoes: Vetoes = field(default_factory=Vetoes)
    cannot_write: Mapping[str, str] = field(default_factory=dict)
    focus: str | None = None
    language: str = ""
    annotate: bool = True
    trusted: bool = False
    junk_days: int = 7
    max_review: int = 5
    text_rules: tuple[TextRule, ...] = ()
    replaced: Mapping[str, Sequence[str]] = field(default_factory=dict)  # see `Lineage.replaced`
    main_language: str | None = None


def is_pinned(note: Note, rules: Rules) -> bool:
    marks = (str(lookup(note.payload, key) or "").lower() for key in PIN_KEYS)
    return (
        note.id in rules.pinned
        or any(mark not in ("", "false", "no", "0") for mark in marks)
        or any(rule.never_touch and rule.pattern.search(note.text) for rule in rules.text_rules)
    )


def protection(note: Note, rules: Rules) -> Hold | None:
    """Say why the note may be neither removed, annotated nor rewritten."""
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


def hold_annotation(note: Note, source: Note, rules: Rules) -> Hold | None:
    """Say why `note` may not carry words of `source`."""
    return (
        rules.vetoes.between(note.id, source.id)
        or _switched_off(Kind.SUPERSEDED, rules)
        or protection(note, rules)
        or hidden_from(note, source, rules)
    )


def hidden_from(carrier: Note, source: Note, rules: Rules) -> Hold | None:
    """Say why a reader who can see the carrier might be unable to see the source."""
    theirs = {key: lookup(source.payload, key) for key in (*SCOPE_KEYS, "expiration_date")}
    differing = [k for k, v in theirs.items() if v is not None and v != lookup(carrier.payload, k)]
    if differing or user_of(carrier.payload) != user_of(source.payload):
        key = next(iter(differing), "user_id")
        cause = Cause.WILL_EXPIRE if key == "expiration_date" else Cause.METADATA
        return Hold(cause, f"the notes differ in {key!r}, so neither may carry the other's words")
    ours = custom_metadata(carrier.payload)
    for key, value in custom_metadata(source.payload).items():
        if ours.get(key) != value and key not in rules.ignore_keys:
            return _differing(key)
    return None


def objection(change: Change, vetoes: Vetoes, pinned: Collection[str]) -> Hold | None:
    """Say what bars a change that was planned earlier."""
    if change.withdraws:
        return None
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
            return _differing(key)
    return None


def out_of_reach(note: Note, survivor: Note, rules: Rules) -> Hold | None:
    """Say which key would leave those who filter on it with neither the old fact nor the new."""
    wanted = custom_metadata(inherit(survivor.payload, note.payload))
    lacking = wanted.keys() - custom_metadata(survivor.payload).keys() - rules.ignore_keys
    return _differing(min(lacking)) if lacking else None


def _differing(key: str) -> Hold:
    if key in SPEAKER_KEYS:
        return Hold(Cause.SPEAKER, f"the notes come from different speakers ({key})")
    reason = f"the notes differ in {key!r}; if nothing filters on it, add it to ignore_keys"
    return Hold(Cause.METADATA, reason)
