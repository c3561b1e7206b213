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
    digest: Annotated[
        bool, typer.Option("--digest", help="Print a few plain lines, and write no page.")
    ] = False,
) -> None:
    """Write a run's report as one HTML page, and print its path."""
    found = context.notebook.report(run)
    if digest:
        text = context.notebook.digest(found)
        context.emit({"run": found.run, "digest": text}, lambda out: out.out(text, end=""))
        return
    page = str(context.notebook.write_page(found, output))
    if found.failure:
        context.workspace.warn(f"run {found.run} failed: {found.failure}")
    context.emit({"run": found.run, "report": page}, lambda out: say(out, page))
