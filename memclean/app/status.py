"""How the notebook is doing."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, timedelta
from typing import Any

from memclean.app.queueing import open_items
from memclean.app.workspace import Workspace
from memclean.core.notes import lookup
from memclean.core.plans import REMOVALS
from memclean.core.times import parse_time
from memclean.vault import snapshots
from memclean.vault.journal import Status

_DAYS = 7
_RUNS = 5


@dataclass(frozen=True)
class Overview:
    """`days` has what `arrived` and was `removed` on each `day`; `runs` are the last few."""

    store: str
    state_dir: str
    notes: int
    days: list[dict[str, Any]]
    last_run: dict[str, Any] | None
    runs: list[dict[str, Any]]
    awaiting_review: int
    snapshots: int
    disk_bytes: int


def status(workspace: Workspace) -> Overview:
    with workspace.store.read() as view:
        workspace.census(view)
        born = {n: lookup(p, "created_at") for n, p in view.payloads() if p in workspace.selection}
    notes, removals = len(born), Counter[date]()
    run_days = {run.id: run.time.date() for run in workspace.journal.runs()}
    for row in workspace.journal.all_rows():
        if (
            row.kind in REMOVALS
            and row.status is Status.DONE
            and workspace.settings.user in (None, row.user)
        ):
            removals[run_days[row.run]] += 1
            born.setdefault(row.id, row.detail["created"])
    times = filter(None, map(parse_time, born.values()))
    arrivals = Counter(time.astimezone(UTC).date() for time in times if time.year > 1)
    today = workspace.now.astimezone(UTC).date()
    days = (today - timedelta(days=ago) for ago in reversed(range(_DAYS)))
    runs = [
        {"run": run.id, "command": run.command, "interrupted": run.status is Status.PENDING}
        | run.summary
        for run in workspace.journal.runs()
        if run.command != "snapshot"
    ]
    state = workspace.state
    return Overview(
        store=workspace.store.identity,
        state_dir=str(state.path),
        notes=notes,
        days=[{"day": str(d), "arrived": arrivals[d], "removed": removals[d]} for d in days],
        last_run=runs[-1] if runs else None,
        runs=runs[-_RUNS:],
        awaiting_review=len(open_items(workspace)),
        snapshots=len(snapshots.folders(state.snapshots)),
        disk_bytes=sum(file.stat().st_size for file in state.path.rglob("*") if file.is_file()),
    )
