import shlex
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from rich.console import Console

from memclean.app.review import Review
from memclean.cleaning.doubts import ReviewItem
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, OUTDATED, STORE, DryRun
from memclean.cli.stepping import step_through
from memclean.core.errors import UsageError
from memclean.core.files import plain
from memclean.reports.items import title
from memclean.reports.terminal import say, show_item


@command(STORE, COMMON, OUTDATED)
def review(
    context: Context,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="ITEM,...|all", help="Do what they propose; `all` is every doubt."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="ITEM=WHICH", help="Keep both, first, second or none of its notes."),
    ] = None,
    edit: Annotated[
        list[str] | None, typer.Option(metavar="ITEM:N=TEXT", help="Give its note N this text.")
    ] = None,
    list_only: Annotated[bool, typer.Option("--list", help="List the items, and stop.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Decide the few doubts that most affect recall, and the changes that were held back."""
    decisions = context.notebook.review()
    items = decisions.items
    if accept or keep or edit:
        names = [name.strip() for flag in accept or () for name in flag.split(",")]
        _decide(decisions, [name for name in names if name != "all"], keep or [], edit or [])
        if "all" in names:
            _accept_the_rest(decisions, context.err)
    elif list_only or context.as_json or not items or not sys.stdin.isatty():
        where = shlex.join(context.workspace.arguments("user"))
        context.emit({"items": list(map(_listed, items))}, lambda out: _list(out, items, where))
        return
    else:
        step_through(context.out, decisions)
    if decisions.decided or accept:
        context.emit_report(decisions.apply(dry_run=dry_run))


def _decide(decisions: Review, accept: list[str], keep: list[str], edit: list[str]) -> None:
    for flag in keep:
        name, _, choice = flag.partition("=")
        decisions.keep(_part(*_named(decisions, name)), choice)
    for flag in edit:
        name, _, text = flag.partition("=")
        item, number = _named(decisions, name)
        part = _part(item, number) if number and number <= len(item.parts) else item
        decisions.edit(part, text, note=number if part is item else 1)
    for name in accept:
        decisions.accept(_part(*_named(decisions, name)))


def _named(decisions: Review, name: str) -> tuple[ReviewItem, int | None]:
    name, colon, number = name.partition(":")
    if colon and not number.isdecimal():
        raise UsageError(f"after {name}: comes the number of one of its notes")
    return decisions.item(name), int(number) if colon else None


def _part(item: ReviewItem, number: int | None) -> ReviewItem:
    if number is not None and number not in range(1, len(item.parts) + 1):
        raise UsageError(f"note {number} of item {item.name} is not in doubt")
    return item if number is None else item.parts[number - 1]


def _accept_the_rest(decisions: Review, err: Console) -> None:
    for item in (item for item in decisions.items if not item.held):
        for part in filter(decisions.is_open, item.parts):
            if not part.proposal:
                say(err, f"warning: item {item.name} proposes nothing, and stays open", "yellow")
                break
            decisions.accept(part)


def _listed(item: ReviewItem) -> dict[str, Any]:
    return {
        "item": item.name,
        **plain(item.doubts[0]),
        "ids": [note.id for note in item.notes],
        "texts": [note.text for note in item.notes],
        "days": [note.day and str(note.day) for note in item.notes],
        "title": title(item),
        "proposal": item.proposal,
    }


def _list(out: Console, items: Sequence[ReviewItem], where: str) -> None:
    for item in items:
        show_item(out, item, f"item {item.name}")
        out.print()
    say(out, f"Awaiting review: {len(items)}")
    if items:
        say(out, "Decide with --accept ITEM, --keep ITEM=both or --edit ITEM:1=TEXT. Accept all:")
        say(out, f"  memclean review {where} --accept all")
