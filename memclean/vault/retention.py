"""Which snapshots, reports and plans to keep. The archive is never thinned."""

import shutil
from collections.abc import Callable, Collection, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from memclean.core.errors import MemcleanError
from memclean.vault import snapshots
from memclean.vault.folder import StateFolder
from memclean.vault.journal import Run, Status, is_run_id, run_time

# Someone trying settings runs many times in a day, and may want the state before the first.
_KEEP_ALL = timedelta(days=1)


@dataclass(frozen=True)
class Retention:
    """How many days, weeks and months keep their newest run."""

    daily: int
    weekly: int
    monthly: int


def runs_to_keep(runs: Iterable[str], retention: Retention, known: Iterable[Run] = ()) -> set[str]:
    """Keep the last day's runs, and the newest of each of the last days, weeks and months.

    Ids give the order, and the `known` runs what the clock said, which may have been wrong.
    """
    clock = {run.id: run.time for run in known}
    times = {run: clock.get(run) or run_time(run) for run in sorted(runs)}
    last = max(times, default="")
    kept = {run for run, time in times.items() if abs(times[last] - time) < _KEEP_ALL}
    periods: list[tuple[int, Callable[[datetime], Hashable]]] = [
        (retention.daily, datetime.date),
        (retention.weekly, lambda time: time.isocalendar()[:2]),
        (retention.monthly, lambda time: (time.year, time.month)),
    ]
    for count, period in periods:
        newest = {period(time): run for run, time in times.items()}
        kept.update(sorted(newest.values(), reverse=True)[:count])
    return kept


def prune(state: StateFolder, retention: Retention, runs: Collection[Run]) -> None:
    reasons = {}
    for folder in snapshots.folders(state.snapshots):
        with suppress(MemcleanError):  # a damaged one is for the user to look at
            reasons[folder.name] = snapshots.describe(folder).reason
    automatic = {run for run, reason in reasons.items() if reason != "snapshot"}
    kept = runs_to_keep(automatic, retention, runs)
    kept |= {run.id for run in runs if run.status is Status.PENDING}
    with suppress(MemcleanError):
        kept.add(snapshots.find(state.snapshots, "latest").name)
    for run in automatic - kept:
        # Renamed first, so that a crash cannot leave half a snapshot under its name.
        shutil.rmtree((state.snapshots / run).rename(state.snapshots / f"{run}.partial"))
    found = (*state.reports.glob("*.*"), *state.plans.glob("*.*"))
    files = [file for file in found if is_run_id(file.stem)]
    kept |= runs_to_keep({file.stem for file in files}, retention, runs)
    for file in files:
        if file.stem not in kept:
            file.unlink()
