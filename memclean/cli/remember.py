from typing import Annotated

import typer

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, JUDGE, OUTDATED, STORE, DryRun


@command(STORE, COMMON, JUDGE, OUTDATED)
def remember(
    context: Context,
    text: Annotated[str, typer.Option(help="The note.")],
    agent: Annotated[str | None, typer.Option(metavar="ID", help="Its agent_id.")] = None,
    run_id: Annotated[str | None, typer.Option(metavar="ID", help="Its run_id.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Add a note, and at once settle the notes that it outdates."""
    context.emit_report(
        context.notebook.remember(text, agent_id=agent, run_id=run_id, dry_run=dry_run)
    )
