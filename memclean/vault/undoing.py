"""Working out what taking back a run, or one note's change, comes to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from memclean.core.edits import Edit
from memclean.core.errors import MemcleanError
from memclean.core.notes import WATCH_KEY, text_of
from memclean.core.plans import Cause, Change, Kind, Skip
from memclean.core.records import Record, Table, digest
from memclean.core.selection import user_of
from memclean.core.vetoes import Veto
from memclean.stores.base import View
from memclean.vault import archive
from memclean.vault.journal import Journal, Row, Status
from memclean.vault.links import changed, links, return_links
from memclean.vault.writer import Work


class Past:
    """The journal and the archive, read together."""

    def __init__(self, journal: Journal, archive_file: Path) -> None:
        self.journal = journal
        self._edits = cache(
            lambda run: {(e.table, e.id): e for e in archive.edits_of(archive_file, run)}
        )

    def live(self, column: Literal["run", "id", "by"], values: Collection[str]) -> list[Row]:
        return [row for row in self.journal.rows(column, values) if row.status is Status.DONE]

    def edit(self, row: Row) -> Edit:
        if found := self._edits(row.run).get((Table.NOTES, row.id)):
            return found
        raise MemcleanError(f"the archive lacks note {row.id} of run {row.run}; use restore")

    def entity_edits(self, run: str) -> list[Edit]:
        return [edit for edit in self._edits(run).values() if edit.table is Table.ENTITIES]

    def resting_on(self, since: Mapping[str, str], reworded: Collection[str]) -> list[Row]:
        """Return what each note has taken the place of, from the run given for it onwards."""
        return [
            row
            for row in self.live("by", since)
            if row.run >= since[row.by or ""] and (row.by in reworded or row.kind is Kind.DUPLICATE)
        ]


def reversal(
    current: Record | None, target: Record | None, reason: str, reverts: Iterable[str] = ()
) -> Edit:
    kind = Kind.REMOVED if not target else Kind.RESTORED if not current else Kind.REWRITTEN
    record = current or target
    assert record
    old, new = (text_of(each.payload) if each else "" for each in (current, target))
    change = Change(kind, record.id, None, reason, old, new_text=new)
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
            if reason := _obstacle(view, past, row, current.get(row.id)):
                text = row.detail["text"] or row.detail["new_text"]
                work.skipped.append(Skip((row.id,), Cause.MOVED, reason, (text,)))
                continue
            reason = f"Undoes run {row.run} ({row.kind})."
            edit = reversal(current.get(row.id), past.edit(row).before, reason, [row.run])
            work.edits.append(edit)
            reverted.append(row)
            if edit.before:
                since[row.id] = row.run
                reworded |= {row.id} if edit.rewords else set()
        rows = past.resting_on(since, reworded)
    work.edits.reverse()
    work.edits += _relinked(view, past, reverted)
    work.vetoes = vetoes_for(past.edit(row) for row in reverted)
    return work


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


def vetoes_for(reversed_edits: Iterable[Edit]) -> list[Veto]:
    """One veto per survivor, so that its returning copies do not absorb each other instead."""
    vetoes = []
    clusters: dict[str, list[Edit]] = defaultdict(list)
    for edit in reversed_edits:
        change, user = edit.change, user_of(edit.record.payload)
        written = edit.after.payload if edit.after else {}
        if change.kind in (Kind.RESTORED, Kind.REMOVED, Kind.UPDATED, Kind.RETIRED) or edit.reverts:
            continue
        if change.kind is Kind.ANNOTATED:
            sources = sorted({*change.involved[1:], *change.related})
            vetoes += [] if change.withdraws else [Veto((edit.id,), tuple(sources), user=user)]
            continue
        if WATCH_KEY in written and written.get("pinned"):
            watch = str(written[WATCH_KEY])
            vetoes.append(Veto((edit.id,), watch=watch, text=change.new_text, user=user))
        elif change.kind in (Kind.EXPIRED, Kind.JUNK) or len(change.involved) == 1:
            vetoes.append(Veto((edit.id,), kind=change.kind, user=user))
        if len(change.involved) > 1:
            clusters[change.by or change.depends[-1]].append(edit)
    for edits in clusters.values():
        notes = {note for edit in edits for note in edit.change.involved}
        others = {note for edit in edits for note in edit.change.related} - notes
        user = user_of(edits[0].record.payload)
        vetoes.append(Veto(tuple(sorted(notes)), tuple(sorted(others)), user=user))
    return vetoes
