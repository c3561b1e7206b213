from typing import Annotated

import typer
from rich.console import Console

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.core.files import plain
from memclean.core.vetoes import Veto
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
            say(out, f"veto {veto.id}, from run {veto.run}: {_bars(veto)}", "bold")
            for note in veto.notes:
                hanging(out, "·", f"{note} {veto.text or found.texts.get(note, '')}")
            if veto.others:
                say(out, f"  and none of these changes {', '.join(veto.returned or veto.notes)}:")
            for note in veto.others:
                hanging(out, "·", f"{note} {found.texts.get(note, '')}")
        say(out, f"Vetoes: {len(found.vetoes)}" + f" ({len(found.cleared)} cleared)" * bool(clear))

    context.emit(plain(found), show)


def _bars(veto: Veto) -> str:
    if veto.watch:
        return "the watch is paused at this value"
    if veto.kind:
        return f"this note is not changed as {veto.kind}"
    return "these notes do not change each other" if veto.notes[1:] else "this note stays as it is"
