"""snapshot, undo, restore and forget."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from memclean.app.recording import count_notes, finished, shown, started
from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.report import Report
from memclean.vault import snapshots
from memclean.vault.folder import StateFolder
from memclean.vault.forgetting import Erasure, erase, notes_kept
from memclean.vault.journal import Journal, Row
from memclean.vault.restoring import Restoration, only_as_shown
from memclean.vault.snapshots import Snapshot
from memclean.vault.undoing import Past, prepare_undo
from memclean.vault.writer import Work, cancel_interrupted, commit


def take_snapshot(workspace: Workspace) -> Snapshot:
    store, root = workspace.store, workspace.state.snapshots
    with workspace.exclusive(), store.read() as view:
        run = workspace.journal.new_run("snapshot")
        return snapshots.take(root, run, "snapshot", store.identity, view, workspace.selection)


def undo(
    workspace: Workspace, run: str | None = None, note: str | None = None, *, dry_run: bool = False
) -> Report:
    """Take back a run, the latest by default, or one note's last change."""
    if run and note:
        raise UsageError("give --run or --note, not both")
    with started(workspace, "undo", dry_run=dry_run, recover=False) as report:
        if not dry_run:
            interrupted = cancel_interrupted(workspace)
            run = run or interrupted
        past = Past(workspace.journal, workspace.state.archive)
        prepare = partial(prepare_undo, past=past, rows=_rows_to_undo(workspace, past, run, note))
        report = replace(report, notes_before=count_notes(workspace))
        if dry_run:
            with workspace.store.read() as view:
                return finished(workspace, _with_work(report, prepare(view)))
        return finished(
            workspace, _with_work(report, commit(workspace, report.run, "undo", prepare))
        )


def _rows_to_undo(workspace: Workspace, past: Past, run: str | None, note: str | None) -> list[Row]:
    journal, user = workspace.journal, workspace.settings.user
    if note:
        # Asking twice must not remove the note that the first undo brought back.
        going_back = {each.id for each in journal.runs() if each.command in ("undo", "restore")}
        live = past.live("id", [note])
        rows = [row for row in live if row.run not in going_back or not row.after][-1:]
        if not rows:
            raise MemcleanError(f"no run has a change to note {note!r} that could be undone")
    else:
        run = run or journal.last_undoable(user)
        if run is None:
            raise MemcleanError(f"there is no run to undo in {workspace.state.path}")
        if run not in {known.id for known in journal.runs()}:
            raise MemcleanError(f"there is no run {run!r}; `memclean status` lists the latest")
        rows = past.live("run", [run])
    return [row for row in rows if user in (None, row.user)]


def restore(
    workspace: Workspace,
    snapshot: str,
    *,
    exact: bool = False,
    dry_run: bool = False,
    confirm: Callable[[Report], None] = lambda preview: None,
) -> Report:
    """Put back what a snapshot holds. `confirm` sees a preview first, and raises to refuse."""
    with started(workspace, "restore", dry_run=dry_run, recover=False) as report:
        folder = snapshots.find(workspace.state.snapshots, snapshot)
        past = Past(workspace.journal, workspace.state.archive)
        restoration = Restoration(folder, past, workspace.selection, exact=exact)
        if _kind(restoration.snapshot.identity) != _kind(workspace.store.identity):
            raise MemcleanError(
                f"the snapshot is of another kind of store: {restoration.snapshot.identity}"
            )
        if not dry_run:
            cancel_interrupted(workspace)
        with workspace.store.read() as view:
            preview = restoration.prepare(view)
        report = replace(report, notes_before=count_notes(workspace))
        if dry_run or not preview.edits:
            return finished(workspace, _with_work(report, preview))
        confirm(replace(_with_work(report, preview), dry_run=True))
        work = commit(
            workspace,
            report.run,
            "restore",
            lambda view: only_as_shown(restoration.prepare(view), preview),
        )
        return finished(workspace, _with_work(report, work))


def _kind(identity: str) -> str:
    """A file's records have no vectors, and a collection's no id of their own in the payload."""
    return "file" if identity.lower().endswith((".json", ".jsonl", ".ndjson")) else "collection"


def _with_work(report: Report, work: Work) -> Report:
    return replace(report, changes=shown(work), skipped=tuple(work.skipped), snapshot=work.snapshot)


def forget(
    workspace: Workspace, note: str | None, confirm: Callable[[str], None]
) -> dict[str, int]:
    """Erase the selected user, or one note, from the state folder and from its shards'."""
    erasure = Erasure(None if note else workspace.settings.user, note)
    shards = [
        StateFolder(path, workspace.store.identity)
        for path in workspace.state.path.glob("shards/*")
    ]
    with workspace.exclusive(), ExitStack() as stack:
        for shard in shards:
            stack.enter_context(shard.lock())
            stack.callback(shard.close)
        states = [workspace.state, *shards]
        if any(Journal(state.database).unfinished() for state in states):
            raise MemcleanError("a run was interrupted; finish it with `clean` or `undo` first")
        with workspace.store.read() as view:
            erasure.see(view.payloads())
        still_stored = len(erasure.ids)
        for state in states:
            erasure.see(notes_kept(state))
        whose = f"note {note}" if note else f"user {erasure.user}"
        confirm(f"Erase {whose} ({len(erasure.ids)} notes) from {workspace.state.path} for good?")
        for state in states:
            erase(state, erasure)
    return {"erased": len(erasure.ids), "still_in_store": still_stored}
