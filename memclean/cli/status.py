from typing import Any

from rich.console import Console
from rich.filesize import decimal
from rich.table import Column, Table

from memclean.app.status import Overview, RunSummary
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.core.files import plain
from memclean.reports.terminal import hanging, say

_OUTCOMES = {
    0: "done",
    1: "done, but after_apply failed",
    3: "partly done",
    4: "stopped by a safety limit",
}


@command(STORE, COMMON)
def status(context: Context) -> None:
    """Show the notebook's size and growth, the last runs, and what awaits review."""
    found = context.notebook.status()
    runs = list(map(_listed, found.runs))
    data = plain(found) | {"runs": runs, "last_run": runs[-1] if runs else None}
    context.emit(data, lambda out: _show(out, found))


def _show(out: Console, found: Overview) -> None:
    say(out, f"{found.notes:,} notes in {found.store}", "bold")
    counts = (Column(title, justify="right") for title in ("Arrived", "Removed"))
    table = Table("Day", *counts, box=None, pad_edge=False)
    for day in found.days:
        table.add_row(day.day, str(day.arrived), str(day.removed))
    out.print(table)
    say(out, "Last runs:" if found.runs else "No run yet.", "bold")
    for run in found.runs:
        hanging(out, f"  {run.run} ", f"{run.command}: {_outcome(run)}")
    say(out, f"Awaiting review: {found.awaiting_review}")
    say(out, f"Snapshots: {found.snapshots}")
    say(out, f"Disk: {decimal(found.disk_bytes)} in {found.state_dir}")


def _outcome(run: RunSummary) -> str:
    if run.interrupted:
        return "interrupted; the next run finishes it"
    if run.removed is None or run.exit_code is None:
        return f"failed: {run.error or 'it is still running, or was killed'}"
    removed = f"{'would remove' if run.dry_run else 'removed'} {run.removed}"
    return f"{_OUTCOMES[run.exit_code]}, {removed}"


def _listed(run: RunSummary) -> dict[str, Any]:
    """Monitors tell a failed run by its having the key "error"."""
    return {k: v for k, v in plain(run).items() if v is not None or k in ("judge", "exam")}
