from pathlib import Path
from typing import Annotated

import typer

from memclean.app.history import report_of, write_page
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.core.errors import UsageError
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
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise UsageError("--output must end in .html")
    found = report_of(context.workspace, run)
    page = str(write_page(context.workspace, found, output))
    context.emit({"run": found.run, "report": page}, lambda out: say(out, page))
