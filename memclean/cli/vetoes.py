from typing import Annotated

import typer
from rich.console import Console

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.core.errors import MemcleanError
from memclean.core.notes import text_of
from memclean.core.records import Table
from memclean.reports.terminal import hanging, say


@command(STORE, COMMON)
def vetoes(
    context: Context,
    clear: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Clear this veto, or `all`.")
    ] = None,
) -> None:
    """List the changes that you reversed or rejected, or allow them again."""
    workspace = context.workspace
    with workspace.exclusive():
        journal = workspace.journal
        known = {
            str(v.id): v for v in journal.vetoes() if workspace.settings.user in (None, v.user)
        }
        cleared = list(known) if "all" in (clear or ()) else clear or []
        if unknown := set(cleared) - set(known):
            raise MemcleanError(f"there is no veto {min(unknown)!r}")
        journal.clear_vetoes(map(int, cleared))
        left = [veto for name, veto in known.items() if name not in cleared]
    with workspace.store.read() as view:
        stored = view.fetch(Table.NOTES, {note for veto in left for note in veto.notes})
    texts = {note: text_of(record.payload) for note, record in stored.items()}

    def show(out: Console) -> None:
        for veto in left:
            say(out, f"veto {veto.id}, from run {veto.run}", "bold")
            for note in veto.notes:
                hanging(out, "·", f"{note} {veto.text or texts.get(note, '')}")
        say(out, f"Vetoes: {len(left)}" + f" ({len(cleared)} cleared)" * bool(clear))

    context.emit({"vetoes": left, "cleared": list(map(int, cleared))}, show)
