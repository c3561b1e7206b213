"""Past runs and their reports."""

from pathlib import Path

from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.files import replacing
from memclean.core.masking import masked_data
from memclean.core.report import Report, load_report
from memclean.reports.page import render_page
from memclean.vault.journal import Run


def reported_runs(workspace: Workspace) -> list[Run]:
    """List the runs whose report is still kept, oldest first."""
    kept = {file.stem for file in workspace.state.reports.glob("*.json")}
    return [run for run in workspace.journal.runs() if run.id in kept] if kept else []


def report_of(workspace: Workspace, run: str | None) -> Report:
    """Load a run's report; by default the last one's."""
    known = [each.id for each in reported_runs(workspace)]
    if not known or (run and run not in known):
        which = f"of run {run!r} " if run else ""
        raise MemcleanError(f"there is no report {which}in {workspace.state.reports}")
    return load_report(workspace.state.reports / f"{run or known[-1]}.json")


def last_clean(workspace: Workspace) -> tuple[Run, Report] | None:
    cleans = [run for run in reported_runs(workspace) if run.command == "clean"]
    return (cleans[-1], report_of(workspace, cleans[-1].id)) if cleans else None


def write_page(workspace: Workspace, report: Report, path: Path | None = None) -> Path:
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise UsageError("--output must end in .html")
    path = (path or workspace.state.reports / f"{report.run}.html").resolve()
    page = render_page(masked_data(report), workspace.journal.runs(), workspace.arguments())
    with replacing(path) as file:
        file.write(page.encode())
    return path
