import sys
from typing import Annotated

import typer
from rich.console import Console

from memclean.app.review import Choice, Item, Review
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, STORE
from memclean.core.errors import MemcleanError
from memclean.core.files import plain
from memclean.reports.terminal import hanging, say

_FOR_TWO = "[b] keep both  [1] keep 1  [2] keep 2  [e] edit  [s] skip  [q] finish"
_FOR_ONE = "[k] keep  [r] remove  [e] edit  [s] skip  [q] finish"
_KEYS = {
    2: {"b": Choice.BOTH, "1": Choice.FIRST, "2": Choice.SECOND},
    1: {"k": Choice.FIRST, "r": Choice.NONE},
}


@command(STORE, COMMON)
def review(
    context: Context,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="ITEM=WHICH", help="Keep both, first, second or none of its notes."),
    ] = None,
    edit: Annotated[
        list[str] | None, typer.Option(metavar="ITEM=TEXT", help="Put this text in their place.")
    ] = None,
    list_only: Annotated[bool, typer.Option("--list", help="List the items, and stop.")] = False,
) -> None:
    """Settle what the last clean was unsure of or held back, surest first."""
    decisions = context.notebook.review()
    items = decisions.items
    if keep or edit:
        _decide_by_flags(keep or [], edit or [], decisions)
    elif list_only or context.as_json or not items or not sys.stdin.isatty():
        listed = [{"item": item.name, **plain(item.skip)} for item in items]
        context.emit({"items": listed}, lambda out: _list(out, items))
        return
    else:
        _step_through(context.out, items, decisions)
    if decisions.decided:
        context.emit_report(decisions.apply())


def _decide_by_flags(keep: list[str], edit: list[str], decisions: Review) -> None:
    for flag in (*keep, *edit):
        name, _, value = flag.partition("=")
        if flag not in keep:
            decisions.edit(decisions.item(name), value)
        else:
            decisions.keep(decisions.item(name), value)


def _show(out: Console, item: Item, title: str) -> None:
    confidence = f", {item.skip.confidence:.0%}" if item.skip.confidence else ""
    say(out, f"{title}: {item.skip.cause}{confidence}", "bold")
    for number, note in enumerate(item.notes, 1):
        hanging(out, f"  {number}  {note.day or 'no date'!s:<10} ", note.text, "cyan")
    hanging(out, "    ", item.skip.reason, "dim")


def _list(out: Console, items: list[Item]) -> None:
    for item in items:
        _show(out, item, f"item {item.name}")
    say(out, f"Awaiting review: {len(items)}")


def _step_through(out: Console, items: list[Item], decisions: Review) -> None:
    for number, item in enumerate(items, 1):
        if decisions.overtaken(item):
            continue
        out.print()
        _show(out, item, f"{number} of {len(items)}")
        try:
            while not _ask(out, item, decisions):
                pass
        except EOFError:
            return


def _ask(out: Console, item: Item, decisions: Review) -> bool:
    """Return whether the answer settled or skipped the item."""
    say(out, _FOR_TWO if len(item.notes) == 2 else _FOR_ONE)
    key = input("> ").strip().lower()
    if key == "q":
        raise EOFError
    choices = _KEYS[len(item.notes)]
    try:
        if key == "e":
            decisions.edit(item, input("New text: "))
        elif key in choices:
            decisions.keep(item, choices[key])
    except MemcleanError as error:
        say(out, str(error), "yellow")
        return False
    return key in ("e", "s", *choices)
