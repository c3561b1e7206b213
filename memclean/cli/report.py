from pathlib import Path
from typing import Annotated

import typer

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.reports.terminal import say


@command(STORE, COMMON)
def report(
    context: Context,
    run: Annotated[str | None, typer.Option(metavar="ID", help="This run, not the last.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An .html file to write.")
    ] = None,
) -> None:
    """Write a run's report as one HTML page, and print its path."""
    found = context.notebook.report(run)
    page = str(context.notebook.write_page(found, output))
    context.emit({"run": found.run, "report": page}, lambda out: say(out, page))
