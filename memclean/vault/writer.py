"""The one module that writes to stores: snapshot, archive, journal, check, write."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from memclean.app.workspace import Workspace
from memclean.cleaning.planning.holds import Veto
from memclean.core.changes import split_off
from memclean.core.edits import Edit
from memclean.core.errors import MemcleanError
from memclean.core.plans import Cause, Skip
from memclean.core.records import Table, digest
from memclean.stores.base import Session, View
from memclean.vault import archive, snapshots
from memclean.vault.history import append_history
from memclean.vault.hooks import agent_stopped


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


def commit(workspace: Workspace, run: str, command: str, prepare: Callable[[View], Work]) -> Work:
    """Make the edits that `prepare` finds under the lock, and return those that landed."""
    store, state = workspace.store, workspace.state
    with store.read() as view:
        work = prepare(view)
    if not work.edits:
        return work
    with _closing_on_refusal(workspace, run), _session(workspace) as session:
        work = prepare(session)
        if not work.edits:
            return work
        snapshots.take(state.snapshots, run, command, store.identity, session, workspace.selection)
        archive.append(state.archive, run, work.edits)
        workspace.journal.begin(run, work.edits, work.vetoes)
        landed = _write(session, work.edits)
    _close(workspace, run, landed)
    made = {id(edit) for edit in landed}
    late = (e for e in work.edits if id(e) not in made and e.table is Table.NOTES)
    return Work(landed, work.skipped + [moved(e.id, e.change.text) for e in late], snapshot=run)


def finish_interrupted(workspace: Workspace) -> None:
    for run in workspace.journal.unfinished():
        edits = archive.edits_of(workspace.state.archive, run)
        with _session(workspace) as session:
            landed = _write(session, edits)
        _close(workspace, run, landed)
        workspace.warn(f"finished the interrupted run {run}")


def cancel_interrupted(workspace: Workspace) -> str | None:
    """Close an interrupted run with just what it had written, and return its id."""
    run = None
    for run in workspace.journal.unfinished():
        with workspace.store.read() as view:
            landed, _ = _survey(view, archive.edits_of(workspace.state.archive, run))
        _close(workspace, run, landed)
        workspace.warn(f"cancelled the rest of the interrupted run {run}")
    return run


@contextmanager
def _session(workspace: Workspace) -> Iterator[Session]:
    settings = workspace.settings
    with (
        agent_stopped(
            settings.before_apply, settings.after_apply, workspace.state.debt, workspace.warn
        ),
        workspace.store.edit(settings.lock_wait) as session,
    ):
        yield session


@contextmanager
def _closing_on_refusal(workspace: Workspace, run: str) -> Iterator[None]:
    """A write that the store refused outright must not be retried by every later run."""
    try:
        yield
    except MemcleanError:
        if run in workspace.journal.unfinished():
            with suppress(MemcleanError), workspace.store.read() as view:
                if not _survey(view, archive.edits_of(workspace.state.archive, run))[0]:
                    workspace.journal.end(run, [])
        raise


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


def _write(session: Session, edits: Sequence[Edit]) -> list[Edit]:
    """Check once more and write: returning notes first, then survivors, then deletions."""
    landed, waiting = _survey(session, edits)
    waiting.sort(key=lambda edit: edit.before is not None)
    for table in Table:
        put = [edit.after for edit in waiting if edit.table is table and edit.after]
        delete = [edit.id for edit in waiting if edit.table is table and not edit.after]
        if put or delete:
            session.write(table, put, delete)
    return landed + waiting


def _close(workspace: Workspace, run: str, landed: Sequence[Edit]) -> None:
    if history := workspace.location.history:
        try:
            append_history(history, run, landed)
        except MemcleanError as error:
            workspace.warn(f"Mem0's history was not updated: {error}")
    workspace.journal.end(run, landed)
