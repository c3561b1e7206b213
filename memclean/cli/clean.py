from pathlib import Path
from typing import Annotated

import typer

from memclean.app.notebook import Notebook
from memclean.app.ping import ping
from memclean.app.telling import notify_of_failure
from memclean.cli.context import Context, command
from memclean.cli.options import CLEANING, COMMON, JUDGE, QUESTIONS, SEARCH, STORE, DryRun
from memclean.core.errors import MemcleanError
from memclean.core.secrets import without_secrets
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
        report = _opened(context, for_real=not dry_run and not plan).clean(
            dry_run=dry_run, plan_file=plan
        )
        succeeded = report.exit_code == 0
    finally:
        if url and not dry_run and not plan and (problem := ping(url, succeeded=succeeded)):
            say(context.err, f"warning: {problem}", "yellow")
    context.emit_report(report)


def _opened(context: Context, *, for_real: bool) -> Notebook:
    """A store that cannot be opened has no run to tell of it."""
    settings = context.configuration.settings
    try:
        return context.notebook
    except (MemcleanError, OSError) as error:
        if for_real:
            store = without_secrets(settings.store or "not set")
            notify_of_failure(settings.notify, "clean", store, error)
        raise
