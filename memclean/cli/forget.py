from typing import Annotated

import typer
from rich.console import Console

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.core.files import plain
from memclean.reports.terminal import say


@command(STORE, COMMON)
def forget(
    context: Context,
    note: Annotated[
        str | None, typer.Option(metavar="ID|WORDS", help="One note, not a user.")
    ] = None,
) -> None:
    """Erase a --user or a --note from the archive, snapshots, reports and caches."""
    user = context.flags["user"]  # a `user` in the settings is no erasure request
    counts = context.notebook.forget(user=user, note=note, confirm=context.confirm)

    def show(out: Console) -> None:
        say(out, f"Erased {counts.erased} notes from {', '.join(counts.folders)}.")
        if counts.carriers:
            carriers = ", ".join(counts.carriers)
            until = "until the clean after its deletion"
            say(out, f"These notes in the store carry its words, {until}: {carriers}", "yellow")
        for folder in counts.elsewhere:
            say(out, f"Another store's state has some of the same notes: {folder}", "yellow")
        if left := counts.still_in_store:
            say(
                out,
                f"{left} are still in the store: delete them through Mem0 before the next run.",
                "yellow",
            )

    context.emit(plain(counts), show)
