from typing import Annotated

import typer

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE, DryRun


@command(STORE, COMMON)
def retire(
    context: Context,
    note: Annotated[
        list[str], typer.Option(metavar="ID|WORDS", help="Its id, the start of that, or its words.")
    ],
    dry_run: DryRun = False,
) -> None:
    """Archive a note that is wrong. `undo` brings it back."""
    context.emit_report(context.notebook.retire(*note, dry_run=dry_run))
