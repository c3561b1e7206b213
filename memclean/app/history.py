"""Past runs and their reports."""

from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError
from memclean.core.plans import Change, Kind
from memclean.core.report import Report, load_report
from memclean.vault.journal import Run, Status


def reported_runs(workspace: Workspace) -> list[Run]:
    """List the runs whose report is still kept, oldest first."""
    kept = {file.stem for file in workspace.state.reports.glob("*.json")}
    return [run for run in workspace.journal.runs() if run.id in kept] if kept else []


def has_failed(workspace: Workspace, run: Run) -> bool:
    reported = "removed" in run.summary or (workspace.state.reports / f"{run.id}.json").exists()
    return not reported and run.command != "snapshot"


def failed_report(workspace: Workspace, run: Run) -> Report:
    """A failed run leaves no report, so one is made from the journal."""
    texts = ("reason", "text", "by_text", "new_text")
    changes = tuple(
        Change(row.kind, row.id, row.by, **{key: row.detail[key] for key in texts})
        for row in workspace.journal.rows("run", [run.id])
        if row.status in (Status.DONE, Status.UNDONE) and row.kind is not Kind.UPDATED
    )
    unknown = "not recorded" if "exit_code" in run.summary else "it was killed, or is still running"
    return Report(
        run.id,
        run.command,
        bool(run.summary.get("dry_run")),
        workspace.store.identity,
        str(workspace.state.path),
        notes_before=0,
        changes=changes,
        failure=run.summary.get("error", unknown),
    )


def report_of(workspace: Workspace, run: str | None) -> Report:
    """Load a run's report; by default the last one's, or a later clean's that failed."""
    reported = {each.id for each in reported_runs(workspace)}
    for each in reversed(workspace.journal.runs()):
        if each.id in reported and run in (None, each.id):
            return _load(workspace, each)
        wanted = each.id == run if run else each.command in ("clean", "apply")
        if wanted and has_failed(workspace, each):
            return failed_report(workspace, each)
    which = f"of run {run!r} " if run else ""
    raise MemcleanError(f"there is no report {which}in {workspace.state.reports}")


def last_clean(workspace: Workspace, user: str | None = None) -> tuple[Run, Report] | None:
    """With `user`, pass over the cleans that were limited to another."""
    for run in reversed(reported_runs(workspace)):
        if run.command == "clean":
            report = _load(workspace, run)
            if user is None or report.settings.get("user", {}).get("value") in (None, user):
                return run, report
    return None


def _load(workspace: Workspace, run: Run) -> Report:
    return load_report(workspace.state.reports / f"{run.id}.json")
