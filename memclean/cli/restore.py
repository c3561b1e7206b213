from typing import Annotated

import typer

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE, DryRun
from memclean.core.plans import Change
from memclean.core.report import Report
from memclean.reports.standing import verdict
from memclean.reports.terminal import say, show_changes


@command(STORE, COMMON)
def restore(
    context: Context,
    snapshot: Annotated[str, typer.Option(metavar="ID", help="An id, a folder, or `latest`.")],
    exact: Annotated[bool, typer.Option("--exact", help="Remove notes added since, too.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Put back all that a snapshot holds, keeping notes added since."""

    def confirm(preview: Report, foreign: list[Change]) -> None:
        if foreign:
            say(context.err, f"Differences that were not memclean's doing: {len(foreign)}", "bold")
            show_changes(context.err, foreign)
        if not context.yes:
            say(context.err, " ".join(verdict(preview)))
        context.confirm("Restore?")

    context.emit_report(
        context.notebook.restore(snapshot, exact=exact, dry_run=dry_run, confirm=confirm)
    )
