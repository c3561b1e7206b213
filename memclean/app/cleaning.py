"""clean, apply and remember."""

import shlex
import uuid
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from memclean.app.planning import make_plan
from memclean.app.queueing import update_queue
from memclean.app.recording import finished, shown, started
from memclean.app.watches import read_watch
from memclean.app.workspace import Workspace
from memclean.cleaning.planning.additions import Statement
from memclean.cleaning.planning.holds import objection
from memclean.core.changes import compose, split_off
from memclean.core.errors import LockedError, MemcleanError, UsageError
from memclean.core.files import private_folder
from memclean.core.notes import PIN_KEYS, SCOPE_KEYS, SPEAKER_KEYS, custom_metadata, new_text_fault
from memclean.core.plans import AWAITING_APPROVAL, Cause, Kind, Plan, Skip
from memclean.core.records import digest
from memclean.core.report import Report
from memclean.core.selection import pairs_in, written
from memclean.core.vetoes import Vetoes
from memclean.vault.applying import prepare_changes
from memclean.vault.writer import Work


def plan(workspace: Workspace) -> Plan:
    with workspace.exclusive():
        return make_plan(workspace, list(map(read_watch, workspace.settings.watch)))[0]


def clean(workspace: Workspace, *, dry_run: bool = False, plan_file: Path | None = None) -> Report:
    """Plan and apply. With `plan_file`, save the plan instead of applying it."""
    dry_run = dry_run or plan_file is not None
    if plan_file and not plan_file.resolve().parent.is_dir():
        raise MemcleanError(f"cannot write {plan_file}: its folder does not exist")
    if plan_file and plan_file.exists() and plan_file.stat().st_size:
        _refuse_to_overwrite(plan_file)
    with started(workspace, "clean", dry_run=dry_run) as report:
        statements = list(map(read_watch, workspace.settings.watch))
        if not dry_run:
            _resume_watches(workspace, statements)
        planned, exam = make_plan(workspace, statements)
        report = replace(report, exam=asdict(exam) if exam else None)
        if plan_file:
            planned.save(plan_file)
            report = replace(report, plan=str(plan_file.resolve()))
        return carry_out(workspace, report, planned)


def _refuse_to_overwrite(plan_file: Path) -> None:
    try:
        Plan.load(plan_file)
    except MemcleanError:
        raise MemcleanError(f"{plan_file} exists and is not a plan; it was left alone") from None


def _resume_watches(workspace: Workspace, statements: list[Statement]) -> None:
    """End the pause of each watch whose value has changed since it was undone."""
    current = {statement.watch: statement.text for statement in statements}
    vetoes = workspace.journal.vetoes()
    workspace.journal.clear_vetoes(v.id for v in vetoes if current.get(v.watch, v.text) != v.text)


def apply(workspace: Workspace, planned: Plan, *, approve: bool) -> Report:
    """Apply a plan made earlier; with `approve`, its held changes too."""
    workspace.check_store(planned)
    made_for = (planned.user, planned.shard)
    if made_for != (workspace.settings.user, workspace.settings.shard) != (None, None):
        raise MemcleanError("the plan was made with another `user` or `shard`")
    if workspace.settings.where not in ((), planned.where):
        raise MemcleanError("the plan was made with another `where`")
    if approve:
        planned = replace(
            planned,
            changes=tuple(compose([*planned.changes, *planned.held])),
            held=(),
            skipped=tuple(s for s in planned.skipped if s.cause not in AWAITING_APPROVAL),
        )
    with started(workspace, "apply") as report:
        with workspace.store.read() as view:
            census = workspace.census(view, to_change=True)
        for warning in census.mixing(planned.changes):
            workspace.warn(warning)
        planned = replace(planned, notes_before=census.notes)
        return carry_out(workspace, report, _without_later_objections(workspace, planned))


