from pathlib import Path
from typing import Annotated

import typer

from memclean.app.ping import ping
from memclean.cli.context import Context, command
from memclean.cli.options import CLEANING, COMMON, JUDGE, QUESTIONS, SEARCH, STORE, DryRun
from memclean.reports.terminal import say


@command(STORE, COMMON, SEARCH, JUDGE, CLEANING, QUESTIONS)
def clean(
    context: Context,
    dry_run: DryRun = False,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the plan for `apply`, and stop.")
    ] = None,
) -> None:
    """Annotate outdated notes and remove duplicate, expired and junk ones, after a snapshot."""
    url = context.configuration.settings.ping_url
    succeeded = False
    try:
        report = context.notebook.clean(dry_run=dry_run, plan_file=plan)
        succeeded = report.exit_code == 0
    finally:
        if url and not dry_run and not plan and (problem := ping(url, succeeded=succeeded)):
            say(context.err, f"warning: {problem}", "yellow")
    context.emit_report(report)
