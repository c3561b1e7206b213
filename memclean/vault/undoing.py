"""Working out what taking back a run, or one note's change, comes to."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from memclean.core.annotations import MARKER_KEY, marker
from memclean.core.edits import Edit
from memclean.core.notes import text_of, text_parts
from memclean.core.plans import Cause, Change, Hold, Kind, Skip
from memclean.core.records import Record, Table, digest
from memclean.stores.base import View
from memclean.vault.journal import Row
from memclean.vault.links import changed, links, return_links
from memclean.vault.past import Past
from memclean.vault.vetoing import vetoes_for
from memclean.vault.writer import Work


def reversal(
    current: Record | None, target: Record | None, reason: str, reverts: Iterable[str] = ()
) -> Edit:
    kind = Kind.REMOVED if not target else Kind.RESTORED if not current else Kind.REWRITTEN
    record = current or target
    assert record
    old, new = (text_of(each.payload) if each else "" for each in (current, target))
    change = Change(kind, record.id, None, reason, old, new_text=new)
    if current and target and old != new and current.own_text == target.own_text:
        own, words = text_parts(target.id, target.payload)
        fields = {MARKER_KEY: marker(target.id, own, words)}
        change = replace(
            change, kind=Kind.ANNOTATED, by=words.source if words else None, fields=fields
        )
    return Edit(change, current, target, reverts=tuple(reverts))


def prepare_undo(view: View, past: Past, rows: Sequence[Row]) -> Work:
    """Revert the rows whose record is as they left it, and whatever rested on those."""
    work = Work()
    reverted: list[Row] = []
    seen: set[str] = set()
    while rows := [row for row in reversed(rows) if row.id not in seen]:
        current = view.fetch(Table.NOTES, {row.id for row in rows})
        since, reworded = {}, set()
        for row in rows:
            if row.id in seen:
                continue
            seen.add(row.id)
            moved, archived = _obstacle(view, past, row, current.get(row.id)), past.edit(row)
            if moved or not archived:
                text = row.detail["text"] or row.detail["new_text"]
                hold = Hold(Cause.MOVED, moved) if moved else _lost(row)
                work.skipped.append(Skip((row.id,), *hold, (text,)))
                continue
            reason = f"Undoes run {row.run} ({row.kind})."
            edit = reversal(current.get(row.id), archived.before, reason, [row.run])
            work.edits.append(edit)
            reverted.append(row)
            if edit.before:
                since[row.id] = row.run
                reworded |= {row.id} if edit.rewords else set()
        rows = past.resting_on(since, reworded)
    work.edits.reverse()
    work.edits += _relinked(view, past, reverted)
    work.vetoes = vetoes_for(past, reverted)
    return work


def _lost(row: Row) -> Hold:
    return Hold(
        Cause.DAMAGED,
        f"the archive's record of {row.id} is missing or altered; "
        f"`memclean restore --snapshot {row.run}` does not need it",
    )


def _obstacle(view: View, past: Past, row: Row, current: Record | None) -> str:
    if digest(current) != row.after:
        return f"it is no longer as run {row.run} left it"
    if row.kind is Kind.RESTORED:
        # To take back a return is to remove the note again, for which its survivor must be there.
        removals = [r for r in past.journal.rows("id", [row.id]) if r.run < row.run and r.by]
        survivor = removals[-1].by if removals else None
        if survivor and not view.fetch(Table.NOTES, [survivor]):
            return f"{survivor}, which had taken its place, is gone"
    return ""


def _relinked(view: View, past: Past, reverted: Sequence[Row]) -> list[Edit]:
    returning = {row.id for row in reverted if not row.after}
    edits = [
        edit
        for run in sorted({row.run for row in reverted}, reverse=True)
        for edit in past.entity_edits(run)
        if view.has(Table.ENTITIES) and returning.intersection(links(edit.before))
    ]
    before = view.fetch(Table.ENTITIES, {edit.id for edit in edits})
    after: dict[str, Record | None] = dict(before)
    for edit in edits:
        after[edit.id] = return_links(after.get(edit.id), edit, returning)
    return changed(before, after)
