from typing import Annotated

import typer
from rich.console import Console

from memclean.app import recovering
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.core.errors import UsageError
from memclean.reports.terminal import say


@command(STORE, COMMON)
def forget(
    context: Context,
    note: Annotated[str | None, typer.Option(metavar="ID", help="One note, not a user.")] = None,
) -> None:
    """Erase a --user or a --note from the archive, snapshots, reports and caches."""
    if not note and not context.flags["user"]:  # a `user` in the settings is no erasure request
        raise UsageError("give --user or --note")
    counts = recovering.forget(context.workspace, note, context.confirm)

    def show(out: Console) -> None:
        say(out, f"Erased {counts['erased']} notes from {context.workspace.state.path}.")
        if left := counts["still_in_store"]:
            say(
                out,
                f"{left} are still in the store: delete them through Mem0 before the next run.",
                "yellow",
            )

    context.emit(counts, show)
