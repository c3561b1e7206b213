from typing import Annotated

import typer
from rich.console import Console

from memclean.cli.context import Context, command
from memclean.cli.options import Conversation, Session, Table
from memclean.conversations.drift import Quote, diagnose
from memclean.conversations.sources import N8N_TABLE, read
from memclean.core.files import plain
from memclean.reports.terminal import hanging, say

_TITLES = {
    "never_said": "Never said",
    "outside_window": "Outside the window",
    "lost_in_compaction": "Lost in a compaction",
    "drift": "Drift",
}


@command()
def drift(
    context: Context,
    conversation: Conversation,
    question: Annotated[str, typer.Option(help="What the agent was asked.", metavar="TEXT")],
    answer: Annotated[str, typer.Option(help="The right answer, as it was said.", metavar="TEXT")],
    window: Annotated[
        int | None,
        typer.Option(help="The agent is sent only the last N interactions.", metavar="N", min=1),
    ] = None,
    session: Session = None,
    table: Table = N8N_TABLE,
) -> None:
    """Tell why an agent missed something in a conversation, and what would cure it."""
    source = read(conversation, session, table)
    found = diagnose(source.messages, question, answer, window, source.dropped)

    def show(out: Console) -> None:
        say(out, _TITLES[found.diagnosis] + ("" if found.certain else " (not certain)"), "bold")
        say(out, found.reason)
        if found.said:
            hanging(out, "=", _line(found.said), "green")
        for quote in found.look_alikes:
            hanging(out, "~", _line(quote), "yellow")
        say(out, f"Cure: {found.cure}")

    context.emit(plain(found), show)


def _line(quote: Quote) -> str:
    return f"{quote.speaker}, interaction {quote.interaction}: {quote.text}"
