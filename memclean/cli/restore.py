from typing import Annotated

import typer

from memclean.app import recovering
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE, DryRun
from memclean.core.report import Report
from memclean.reports.terminal import say, show_changes, summary
from memclean.vault.restoring import is_foreign


@command(STORE, COMMON)
def restore(
    context: Context,
    snapshot: Annotated[str, typer.Option(metavar="ID", help="An id, a folder, or `latest`.")],
    exact: Annotated[bool, typer.Option("--exact", help="Remove notes added since, too.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Put back all that a snapshot holds, keeping notes added since."""

    def confirm(preview: Report) -> None:
        if foreign := [change for change in preview.changes if is_foreign(change)]:
            say(context.err, f"Differences that were not memclean's doing: {len(foreign)}", "bold")
            show_changes(context.err, foreign)
        if not context.yes:
            say(context.err, summary(preview))
        context.confirm("Restore?")

    context.emit_report(
        recovering.restore(
            context.workspace, snapshot, exact=exact, dry_run=dry_run, confirm=confirm
        )
    )
