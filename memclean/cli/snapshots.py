from typing import Annotated, Any

import typer
from rich.console import Console
from rich.filesize import decimal
from rich.table import Table
from rich.text import Text

from memclean.app import recovering
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.core.errors import MemcleanError
from memclean.core.files import plain
from memclean.reports.terminal import say
from memclean.reports.text import visible


@command(STORE, COMMON)
def snapshot(context: Context) -> None:
    """Take a snapshot that retention never removes."""
    taken = context.notebook.snapshot()
    state = context.workspace.state
    line = f"Snapshot {taken.id}: {taken.notes:,} notes, in {state.snapshots}"
    data = {"snapshot": taken.id, "state_dir": str(state.path), **plain(taken)}
    context.emit(data, lambda out: say(out, line))


@command(STORE, COMMON)
def snapshots(
    context: Context,
    verify: Annotated[bool, typer.Option("--verify", help="Check every checksum.")] = False,
) -> None:
    """List the snapshots, oldest first."""
    state = context.workspace.state
    found: list[dict[str, Any]] = [
        {"id": name, "error": str(each)} if isinstance(each, MemcleanError) else plain(each)
        for name, each in recovering.survey_snapshots(context.workspace, verify=verify).items()
    ]

    def show(out: Console) -> None:
        table = Table("Snapshot", "Taken by", "Notes", "Size", "Of", box=None, pad_edge=False)
        for each in (each for each in found if "error" not in each):
            part = each["selection"].user or each["selection"].shard or "all"
            cells = (each["id"], each["reason"], f"{each['notes']:,}", decimal(each["size"]), part)
            table.add_row(*(Text(visible(cell)) for cell in cells))
        if table.rows:
            out.print(table)
        say(
            out, f"{'Verified' if verify else 'Snapshots'}: {len(table.rows)}, in {state.snapshots}"
        )

    errors = [each["error"] for each in found if "error" in each]
    for problem in errors:
        say(context.err, f"memclean: {problem}")
    context.emit({"state_dir": str(state.path), "snapshots": found}, show, int(bool(errors)))
