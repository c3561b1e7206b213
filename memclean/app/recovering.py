"""snapshot, undo, restore and vetoes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

from memclean.app.recording import finished, shown, started
from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.notes import text_of
from memclean.core.plans import Change
from memclean.core.records import Table
from memclean.core.report import Report
from memclean.core.vetoes import Veto
from memclean.vault import snapshots
from memclean.vault.journal import Row
from memclean.vault.restoring import Restoration, only_as_shown
from memclean.vault.snapshots import Snapshot
from memclean.vault.undoing import Past, prepare_undo
from memclean.vault.writer import Work

# Sees a preview, and the differences that were not memclean's doing; raises to refuse.
ConfirmRestore = Callable[[Report, list[Change]], None]


def take_snapshot(workspace: Workspace) -> Snapshot:
    store, root = workspace.store, workspace.state.snapshots
    with workspace.exclusive(), store.read() as view:
        workspace.census(view)
        run = workspace.journal.new_run("snapshot")
        return snapshots.take(root, run, "snapshot", store, view, workspace.selection)


def undo(
    workspace: Workspace, run: str | None = None, note: str | None = None, *, dry_run: bool = False
) -> Report:
    """Take back a run, the latest by default, or one note's last change."""
    if run and note:
        raise UsageError("give --run or --note, not both")
    with started(workspace, "undo", dry_run=dry_run, recover=False) as report:
        if not dry_run:
            interrupted = workspace.writer.cancel_interrupted()
            run = run or interrupted
        past = Past(workspace.journal, workspace.state.archive)
        prepare = partial(prepare_undo, past=past, rows=_rows_to_undo(workspace, past, run, note))
        report = replace(report, notes_before=workspace.count_notes())
        if dry_run:
            with workspace.store.read() as view:
                return finished(workspace, _with_work(report, prepare(view)))
        return finished(
            workspace, _with_work(report, workspace.writer.commit(report.run, "undo", prepare))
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
    confirm: ConfirmRestore | None = None,
) -> Report:
    """Put back what a snapshot holds."""
    with started(workspace, "restore", dry_run=dry_run, recover=False) as report:
        folder = snapshots.find(workspace.state.snapshots, snapshot)
        past = Past(workspace.journal, workspace.state.archive)
        restoration = Restoration(folder, past, workspace.selection, exact=exact)
        if restoration.snapshot.keeps_vectors != workspace.store.keeps_vectors:
            raise MemcleanError(
                f"the snapshot is of another kind of store: {restoration.snapshot.identity}"
            )
        if not dry_run:
            workspace.writer.cancel_interrupted()
        with workspace.store.read() as view:
            preview = restoration.prepare(view)
        report = replace(report, notes_before=workspace.count_notes())
        if dry_run or not preview.edits:
            return finished(workspace, _with_work(report, preview))
        if confirm:
            shown_first = replace(_with_work(report, preview), dry_run=True)
            confirm(shown_first, [c for c in shown_first.changes if c.id in restoration.foreign])
        work = workspace.writer.commit(
            report.run,
            "restore",
            lambda view: only_as_shown(restoration.prepare(view), preview),
        )
        return finished(workspace, _with_work(report, work))


def _with_work(report: Report, work: Work) -> Report:
    return replace(report, changes=shown(work), skipped=tuple(work.skipped), snapshot=work.snapshot)


@dataclass(frozen=True)
class VetoList:
    """The vetoes that stand, the ids of those just cleared, and the notes' texts by id."""

    vetoes: list[Veto]
    cleared: list[int]
    texts: dict[str, str]


def vetoes(workspace: Workspace, clear: Collection[str]) -> VetoList:
    with workspace.exclusive():
        journal, user = workspace.journal, workspace.settings.user
        known = {str(veto.id): veto for veto in journal.vetoes() if user in (None, veto.user)}
        cleared = list(known if "all" in clear else clear)
        if unknown := set(cleared) - set(known):
            raise MemcleanError(f"there is no veto {min(unknown)!r}")
        journal.clear_vetoes(map(int, cleared))
    left = [veto for name, veto in known.items() if name not in cleared]
    with workspace.store.read() as view:
        stored = view.fetch(Table.NOTES, {note for veto in left for note in veto.notes})
    texts = {note: text_of(record.payload) for note, record in stored.items()}
    return VetoList(left, list(map(int, cleared)), texts)


def survey_snapshots(workspace: Workspace, *, verify: bool) -> dict[str, Snapshot | MemcleanError]:
    """Return each snapshot by id, or what is wrong with it."""
    found: dict[str, Snapshot | MemcleanError] = {}
    for folder in snapshots.folders(workspace.state.snapshots):
        try:
            found[folder.name] = (snapshots.verify if verify else snapshots.describe)(folder)
        except MemcleanError as error:
            found[folder.name] = error
    return found
