"""Notes that memclean itself writes: one per watch, and those given to `remember`."""

import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from memclean.cleaning.planning.holds import Rules, unwritable
from memclean.core.errors import MemcleanError
from memclean.core.notes import (
    NEW_NOTE,
    WATCH_KEY,
    Note,
    Payload,
    Scope,
    describe_scope,
    read_note,
    spelling,
)
from memclean.core.payloads import new_payload, timestamp, with_fields
from memclean.core.plans import Cause, Change, Kind, Skip


@dataclass(frozen=True)
class Statement:
    """A sentence that must be in the store, under `owner`. A `watch` id makes it a pinned note."""

    text: str
    owner: Scope
    source: str
    watch: str = ""
    metadata: Payload = field(default_factory=dict)


def place(statement: Statement, scopes: Collection[Scope], keys: Sequence[str]) -> Scope:
    """Return the one scope that the statement's owner keys single out."""
    given = tuple((key, dict(statement.owner)[key]) for key in keys if key in dict(statement.owner))
    matching = [scope for scope in scopes if set(given) <= set(scope)]
    if len(matching) > 1 and not (given and given in matching):
        examples = "; ".join(map(describe_scope, sorted(matching)[:3]))
        how = "user_id, agent_id or run_id" if statement.watch else "`user`, `agent_id` or `run_id`"
        raise MemcleanError(f"{statement.source}: choose a scope with {how} ({examples})")
    return matching[0] if len(matching) == 1 else given


def add_statements(
    notes: Sequence[Note],
    scope: Scope,
    statements: Sequence[Statement],
    like: Payload,
    rules: Rules,
) -> tuple[list[Note], list[Change], list[Skip]]:
    """Return the scope's notes with the statements in, and the changes that put them there."""
    after = {note.id: note for note in notes}
    marked = sorted((n for n in notes if WATCH_KEY in n.payload), key=lambda n: n.age_order)
    mirrors: Mapping[str, Note] = {str(note.payload[WATCH_KEY]): note for note in marked}
    changes, skips = [], []
    for statement in statements:
        mirror = mirrors.get(statement.watch)
        if mirror and mirror.text == statement.text and mirror.payload.get("pinned"):
            after[mirror.id] = replace(mirror, watched=True)
        elif skip := _obstacle(statement, mirror, rules):
            skips.append(skip)
        else:
            note, change = (
                _update(mirror, statement, rules) if mirror else _add(statement, scope, like, rules)
            )
            after[note.id] = replace(note, scope=scope, watched=bool(statement.watch))
            changes.append(change)
    in_use = {mirrors.get(statement.watch) for statement in statements}
    for note in [] if rules.focus else marked:
        abandoned = note not in in_use and note.payload.get("pinned")
        if abandoned and not rules.vetoes.alone(note.id, Kind.REWRITTEN):
            change = _rewritten(note, note.text, "Unpinned: its watch is gone.", {"pinned": None})
            after[note.id] = replace(
                note, payload=with_fields(note.payload, change.fields), annotation=None
            )
            changes.append(change)
    return list(after.values()), changes, skips


def _obstacle(statement: Statement, mirror: Note | None, rules: Rules) -> Skip | None:
    ids = (mirror.id,) if mirror else ()
    if veto := rules.vetoes.paused.get((statement.watch, statement.text)):
        reason = f"{statement.source} is paused until its value changes (veto {veto.id})"
        return Skip(ids, Cause.WATCH_PAUSED, reason, (statement.text,))
    hold = unwritable(mirror.id if mirror else NEW_NOTE, rules)
    if hold and not (mirror and mirror.text == statement.text):
        return Skip(ids, hold.cause, f"{statement.source}: {hold.reason}", (statement.text,))
    return None


def _add(statement: Statement, scope: Scope, like: Payload, rules: Rules) -> tuple[Note, Change]:
    note_id = rules.focus or str(uuid.uuid4())
    payload = new_payload(like, note_id, statement.text, (*statement.owner, *scope), rules.now)
    payload |= statement.metadata
    if statement.watch:
        payload |= {"pinned": True, WATCH_KEY: statement.watch}
    reason = f"From {statement.source}."
    change = Change(Kind.ADDED, note_id, None, reason, new_text=statement.text, fields=payload)
    return read_note(note_id, payload), change


def _update(mirror: Note, statement: Statement, rules: Rules) -> tuple[Note, Change]:
    fields: Payload = {"pinned": True, WATCH_KEY: statement.watch}
    if mirror.text != statement.text:
        # A new value is a new fact, and must count as one after the watch is gone.
        fields[spelling(mirror.payload, "created_at")] = timestamp(mirror.payload, rules.now)
    note = read_note(mirror.id, with_fields(mirror.payload, fields))
    change = _rewritten(mirror, statement.text, f"From {statement.source}.", fields)
    return replace(note, text=statement.text, annotation=None), change


def _rewritten(note: Note, text: str, reason: str, fields: Payload) -> Change:
    return Change(Kind.REWRITTEN, note.id, None, reason, note.whole, new_text=text, fields=fields)
