"""`review` in a terminal, an item at a time."""

import readline
from contextlib import suppress

from rich.console import Console

from memclean.app.review import Choice, Review
from memclean.cleaning.doubts import ReviewItem
from memclean.core.errors import MemcleanError
from memclean.reports.terminal import say, show_edit, show_item
from memclean.reports.text import visible


def step_through(out: Console, decisions: Review) -> None:
    with suppress(EOFError):
        for number, item in enumerate(decisions.items, 1):
            _settle(out, decisions, item, f"{number} of {len(decisions.items)}")


def _settle(out: Console, decisions: Review, item: ReviewItem, heading: str) -> None:
    if not decisions.is_open(item):
        return
    out.print()
    show_item(out, item, heading)
    while True:
        try:
            if _ask(out, decisions, item, heading):
                return
        except MemcleanError as error:
            say(out, str(error), "yellow")


def _choices(item: ReviewItem) -> dict[str, tuple[str, Choice]]:
    if not item.other:
        return {"k": ("keep", Choice.FIRST), "r": ("remove", Choice.NONE)}
    last = str(len(item.notes))
    first = "keep only 1" if len(item.notes) == 2 else f"keep all but {last}"
    return {
        "b": ("all are true", Choice.BOTH),
        "1": (first, Choice.FIRST),
        last: (f"keep only {last}", Choice.SECOND),
    }


def _ask(out: Console, decisions: Review, item: ReviewItem, heading: str) -> bool:
    """Return whether the answer settled or skipped the item."""
    choices = _choices(item)
    edits = {f"e{number}": number for number in range(1, len(item.notes) + 1)}
    merges = len(item.notes) == 2 and not item.doubts[0].partly
    keys = (f"[{key}] {label}" for key, (label, _) in choices.items())
    say(out, "[a] accept  " * bool(item.proposal) + "  ".join(keys))
    more = [
        f"[e1-e{len(edits)}] edit that note" if item.other else "[e] edit",
        "[e] merge" if merges else "",
        "[o] one by one" if len(item.parts) > 1 else "",
        "[s] skip  [q] finish",
    ]
    say(out, "  ".join(filter(None, more)))
    key = input("> ").strip().lower()
    if key == "q":
        raise EOFError
    if key == "e" and merges:
        decisions.edit(item, text := input("New text: "))
        show_edit(out, [note.text for note in item.notes], text)
    elif key in (*edits, "e"):
        return _edit(out, decisions, item, edits.get(key, 1))
    elif key == "a":
        decisions.accept(item)
    elif key in choices:
        decisions.keep(item, choices[key][1])
    elif key == "o":
        for part in item.parts:
            _settle(out, decisions, part, heading)
    return key in ("a", "e", "o", "s", *choices)


def _edit(out: Console, decisions: Review, item: ReviewItem, number: int) -> bool:
    old = item.notes[number - 1].text
    # The line starts as the old text, unless that would put escapes or masks into the note.
    readline.set_startup_hook(lambda: readline.insert_text(old if visible(old) == old else ""))
    try:
        text = input("New text: ")
    finally:
        readline.set_startup_hook()
    show_edit(out, [old], text)
    if agreed := input("Use it? [y/N] ").strip().lower() in ("y", "yes"):
        decisions.edit(item, text, note=number)
    return agreed