def _without_later_objections(workspace: Workspace, planned: Plan) -> Plan:
    """Vetoes and the `pinned` setting leave no mark on a record, so fingerprints miss them."""
    vetoes, pinned = Vetoes(workspace.journal.vetoes()), workspace.settings.pinned
    holds = {c.id: hold for c in planned.changes if (hold := objection(c, vetoes, pinned))}
    rest = [change for change in planned.changes if change.id not in holds]
    unwritten = [c.id for c in planned.changes if c.id in holds and not c.removes]
    ahead, waiting = split_off(rest, unwritten)
    skips = [Skip((note,), *hold) for note, hold in holds.items()]
    skips += [Skip((c.id,), Cause.VETOED, "it rests on a change that is barred") for c in waiting]
    return replace(planned, changes=tuple(ahead), skipped=(*planned.skipped, *skips))


def remember(
    workspace: Workspace,
    text: str,
    user_id: str | None = None,
    agent_id: str | None = None,
    run_id: str | None = None,
    *,
    metadata: Mapping[str, Any],
    dry_run: bool = False,
) -> Report:
    given = zip(SCOPE_KEYS, (user_id or workspace.settings.user, agent_id, run_id), strict=True)
    owner = tuple((key, value) for key, value in given if value)
    _check_metadata(metadata)
    scoping = {
        key: str(value) for key, value in metadata.items() if key in workspace.settings.scope
    }
    stated = {key: written(value) for key, value in metadata.items()}
    for key, value in pairs_in(workspace.settings.where):
        if stated.get(key, value) != value:
            raise UsageError(f"`metadata` and `where` disagree on {key!r}")
        scoping[key] = value
    owner += tuple(scoping.items())
    text = text.strip()
    if fault := new_text_fault(text):
        raise UsageError(fault)
    with started(workspace, "remember", dry_run=dry_run) as report:
        note_id = str(uuid.uuid4())
        statement = Statement(text, owner, "remember", metadata=dict(metadata))
        planned, _ = make_plan(workspace, [statement], focus=note_id)
        if not any(change.kind is Kind.ADDED for change in planned.changes):
            causes = (skip.reason for skip in planned.skipped if text in skip.texts)
            raise MemcleanError(next(causes, "the note belongs to another shard"))
        return carry_out(workspace, report, planned)


def _check_metadata(metadata: Mapping[str, Any]) -> None:
    allowed = {*custom_metadata(metadata), *PIN_KEYS, *SPEAKER_KEYS, "expiration_date"}
    for key, value in metadata.items():
        if key not in allowed or not isinstance(value, str | int | float):
            raise UsageError(
                f"`metadata` takes a key of your own with a string, number or boolean, not {key!r}"
            )


def carry_out(workspace: Workspace, report: Report, planned: Plan) -> Report:
    """Apply the plan's changes unless this is a dry run, save the held ones, and report."""
    report = replace(
        report,
        notes_before=planned.notes_before,
        judge=planned.judge.partition(":")[0] or None,
        model=planned.judge.partition(":")[2] or None,
        changes=planned.changes,
        held=planned.held,
        skipped=planned.skipped,
        usage=planned.usage,
    )
    if not report.dry_run:
        work = _commit(workspace, report, planned) if planned.changes else Work()
        report = replace(
            report,
            changes=shown(work),
            skipped=(*planned.skipped, *work.skipped),
            snapshot=work.snapshot,
        )
        written = {edit.id: digest(edit.after) for edit in work.edits}
        planned = replace(planned, changes=(), expects=planned.expects | written)
    if planned.held and not report.plan:
        report = replace(report, plan=str(_shelve(workspace, report.run, planned)))
    update_queue(workspace, report)
    return finished(workspace, report)


def _commit(workspace: Workspace, report: Report, planned: Plan) -> Work:
    prepare = partial(
        prepare_changes,
        changes=planned.changes,
        expects=planned.expects,
        embedder=workspace.own_embedder,
        now=workspace.now,
    )
    try:
        return workspace.writer.commit(report.run, report.command, prepare)
    except LockedError as error:
        path = _shelve(workspace, report.run, replace(planned, held=()))
        raise LockedError(
            f"{error}; stop it and run `memclean apply {shlex.quote(str(path))}`, "
            "or set before_apply and after_apply"
        ) from error


def _shelve(workspace: Workspace, run: str, planned: Plan) -> Path:
    path = private_folder(workspace.state.plans) / f"{run}.json"
    planned.save(path)
    return path
