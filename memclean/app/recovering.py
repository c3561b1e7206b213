"""snapshot, undo, restore and vetoes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from memclean.app.finding import id_named
from memclean.app.recording import finished, shown, started
from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.notes import key_of, text_of
from memclean.core.plans import Cause, Change
from memclean.core.records import Table
from memclean.core.report import Report
from memclean.core.vetoes import Veto
from memclean.stores.base import View
from memclean.vault import snapshots
from memclean.vault.journal import Journal, Row, Status
from memclean.vault.past import Past
from memclean.vault.restoring import Restoration, only_as_shown
from memclean.vault.snapshots import Snapshot
from memclean.vault.undoing import prepare_undo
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
        raise UsageError("give `run` or `note`, not both")
    with started(workspace, "undo", dry_run=dry_run, recover=False) as report:
        note = note and id_named(workspace, note)
        writer, runs = workspace.writer, workspace.journal.runs()
        interrupted = next((each for each in runs if each.status is Status.PENDING), None)
        # An interrupted undo is finished. Any other run is cancelled, and is the one to undo.
        finish = bool(interrupted and interrupted.command == "undo" and interrupted.id != run)
        past, resumed = writer.rehearse(finish=finish)
        asked = str(key_of([run, note, workspace.settings.user, *workspace.settings.where]))
        named = run or (interrupted.id if interrupted and not finish else None)
        target = _cut_short(past.journal, asked) or _target(workspace, past, named, note)
        report = replace(report, notes_before=workspace.count_notes())
        if not dry_run:
            workspace.journal.summarise(report.run, {"asked": asked, "undoes": target})
            resumed = writer.finish_interrupted() if finish else []
            writer.cancel_interrupted()
            past = writer.past
        rows = [r for r in past.live("run", [target]) if note in (None, r.id)]
        prepare = partial(_undo_whole, past=past, rows=workspace.selected(rows))
        if dry_run:
            with workspace.store.read() as view:
                work = prepare(view)
        else:
            work = writer.commit(report.run, "undo", prepare)
        return finished(workspace, _with_work(report, replace(work, edits=resumed + work.edits)))


def _cut_short(journal: Journal, asked: str) -> str | None:
    """If the same undo was asked for last and never reported, return the run that it was for."""
    for run in reversed(journal.runs()):
        if run.summary.get("dry_run"):
            continue
        if "notes_after" in run.summary or (run.command != "undo" and journal.steps(run.id)):
            break
        if "undoes" in run.summary:
            return str(run.summary["undoes"]) if run.summary["asked"] == asked else None
    return None


def _target(workspace: Workspace, past: Past, run: str | None, note: str | None) -> str:
    """Return the run to take back, in whole or for the one note."""
    journal = past.journal
    if note:
        # Asking twice must not remove the note that the first undo brought back.
        going_back = {each.id for each in journal.runs() if each.command in ("undo", "restore")}
        live = past.live("id", [note])
        if rows := [row for row in live if row.run not in going_back or not row.after]:
            return rows[-1].run
        raise MemcleanError(f"no run has a change to note {note!r} that could be undone")
    if run is None:
        undos = {each.id for each in journal.runs() if each.command == "undo"}
        live = workspace.selected(row for row in journal.all_rows() if row.status is Status.DONE)
        run = max({row.run for row in live} - undos, default=None)
    if run is None:
        raise MemcleanError(f"there is no run to undo in {workspace.state.path}")
    if run not in {known.id for known in journal.runs()}:
        raise MemcleanError(f"there is no run {run!r}; `memclean status` lists the latest")
    return run


def _undo_whole(view: View, past: Past, rows: Sequence[Row]) -> Work:
    """A survivor must not get its old text back while a note that it absorbed stays away."""
    work = prepare_undo(view, past, rows)
    if lost := [skip.reason for skip in work.skipped if skip.cause is Cause.DAMAGED]:
        raise MemcleanError(lost[0])
    return work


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
        past = workspace.writer.rehearse(finish=False)[0] if dry_run else workspace.writer.past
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
        named = {note for veto in left for note in (*veto.notes, *veto.others)}
        texts = {row.id: row.detail["text"] for row in journal.rows("id", named)}
    with workspace.store.read() as view:
        texts |= {note: text_of(r.payload) for note, r in view.fetch(Table.NOTES, named).items()}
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
