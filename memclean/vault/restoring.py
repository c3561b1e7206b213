"""Working out what going back to a snapshot comes to."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memclean.core.edits import Edit
from memclean.core.notes import Payload
from memclean.core.paging import pages
from memclean.core.plans import Cause
from memclean.core.records import Record, Table, digest
from memclean.core.selection import Selection
from memclean.stores.base import View
from memclean.vault import snapshots
from memclean.vault.journal import Row, Status
from memclean.vault.links import entity_edit, links, with_links
from memclean.vault.past import Past
from memclean.vault.undoing import prepare_undo, reversal
from memclean.vault.vetoing import vetoes_for
from memclean.vault.writer import Work, moved

_PAGE = 2000

Difference = tuple[Record | None, Record | None]  # now, and in the snapshot


class Restoration:
    """`foreign` gathers the notes whose difference was not memclean's doing."""

    def __init__(self, folder: Path, past: Past, selection: Selection, *, exact: bool) -> None:
        self._folder = folder
        self.snapshot = snapshots.verify(folder)
        self._past = past
        self._selection = selection
        self._exact = exact
        self.foreign: set[str] = set()

    def _selected(self, payload: Payload) -> bool:
        return payload in self._selection and payload in self.snapshot.selection

    def prepare(self, view: View) -> Work:
        held: set[str] = set()
        differences = list(self._differences(view, Table.NOTES, held))
        later_rows = defaultdict(list)
        for row in self._past.journal.rows("id", [_id(each) for each in differences]):
            if row.run >= self.snapshot.id and row.status is not Status.SKIPPED:
                later_rows[row.id].append(row)
        work = Work([self._edit(each, later_rows[_id(each)]) for each in differences])
        live = [row for rows in later_rows.values() for row in rows if row.status is Status.DONE]
        work.vetoes = vetoes_for(self._past, live)
        if not self._exact:
            # A note that goes back to its old text no longer holds what it absorbed since.
            reworded = {e.id for e in work.edits if e.rewords}
            rows = self._past.resting_on(dict.fromkeys(reworded, self.snapshot.id), reworded)
            orphans = prepare_undo(view, self._past, [row for row in rows if row.id not in held])
            work.edits += [e for e in orphans.edits if e.table is Table.NOTES and e.id not in held]
            work.vetoes += orphans.vetoes
            work.skipped += [skip for skip in orphans.skipped if skip.cause is Cause.DAMAGED]
        work.edits += self._entities(view, held)
        return work

    def _differences(self, view: View, table: Table, held: set[str]) -> Iterator[Difference]:
        """Yield what differs, and fill `held` with the ids in the snapshot."""
        saved = (r for t, r in snapshots.records(self._folder) if t is table)
        for page in pages((record for record in saved if self._selected(record.payload)), _PAGE):
            held.update(record.id for record in page)
            current = view.fetch(table, [record.id for record in page])
            for record in page:
                if record.id not in current or not record.matches(current[record.id]):
                    yield current.get(record.id), record
        for record in view.scan(table) if self._exact else ():
            if record.id not in held and self._selected(record.payload):
                yield record, None

    def _edit(self, difference: Difference, rows: Sequence[Row]) -> Edit:
        current, saved = difference
        state = digest(saved)
        for row in rows:
            state = row.after if row.before == state else "diverged"
        event = "removed" if not current else "added" if not saved else "edited"
        if rows and state == digest(current):
            reason = f"It was {event} by run {rows[-1].run}."
        else:
            reason = f"Not memclean's doing: {event} since."
            self.foreign.add(_id(difference))
        return reversal(current, saved, reason, (r.run for r in rows if r.status is Status.DONE))

    def _entities(self, view: View, notes_held: Collection[str]) -> Iterator[Edit]:
        if not view.has(Table.ENTITIES):
            return
        for current, saved in self._differences(view, Table.ENTITIES, set()):
            newer = [note for note in links(current) if note not in notes_held]
            if saved and newer and not self._exact:
                saved = with_links(saved, [*links(saved), *newer])
            if not (current and saved and saved.matches(current)):
                yield entity_edit(current, saved)


def only_as_shown(work: Work, shown: Work) -> Work:
    """Keep the edits whose note is still as it was when the user agreed to them."""
    agreed = {edit.id: digest(edit.before) for edit in shown.edits}
    kept: list[Edit] = []
    late: list[Edit] = []
    for edit in work.edits:
        unchanged = edit.table is Table.ENTITIES or agreed.get(edit.id) == digest(edit.before)
        (kept if unchanged else late).append(edit)
    skipped = work.skipped + [moved(edit.id, edit.change.text) for edit in late]
    return replace(work, edits=kept, skipped=skipped)


def _id(difference: Difference) -> str:
    record = difference[0] or difference[1]
    assert record
    return record.id
