from typing import Annotated

import typer

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE, DryRun


@command(STORE, COMMON)
def undo(
    context: Context,
    run: Annotated[str | None, typer.Option(metavar="ID", help="This run, not the last.")] = None,
    note: Annotated[str | None, typer.Option(metavar="ID|WORDS", help="Just this note.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Take back a run's changes. They are not proposed again."""
    context.emit_report(context.notebook.undo(run, note=note, dry_run=dry_run))
