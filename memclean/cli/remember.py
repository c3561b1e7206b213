from typing import Annotated

import typer

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, JUDGE, OUTDATED, STORE, DryRun
from memclean.core.errors import UsageError
from memclean.core.selection import pairs_in


@command(STORE, COMMON, JUDGE, OUTDATED)
def remember(
    context: Context,
    text: Annotated[str, typer.Option(help="The note.")],
    agent: Annotated[str | None, typer.Option(metavar="ID", help="Its agent_id.")] = None,
    run_id: Annotated[str | None, typer.Option(metavar="ID", help="Its run_id.")] = None,
    metadata: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="A key of your own.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Add a note, and at once settle the notes that it outdates."""
    if any(each.find("=") < 1 for each in metadata or ()):
        raise UsageError("write `metadata` as KEY=VALUE")
    keys = dict(pairs_in(metadata or ()))
    context.emit_report(
        context.notebook.remember(
            text, agent_id=agent, run_id=run_id, metadata=keys, dry_run=dry_run
        )
    )
