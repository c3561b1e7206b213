from rich.console import Console

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, SEARCH, STORE
from memclean.core.files import plain
from memclean.reports.terminal import hanging, say


@command(STORE, COMMON, SEARCH)
def candidates(context: Context) -> None:
    """Show the groups that a language model would read, and their size. Calls no judge."""
    found = context.notebook.candidates()

    def show(out: Console) -> None:
        for group in found.groups:
            say(
                out,
                f"{group['pass']}: {len(group['ids'])} notes, {group['tokens']:,} tokens",
                "bold",
            )
            for text in group["texts"]:
                hanging(out, "·", text)
        say(
            out,
            f"{found.notes:,} notes; a first clean takes about {found.requests:,} requests "
            f"and {found.tokens:,} tokens.",
            "bold",
        )

    context.emit(plain(found), show)
