from typing import Annotated

import typer
from rich.console import Console

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.core.files import plain
from memclean.reports.terminal import hanging, say


@command(STORE, COMMON)
def vetoes(
    context: Context,
    clear: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Clear this veto, or `all`.")
    ] = None,
) -> None:
    """List the changes that you reversed or rejected, or allow them again."""
    found = context.notebook.vetoes(clear=clear or ())

    def show(out: Console) -> None:
        for veto in found.vetoes:
            say(out, f"veto {veto.id}, from run {veto.run}", "bold")
            for note in veto.notes:
                hanging(out, "·", f"{note} {veto.text or found.texts.get(note, '')}")
        say(out, f"Vetoes: {len(found.vetoes)}" + f" ({len(found.cleared)} cleared)" * bool(clear))

    context.emit(plain(found), show)
