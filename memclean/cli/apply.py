from pathlib import Path
from typing import Annotated

import typer

from memclean.app.settings import configure
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON
from memclean.core.plans import Plan
from memclean.core.secrets import without_secrets

_FROM_THE_PLAN = (
    "config",
    "state_dir",
    "collection",
    "embedder",
    "user",
    "where",
    "shard",
    "scope",
)


@command(COMMON)
def apply(
    context: Context,
    plan: Annotated[Path, typer.Argument(metavar="PLAN", help="A plan that `clean` saved.")],
    store: Annotated[
        str | None, typer.Option(metavar="URL", help="The store's URL, if it needs a password.")
    ] = None,
) -> None:
    """Make a saved plan's changes, held ones too, where the notes have not moved."""
    planned = Plan.load(plan)
    flags = context.flags
    flags |= {key: flags[key] or getattr(planned, key) or None for key in _FROM_THE_PLAN}
    # The settings may name the same store with the password that the plan leaves out.
    configured = configure(flags["config"], {}).settings.store or ""
    same = without_secrets(configured) == without_secrets(planned.store)
    flags["store"] = store or (None if same else planned.store)
    context.emit_report(context.notebook.apply(planned, approve=True))
