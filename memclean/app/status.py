"""How the notebook is doing."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, timedelta
from typing import Any

from memclean.app.queueing import open_items
from memclean.app.workspace import Workspace
from memclean.core.formats import load
from memclean.core.notes import lookup, text_parts
from memclean.core.plans import REMOVALS
from memclean.core.selection import user_of
from memclean.core.times import parse_time
from memclean.vault import snapshots
from memclean.vault.journal import Run, Status

_DAYS = 7
_RUNS = 5


@dataclass(frozen=True)
class Day:
    day: str
    arrived: int
    removed: int


@dataclass(frozen=True)
class UserFigures:
    """`arrived` and `removed` count the last seven days."""

    notes: int
    annotated: int
    arrived: int
    removed: int
    awaiting_review: int


@dataclass(frozen=True)
class RunSummary:
    """A run that failed, or is still at work, has no figures."""

    run: str
    command: str
    interrupted: bool
    dry_run: bool = False
    exit_code: int | None = None
    error: str | None = None
    notes_before: int | None = None
    notes_after: int | None = None
    removed: int | None = None
    whole_store: bool | None = None
    judge: str | None = None
    exam: dict[str, Any] | None = None


@dataclass(frozen=True)
class Overview:
    """`runs` are the last few. In `users`, notes with no user count under ""."""

    store: str
    state_dir: str
    notes: int
    days: list[Day]
    users: dict[str, UserFigures]
    last_run: RunSummary | None
    runs: list[RunSummary]
    awaiting_review: int
    snapshots: int
    disk_bytes: int


def status(workspace: Workspace) -> Overview:
    notes, annotated, born = Counter[str](), Counter[str](), {}
    with workspace.store.read() as view:
        workspace.census(view)
        for note_id, payload in view.payloads():
            if payload in workspace.selection:
                notes[user := user_of(payload)] += 1
                annotated[user] += bool(text_parts(note_id, payload)[1])
                born[note_id] = user, lookup(payload, "created_at")
    removals = Counter[tuple[str, date]]()
    run_days = {run.id: run.time.date() for run in workspace.journal.runs()}
    for row in workspace.rows():
        if row.kind in REMOVALS and row.status is Status.DONE:
            removals[row.user, run_days[row.run]] += 1
            born.setdefault(row.id, (row.user, row.detail["created"]))
    times = ((user, parse_time(created)) for user, created in born.values())
    arrivals = Counter((u, t.astimezone(UTC).date()) for u, t in times if t and t.year > 1)
    today = workspace.now.astimezone(UTC).date()
    week = [today - timedelta(days=ago) for ago in reversed(range(_DAYS))]
    users = sorted({user for user, _ in born.values()})
    waiting = Counter(user_of(item.notes[0].payload) for item in open_items(workspace))

    def moved(users: list[str], days: list[date]) -> tuple[int, int]:
        keys = [(user, day) for user in users for day in days]
        return sum(arrivals[key] for key in keys), sum(removals[key] for key in keys)

    runs = [run for run in workspace.journal.runs() if run.command != "snapshot"][-_RUNS:]
    state = workspace.state
    return Overview(
        store=workspace.store.identity,
        state_dir=str(state.path),
        notes=notes.total(),
        days=[Day(str(day), *moved(users, [day])) for day in week],
        users={
            u: UserFigures(notes[u], annotated[u], *moved([u], week), waiting[u]) for u in users
        },
        last_run=_summary(runs[-1]) if runs else None,
        runs=list(map(_summary, runs)),
        awaiting_review=waiting.total(),
        snapshots=len(snapshots.folders(state.snapshots)),
        disk_bytes=sum(file.stat().st_size for file in state.path.rglob("*") if file.is_file()),
    )


def _summary(run: Run) -> RunSummary:
    known = {"run": run.id, "command": run.command, "interrupted": run.status is Status.PENDING}
    return load(RunSummary, known | run.summary, "the journal")
