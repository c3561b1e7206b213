"""The one module that writes to stores: snapshot, archive, journal, check, write."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from memclean.core.changes import split_off
from memclean.core.edits import Edit
from memclean.core.errors import MemcleanError
from memclean.core.plans import Cause, Skip
from memclean.core.records import Table, digest
from memclean.core.selection import Selection
from memclean.core.vetoes import Veto
from memclean.stores.base import Session, Store, View
from memclean.vault import archive, snapshots
from memclean.vault.folder import StateFolder
from memclean.vault.history import append_history
from memclean.vault.hooks import Hooks
from memclean.vault.journal import Journal, Step
from memclean.vault.past import Past


@dataclass
class Work:
    """Edits to make, or made; what could not be; and the vetoes that go with them."""

    edits: list[Edit] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    vetoes: list[Veto] = field(default_factory=list)
    snapshot: str | None = None


def moved(note_id: str, text: str) -> Skip:
    reason = "the note, or one that its change rests on, was edited or removed meanwhile"
    return Skip((note_id,), Cause.MOVED, reason, (text,))


@dataclass(frozen=True)
class Writer:
    """`history` is Mem0's history.db, where the store's config names one."""

    store: Store
    state: StateFolder
    selection: Selection
    hooks: Hooks
    lock_wait: float
    history: Path | None
    warn: Callable[[str], None]

    @property
    def _journal(self) -> Journal:
        return Journal(self.state.database)

    def commit(self, run: str, command: str, prepare: Callable[[View], Work]) -> Work:
        """Make the edits that `prepare` finds under the lock, and return those that landed."""
        store, state = self.store, self.state
        with store.read() as view:
            work = prepare(view)
        if not work.edits:
            return work
        with self._closing_on_refusal(run), self._session() as session:
            work = prepare(session)
            if not work.edits:
                return work
            snapshots.take(state.snapshots, run, command, store, session, self.selection)
            archive.append(state.archive, run, work.edits)
            self._journal.begin(run, work.edits, work.vetoes)
            earlier, waiting = _survey(session, work.edits)
            _write(session, waiting)
        self._close(run, landed := earlier + waiting)
        made = {id(edit) for edit in landed}
        late = (e for e in work.edits if id(e) not in made and e.table is Table.NOTES)
        return Work(landed, work.skipped + [moved(e.id, e.change.text) for e in late], snapshot=run)

    @property
    def past(self) -> Past:
        return Past(self._journal, self.state.archive, self.warn)

    def finish_interrupted(self) -> list[Edit]:
        """Make the edits that an interrupted run had left, and return them."""
        made = []
        for run in self._journal.unfinished():
            if (edits := self.past.whole_run(run)) is None:
                self._cancel(run, ", whose records in the archive are missing or altered")
                continue
            with self._session() as session:
                earlier, waiting = _survey(session, edits)
                _write(session, waiting)
            self._close(run, earlier + waiting)
            self.warn(f"finished the interrupted run {run}")
            made += waiting
        return made

    def cancel_interrupted(self) -> None:
        """Close an interrupted run with just what it had written."""
        for run in self._journal.unfinished():
            self._cancel(run)

    def rehearse(self, *, finish: bool) -> tuple[Past, list[Edit]]:
        """Return the past as finishing or cancelling would leave it, and the edits to be made."""
        if not (runs := self._journal.unfinished()):
            return self.past, []
        journal, made = self._journal.copy(), []
        for run in runs:
            edits = self.past.whole_run(run) if finish else None
            with self.store.read() as view:
                waiting = _survey(view, edits)[1] if edits else []
            journal.end(run, [*self._landed(run), *waiting])
            made += waiting
        return Past(journal, self.state.archive, self.warn), made

    def _cancel(self, run: str, why: str = "") -> None:
        self._close(run, self._landed(run))
        self.warn(f"cancelled the rest of the interrupted run {run}{why}")

    def _landed(self, run: str) -> list[Edit | Step]:
        """Go by the journal, which is enough if the archive is lost."""
        steps, archived = self._journal.steps(run), self.past.archived(run)
        with self.store.read() as view:
            current = {t: view.fetch(t, {s.id for s in steps if s.table is t}) for t in Table}
        return [
            archived.get((step.table, step.id), step)
            for step in steps
            if step.before != digest(current[step.table].get(step.id)) == step.after
        ]

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with self.hooks.agent_stopped(), self.store.edit(self.lock_wait) as session:
            yield session

    @contextmanager
    def _closing_on_refusal(self, run: str) -> Iterator[None]:
        """A write that the store refused outright must not be retried by every later run."""
        try:
            yield
        except MemcleanError:
            if run in self._journal.unfinished():
                with suppress(MemcleanError):
                    if not self._landed(run):
                        self._journal.end(run, [])
            raise

    def _close(self, run: str, landed: Sequence[Edit | Step]) -> None:
        if self.history:
            try:
                append_history(self.history, run, (e for e in landed if isinstance(e, Edit)))
            except MemcleanError as error:
                self.warn(f"Mem0's history was not updated: {error}")
        self._journal.end(run, landed)


def _survey(view: View, edits: Sequence[Edit]) -> tuple[list[Edit], list[Edit]]:
    """Return the edits that have landed, and those that may still be made."""
    guards = {note: expected for edit in edits for note, expected in edit.guards.items()}
    current = {
        table: view.fetch(table, {e.id for e in edits if e.table is table} | set(guarded))
        for table, guarded in ((Table.NOTES, guards), (Table.ENTITIES, {}))
    }
    landed, waiting, barred = [], [], set()
    for edit in edits:
        found = digest(current[edit.table].get(edit.id))
        guards.pop(edit.id, None)
        if found == digest(edit.before):
            waiting.append(edit)
        elif found == digest(edit.after):
            landed.append(edit)
        else:
            barred.add(edit.id)
    barred |= {
        n for n, expected in guards.items() if digest(current[Table.NOTES].get(n)) != expected
    }
    allowed = {id(change) for change in split_off([e.change for e in waiting], barred)[0]}
    return landed, [edit for edit in waiting if id(edit.change) in allowed]


def _write(session: Session, waiting: list[Edit]) -> None:
    """Write returning notes first, then survivors, then deletions."""
    waiting.sort(key=lambda edit: edit.before is not None)
    for table in Table:
        put = [edit.after for edit in waiting if edit.table is table and edit.after]
        delete = [edit.id for edit in waiting if edit.table is table and not edit.after]
        if put or delete:
            session.write(table, put, delete)
