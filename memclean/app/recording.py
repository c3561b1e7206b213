"""The frame around every run that may write: lock, recovery, report and retention."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from sqlite3 import Error as DatabaseError
from sqlite3 import OperationalError

from memclean.app.census import OPENMEMORY, openmemory_refusal
from memclean.app.telling import notify_of_failure, notify_of_run
from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError
from memclean.core.files import private_folder, write_json
from memclean.core.plans import Change, Kind
from memclean.core.records import Table
from memclean.core.report import Report, document
from memclean.vault.mending import rebuild_if_lost, set_aside_if_damaged
from memclean.vault.retention import prune
from memclean.vault.upkeep import age_shelves, compact
from memclean.vault.writer import Work

_UNATTENDED = ("clean", "apply", "remember")  # a slip at the keyboard is nothing to send word of
_WAYS_BACK = ("snapshot", "restore", "undo")


@contextmanager
def started(
    workspace: Workspace, command: str, *, dry_run: bool = False, recover: bool = True
) -> Iterator[Report]:
    """Yield the report of a run that has done nothing yet."""
    with _failure_told(workspace, command, dry_run=dry_run), workspace.exclusive():
        if command in _WAYS_BACK:  # any other run would rather stop than lose vetoes and verdicts
            set_aside_if_damaged(workspace.state, workspace.warn)
        rebuild_if_lost(workspace.state, workspace.warn)
        if recover and not dry_run:
            workspace.writer.finish_interrupted()
        for run in workspace.journal.unfinished() if dry_run else ():
            workspace.warn(f"run {run} was interrupted; the next real run finishes it")
        if workspace.store.collection == OPENMEMORY and command not in _WAYS_BACK:
            raise openmemory_refusal()
        run = workspace.journal.new_run(command, dry_run=dry_run)
        try:
            yield Report(
                run,
                command,
                dry_run,
                workspace.store.identity,
                str(workspace.state.path),
                notes_before=0,
                settings=workspace.configuration.effective(),
            )
        except BaseException as error:
            outcome = {"exit_code": getattr(error, "exit_code", 1), "dry_run": dry_run}
            with suppress(DatabaseError):  # the disk may be the very problem
                workspace.journal.summarise(run, outcome | {"error": str(error) or "interrupted"})
            if isinstance(error, MemcleanError):
                error.details += tuple(workspace.warnings)
            raise


@contextmanager
def _failure_told(workspace: Workspace, command: str, *, dry_run: bool) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if not dry_run and command in _UNATTENDED:
            notify_of_failure(workspace.settings.notify, command, workspace.location.name, error)
        raise


def shown(work: Work) -> tuple[Change, ...]:
    notes = (edit.change for edit in work.edits if edit.table is Table.NOTES)
    return tuple(change for change in notes if change.kind is not Kind.UPDATED)


def _shrink_caches(workspace: Workspace, *, dry_run: bool) -> None:
    """This needs room for a second copy, and the run's changes are made by now."""
    try:
        if not dry_run:
            age_shelves(workspace.state.database, workspace.settings.user)
        compact(workspace.state.database)
    except OperationalError as error:
        workspace.warn(f"{workspace.state.database_file} was not made smaller: {error}")


def finished(workspace: Workspace, report: Report) -> Report:
    if report.command == "clean":
        _shrink_caches(workspace, dry_run=report.dry_run)
    report = replace(
        report, warnings=tuple(workspace.warnings), agent_stopped=workspace.state.debt.exists()
    )
    state, journal = workspace.state, workspace.journal
    write_json(private_folder(state.reports) / f"{report.run}.json", document(report))
    summary = {
        "exit_code": report.exit_code,
        "dry_run": report.dry_run,
        "notes_before": report.notes_before,
        "notes_after": report.notes_after,
        "removed": report.removed,
        "whole_store": workspace.settings.user is None and not workspace.settings.where,
        "exam": report.exam and {key: report.exam[key] for key in ("totals", "totals_before")},
        "judge": report.judge and workspace.judge.fingerprint
        if report.command == "clean"
        else None,
    }
    journal.summarise(report.run, summary)
    if not report.dry_run:
        prune(state, workspace.settings.retention, journal.runs())
    notify_of_run(workspace, report)
    return replace(report, warnings=tuple(workspace.warnings))
