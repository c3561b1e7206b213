"""Checks of all that a nightly run depends on, each with its cure."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from memclean.app.census import OPENMEMORY, openmemory_refusal, take_census
from memclean.app.setup.schedule import has_timer, in_crontab, nightly_job
from memclean.app.watches import read_watch
from memclean.app.workspace import Workspace
from memclean.cleaning.questions.registry import questions_under
from memclean.core.errors import LockedError, MemcleanError
from memclean.core.files import json_bytes, read_keys
from memclean.core.records import Record, Table
from memclean.exam.questions import read_questions

_SAMPLE = 20
_SNAPSHOTS_OF_ROOM = 3


@dataclass(frozen=True)
class Check:
    """`status` is ok, warning or failed."""

    name: str
    status: str
    detail: str
    fix: str = ""


def examine(open_workspace: Callable[[], Workspace]) -> Iterator[Check]:
    try:
        workspace = open_workspace()
        with workspace.store.read() as view:
            census = take_census(view.payloads(), workspace.selection, workspace.settings)
            if census.openmemory or workspace.store.collection == OPENMEMORY:
                raise openmemory_refusal()
            sample = list(islice(view.scan(Table.NOTES), _SAMPLE))
    except MemcleanError as error:
        yield Check(
            "store",
            "failed",
            str(error),
            "Correct STORE or memclean.toml; `memclean init` writes one.",
        )
        return
    notes = census.notes
    yield Check("store", "ok", f"{notes:,} notes in {workspace.store.identity}")
    yield from (Check("notes", "warning", w) for w in (*census.warnings(), *census.mixing()))
    checks: list[tuple[str, Callable[[], Check], str]] = [
        ("lock", lambda: _lock(workspace), "Give this user write access to the store."),
        (
            "embedder",
            lambda: _embedder(workspace, sample),
            "Check the model's name and the network.",
        ),
        (
            "judge",
            lambda: _judge(workspace),
            "Check judge, model and the key, or choose a stronger model.",
        ),
        (
            "disk",
            lambda: _disk(workspace, notes, sample),
            "Set state_dir to a folder you can write.",
        ),
        (
            "files",
            lambda: _files(workspace),
            "Correct the [[watch]] or questions in memclean.toml.",
        ),
        ("schedule", lambda: _schedule(workspace), "Run `memclean schedule --install`."),
    ]
    for name, check, fix in checks:
        try:
            yield check()
        except (MemcleanError, OSError) as error:
            yield Check(name, "failed", str(error), fix)


def _lock(workspace: Workspace) -> Check:
    settings = workspace.settings
    if bool(settings.before_apply) > bool(settings.after_apply):
        return Check(
            "lock", "failed", "the agent would be stopped and never started", "Set after_apply."
        )
    try:
        with workspace.store.edit(0):
            return Check("lock", "ok", "the store is free")
    except LockedError as error:
        if settings.before_apply:
            return Check("lock", "ok", "the store is in use; before_apply will free it")
        fix = "Set before_apply and after_apply to commands that stop and start the agent."
        return Check("lock", "failed", str(error), fix)


def _embedder(workspace: Workspace, sample: list[Record]) -> Check:
    stored = any(record.vector is not None for record in sample)
    if workspace.settings.embedder or not stored:
        sentences = workspace.embedders.sentences
        sentences.load()
        if not stored:
            return Check("embedder", "ok", f"notes are compared by {sentences.model}")
    if obstacles := workspace.own_embedder.obstacles(sample):
        fix = "Until then notes are removed, but none is merged, trimmed or added."
        return Check("embedder", "warning", next(iter(obstacles.values())), fix)
    return Check("embedder", "ok", "it reproduces the stored vectors")


def _judge(workspace: Workspace) -> Check:
    with workspace.exclusive():
        workspace.consultation().probe(questions_under(workspace.rules()), again=True)
    if problem := key_out_of_reach(workspace):
        return Check("judge", "warning", problem, "Put the key in a file, and name it as env_file.")
    return Check("judge", "ok", f"{workspace.judge.name} passes the probe")


def key_out_of_reach(workspace: Workspace) -> str:
    name, file = workspace.judge.key_name, workspace.settings.env_file
    if not name:
        return ""
    in_file = file and name in read_keys(file)
    return "" if in_file else f"{name} is set in this shell only, where cron will not see it"


def _disk(workspace: Workspace, notes: int, sample: list[Record]) -> Check:
    path = workspace.state.path
    free = shutil.disk_usage(next(p for p in (path, *path.parents) if p.exists())).free
    snapshot = notes * sum(len(json_bytes(r.to_json())) for r in sample) // max(1, len(sample))
    detail = f"{free / 1e6:,.0f} MB free at {path}; a snapshot takes {snapshot / 1e6:,.1f} MB"
    if free < _SNAPSHOTS_OF_ROOM * snapshot:
        return Check("disk", "failed", detail, "Free some space, or move state_dir.")
    return Check("disk", "ok", detail)


def _files(workspace: Workspace) -> Check:
    settings = workspace.settings
    watches = list(map(read_watch, settings.watch))
    warnings: list[str] = []
    questions = read_questions(settings.questions, warnings.append) if settings.questions else []
    if warnings:
        return Check("files", "warning", "; ".join(warnings))
    return Check("files", "ok", f"{len(watches)} watches, {len(questions)} questions")


def _schedule(workspace: Workspace) -> Check:
    job = nightly_job(workspace)
    if has_timer(job):
        return Check("schedule", "ok", f"the systemd timer {job.name}")
    with suppress(MemcleanError):  # no cron here
        if in_crontab(job):
            return Check("schedule", "ok", "in the crontab")
    return Check(
        "schedule", "warning", "nothing is scheduled", "Run `memclean schedule --install`."
    )
