from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from memclean.app.conversations import LIMITS, compact_into
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, COMPACTING, JUDGE, Conversation, Session, Table
from memclean.conversations.sources import N8N_TABLE, read
from memclean.core.errors import UsageError
from memclean.core.files import plain
from memclean.reports.terminal import say, show_settings

_PARTLY_DONE = 3


@command({"config": COMMON["config"]}, COMPACTING, JUDGE)
def compact(
    context: Context,
    conversation: Conversation,
    output: Annotated[Path, typer.Option(help="Where the result goes.", metavar="FILE")],
    window: Annotated[
        int | None,
        typer.Option(help="Act only if it is too long for this window.", metavar="TOKENS"),
    ] = None,
    session: Session = None,
    table: Table = N8N_TABLE,
) -> None:
    """Summarise the middle of a long conversation, into a new file."""
    if window is not None and context.flags["ratio"] is not None:
        raise UsageError("give --ratio or --window, not both")
    result = compact_into(output, read(conversation, session, table), window, context.configuration)
    used = [*LIMITS, "judge"]
    if context.configuration.settings.judge != "embedded":
        used += ["model", "base_url", "context"]
    settings = {key: context.configuration.effective()[key] for key in used}
    chosen = [key for key in used if settings[key]["value"] is not None]
    if result.failure:
        say(context.err, f"warning: {result.failure}; picked sentences instead", "yellow")

    def show(out: Console) -> None:
        show_settings(out, settings, always=chosen)
        if not result.compacted:
            say(out, f"Not compacted: {result.reason}. {output} is an unchanged copy.", "bold")
            return
        say(out, f"Compacted: {result.reason}.")
        say(out, f"Summariser: {result.summariser}, over {result.summarised:,} messages.")
        if result.rejected:
            say(out, f"Dropped {result.rejected} of its sentences for figures or names never said.")
        say(
            out,
            f"Went from {result.messages_before:,} messages and about {result.tokens_before:,} "
            f"tokens to {result.messages_after:,} and {result.tokens_after:,}, in {output}.",
            "bold",
        )

    data = {key: value for key, value in plain(result).items() if key != "messages"}
    data |= {"output": str(output), "window": window, "settings": settings}
    context.emit(data, show, _PARTLY_DONE if result.failure else 0)
