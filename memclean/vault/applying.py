"""From a plan's changes to edits of the records as they are now."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Protocol

from memclean.core.annotations import MARKER_KEY
from memclean.core.changes import split_off
from memclean.core.edits import Edit
from memclean.core.notes import HOLDS_A_PLACEHOLDER, NEW_NOTE, text_of
from memclean.core.payloads import inherit, with_annotation, with_fields, with_text
from memclean.core.plans import Cause, Change, Kind, Skip
from memclean.core.records import Record, Table, digest
from memclean.core.secrets import PLACEHOLDER
from memclean.stores.base import View
from memclean.vault.links import move_links
from memclean.vault.writer import Work, moved


class TextEmbedder(Protocol):
    """What new text needs of the store's own embedder."""

    def obstacles(self, records: Sequence[Record]) -> dict[str, str]: ...

    def embedded(self, record: Record, like: Sequence[Record]) -> Record: ...


def prepare_changes(
    view: View,
    changes: Sequence[Change],
    expects: Mapping[str, str],
    embedder: TextEmbedder,
    now: datetime,
) -> Work:
    involved = {note for change in changes for note in change.involved}
    current = view.fetch(Table.NOTES, involved)
    stale = {note for note in involved if digest(current.get(note)) != expects.get(note)}
    changes, dropped = split_off(changes, stale)
    work = Work(skipped=[moved(change.id, change.text or change.new_text) for change in dropped])

    hiding = [c.id for c in changes if _writes_a_placeholder(c, current.get(c.id))]
    changes, dropped = split_off(changes, hiding)
    work.skipped += [Skip((c.id,), Cause.SECRET, HOLDS_A_PLACEHOLDER, (c.text,)) for c in dropped]

    worded = [c for c in changes if not c.removes and _rewords(c, current.get(c.id))]
    models = view.fetch(Table.NOTES, {n for c in worded if c.kind is Kind.ADDED for n in c.related})
    samples = [*(current[c.id] for c in worded if c.id in current), *models.values()]
    obstacles = embedder.obstacles(samples) if worded else {}
    refused = {c.id: obstacles.get(c.id if c.id in current else NEW_NOTE) for c in worded}
    changes, dropped = split_off(changes, [note for note, reason in refused.items() if reason])
    for change in dropped:
        reason = next(filter(None, map(refused.get, change.involved)), "it rests on unwritten text")
        work.skipped.append(Skip((change.id,), Cause.NO_EMBEDDER, reason, (change.text,)))

    after = {
        c.id: _written(c, current.get(c.id), samples, embedder, now)
        for c in changes
        if not c.removes
    }
    for change in changes:
        if change.kind is Kind.DUPLICATE and change.by:
            survivor = after.get(change.by) or current[change.by]
            payload = inherit(survivor.payload, current[change.id].payload)
            if payload is not survivor.payload:
                after[change.by] = replace(survivor, payload=payload)
    for change in changes:
        guards = {note: expects[note] for note in change.involved[1:]}
        work.edits.append(
            Edit(change, current.get(change.id), after.pop(change.id, None), guards=guards)
        )
    for heir in after.values():
        reason = "Inherited metadata from its duplicates."
        change = Change(Kind.UPDATED, heir.id, None, reason, text_of(heir.payload))
        work.edits.append(Edit(change, current[heir.id], heir))
    if survivors := {change.id: change.by for change in changes if change.removes}:
        work.edits += move_links(view.scan(Table.ENTITIES), survivors)
    return work


def _written(
    change: Change,
    current: Record | None,
    samples: Sequence[Record],
    embedder: TextEmbedder,
    now: datetime,
) -> Record:
    if current is None:
        return embedder.embedded(Record(change.id, change.fields), like=samples)
    own, annotation = change.new_parts
    payload = with_fields(with_annotation(change.id, current.payload, None), change.fields)
    record = current.with_payload(with_fields(payload, {MARKER_KEY: None}))
    if _rewords(change, current):
        reworded = replace(record, payload=with_text(record.payload, own, now))
        record = embedder.embedded(reworded, like=[current])
    return replace(record, payload=with_annotation(change.id, record.payload, annotation))


def _writes_a_placeholder(change: Change, current: Record | None) -> bool:
    held = text_of(current.payload) if current else ""
    return any(found not in held for found in PLACEHOLDER.findall(change.new_text))


def _rewords(change: Change, current: Record | None) -> bool:
    """An annotation leaves a note's own text, and so its vectors, as they are."""
    return current is None or change.new_parts[0] != current.own_text
