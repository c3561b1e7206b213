"""Keeping Mem0's entity links in step with the notes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from memclean.core.edits import Edit
from memclean.core.notes import lookup, spelling, text_of
from memclean.core.plans import Change, Kind
from memclean.core.records import Record, Table, digest

_LINKS = "linked_memory_ids"


def links(entity: Record | None) -> list[str]:
    found = lookup(entity.payload, _LINKS) if entity else None
    return found if isinstance(found, list) else []


def with_links(entity: Record, note_ids: Iterable[str]) -> Record | None:
    """Return the entity linked to these notes; like Mem0, drop one that is linked to none."""
    unique = list(dict.fromkeys(note_ids))
    payload = {**entity.payload, spelling(entity.payload, _LINKS): unique}
    return replace(entity, payload=payload) if unique else None


def entity_edit(before: Record | None, after: Record | None, notes: Iterable[str] = ()) -> Edit:
    record = before or after
    assert record
    reason = "Its links follow its notes."
    change = Change(
        Kind.UPDATED, record.id, None, reason, text_of(record.payload), depends=(*notes,)
    )
    return Edit(change, before, after, Table.ENTITIES)


def move_links(entities: Iterable[Record], survivors: Mapping[str, str | None]) -> Iterator[Edit]:
    """Point each link to a removed note at its survivor, or drop it."""
    for entity in entities:
        if removed := [note for note in links(entity) if note in survivors]:
            moved = (survivors.get(note, note) for note in links(entity))
            yield entity_edit(entity, with_links(entity, filter(None, moved)), removed)


def return_links(current: Record | None, edit: Edit, returning: Collection[str]) -> Record | None:
    """Take back one of `move_links`' edits for the returning notes, keeping links added since."""
    was, now = links(edit.before), links(current)
    gained = set(links(edit.after)) - set(was)
    still_away = [note for note in was if note not in now and note not in returning]
    kept = [note for note in was if note not in still_away]
    kept += [note for note in now if still_away or note not in gained]
    return with_links(current or edit.record, kept)


def changed(before: Mapping[str, Record], after: Mapping[str, Record | None]) -> list[Edit]:
    pairs = ((before.get(entity_id), entity) for entity_id, entity in after.items())
    return [entity_edit(old, new) for old, new in pairs if digest(old) != digest(new)]
