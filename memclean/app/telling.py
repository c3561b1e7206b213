"""Telling of a run: its page, its digest, and the `notify` command."""

from pathlib import Path

from memclean.app.history import failed_report, has_failed
from memclean.app.queueing import open_items
from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.files import private_folder, replacing
from memclean.core.masking import masked_data
from memclean.core.plans import Change, Kind
from memclean.core.records import Table, digest
from memclean.core.report import Report
from memclean.reports import digest as digests
from memclean.reports.page import render_page
from memclean.reports.standing import Standing
from memclean.reports.text import visible
from memclean.vault.hooks import run_hook
from memclean.vault.journal import Row, Status


def standing_of(workspace: Workspace, report: Report) -> Standing:
    journal = workspace.journal
    rows = [row for row in journal.rows("run", [report.run]) if row.kind is not Kind.UPDATED]
    runs = journal.runs()
    nights = [run for run in runs if run.command == "clean" and not run.summary.get("dry_run")]
    failed = nights and nights[-1].id != report.run and has_failed(workspace, nights[-1])
    return Standing(
        masked_data(report),
        workspace.command,
        held=masked_data(_still_held(workspace, report)),
        items=[item for item in open_items(workspace) if not item.held],
        undone=frozenset(row.id for row in rows if row.status is Status.UNDONE),
        undoable=_undoable(workspace, report, rows),
        interrupted=report.run in journal.unfinished(),
        latest_failure=failed_report(workspace, nights[-1]) if failed else None,
    )


def _still_held(workspace: Workspace, report: Report) -> list[Change]:
    rows = workspace.journal.rows("id", [change.id for change in report.held])
    settled = {row.id for row in rows if row.run > report.run and row.status is Status.DONE}
    return [change for change in report.held if change.id not in settled]


def _undoable(workspace: Workspace, report: Report, rows: list[Row]) -> frozenset[str]:
    """Return the notes for which `undo --note` would take back just this run's change."""
    going_back = report.command in ("undo", "restore")
    live = {r.id: r for r in rows if r.status is Status.DONE and not (going_back and r.after)}
    if not live:
        return frozenset()
    last = {r.id: r.run for r in workspace.journal.rows("id", live) if r.status is Status.DONE}
    with workspace.store.read() as view:
        stored = view.fetch(Table.NOTES, live)
    return frozenset(
        n for n, row in live.items() if last[n] == row.run and digest(stored.get(n)) == row.after
    )


def write_page(workspace: Workspace, report: Report, path: Path | None = None) -> Path:
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise UsageError("the page's name must end in .html")
    path = (path or private_folder(workspace.state.reports) / f"{report.run}.html").resolve()
    page = render_page(standing_of(workspace, report), workspace.journal.runs())
    with replacing(path) as file:
        file.write(page.encode())
    return path


def digest_of_run(workspace: Workspace, report: Report) -> str:
    return digests.digest(standing_of(workspace, report))


def notify_of_run(workspace: Workspace, report: Report) -> None:
    command = workspace.settings.notify
    if command and not report.dry_run and (report.changes or report.exit_code):
        try:
            run_hook("notify", command, digest_of_run(workspace, report))
        except MemcleanError as error:
            workspace.warn(str(error))


def notify_of_failure(command: str | None, what: str, store: str, error: BaseException) -> None:
    """Read nothing, since the store or the state may be the very problem."""
    lines = (
        f"memclean: The {what} failed.",
        f"Cause: {str(error) or 'interrupted'}",
        f"Store: {store}",
    )
    try:
        run_hook("notify", command, "".join(f"{visible(line)}\n" for line in lines))
    except MemcleanError as second:
        if isinstance(error, MemcleanError):
            error.details += (str(second),)
