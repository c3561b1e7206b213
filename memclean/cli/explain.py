from typing import Annotated

import typer
from rich.console import Console

from memclean.app.explain import NoteStory, PairStory, Ranking
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, SEARCH, STORE
from memclean.core.errors import UsageError
from memclean.core.files import plain
from memclean.core.masking import masked_data
from memclean.reports.terminal import hanging, say


@command(STORE, COMMON, SEARCH)
def explain(
    context: Context,
    note: Annotated[
        list[str] | None,
        typer.Option(metavar="ID|WORDS", help="A note. Give two to learn why they stay apart."),
    ] = None,
    question: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Show what it recalls.")
    ] = None,
) -> None:
    """Show a note's history, why two notes stay apart, or what a question recalls."""
    names = note or []
    if (
        bool(names) == bool(question)
        or len(names) > 2
        or not all(map(str.strip, names or [question or ""]))
    ):
        raise UsageError("give --note once or twice, or --question")
    if question:
        ranking = context.notebook.explain_question(question)
        context.emit(plain(ranking), lambda out: _show_ranking(out, ranking))
    elif len(names) == 2:
        pair = masked_data(context.notebook.explain_pair(*names))
        context.emit(plain(pair) | {"pass": pair.found_by}, lambda out: _show_pair(out, pair))
    else:
        story = masked_data(context.notebook.explain(names[0]))
        context.emit(plain(story), lambda out: _show_note(out, story))


def _show_ranking(out: Console, answer: Ranking) -> None:
    for hit in answer.ranking:
        hanging(out, f"{hit['rank']:>2}  {hit['score']:.3f}  {hit['day']} ", hit["text"])
    if not answer.ranking:
        say(out, "The search returns nothing.")


def _show_note(out: Console, answer: NoteStory, *, skips: bool = True) -> None:
    written = f", written {answer.created}" if answer.created else ""
    say(
        out,
        f"{answer.id}: {'in the store' if answer.in_store else 'archived'}{written}",
        "bold",
    )
    hanging(out, "", answer.text)
    for event in answer.history:
        own = event["id"] == answer.id
        what = event["kind"] if own else f"took the place of {event['id']} ({event['kind']})"
        say(
            out,
            f"  run {event['run']}: {what}" + f", {event['status']}" * (event["status"] != "done"),
        )
        for sign, key in (("-", "text"), ("+", "new_text"), ("=", "by_text")):
            if event[key] and event[key] != answer.text:
                hanging(out, sign, event[key])
        hanging(out, "", event["reason"], "dim")
    for skip in answer.skipped if skips else ():
        say(out, f"  the last clean left it alone: {skip.cause}")
        for text in set(skip.texts) - {answer.text}:
            hanging(out, "·", text)
        hanging(out, "", skip.reason, "dim")
    if skips and not answer.history and not answer.skipped:
        say(out, "  No run has changed it or held it back.")


def _show_pair(out: Console, answer: PairStory) -> None:
    for note in answer.notes:
        _show_note(out, note, skips=False)
    verdict = answer.verdict
    out.print()
    if answer.cosine is not None:
        hanging(out, "Cosine: ", f"{answer.cosine:.3f}")
        hanging(out, "Pass:   ", answer.found_by or "none brings them together")
        hanging(out, "Verdict:", f"{verdict.relation}. {verdict.reason}" if verdict else "none")
    hanging(out, "Cause:  ", f"{answer.cause}: {answer.reason}", "bold")
