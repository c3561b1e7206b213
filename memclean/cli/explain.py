from typing import Annotated

import typer
from rich.console import Console

from memclean.app.asking import Hit, Ranking
from memclean.app.explain import NoteStory, PairStory
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, SEARCH, STORE, TOP_K
from memclean.core.errors import UsageError
from memclean.core.files import plain
from memclean.core.masking import masked_data
from memclean.exam.marking import ADVICE
from memclean.reports.terminal import hanging, say


@command(STORE, COMMON, SEARCH, TOP_K)
def explain(
    context: Context,
    note: Annotated[
        list[str] | None,
        typer.Option(metavar="ID|WORDS", help="A note. Give two to learn why they stay apart."),
    ] = None,
    question: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Show what it recalls, and how to mend that.")
    ] = None,
    answer: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The question's right answer.")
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
    if answer is not None and not (question and answer.strip()):
        raise UsageError("--answer takes some text, and goes with --question")
    if question:
        ranking = context.notebook.explain_question(question, answer=answer)
        context.emit(plain(ranking), lambda out: _show_ranking(out, ranking))
    elif len(names) == 2:
        pair = masked_data(context.notebook.explain_pair(*names))
        context.emit(plain(pair) | {"pass": pair.found_by}, lambda out: _show_pair(out, pair))
    else:
        story = masked_data(context.notebook.explain(names[0]))
        context.emit(plain(story), lambda out: _show_note(out, story))


def _show_ranking(out: Console, answer: Ranking) -> None:
    _show_hits(
        out, "The search returns:" if answer.ranking else "It finds nothing.", answer.ranking
    )
    if answer.archived:
        _show_hits(out, "Archived, with the place that each would have:", answer.archived)
    out.print()
    if answer.diagnosis:
        hanging(out, "", f"{answer.diagnosis}: {ADVICE[answer.diagnosis]}", "bold")
    for fix in answer.fixes:
        say(out, f"{fix.when}:")
        say(out, f"  {fix.command}")
    if not answer.diagnosis:
        say(out, "Add --answer TEXT to learn what became of the right answer.", "dim")


def _show_hits(out: Console, heading: str, hits: list[Hit]) -> None:
    say(out, heading, "bold")
    for hit in hits:
        right = "  has the answer" if hit.right else ""
        say(
            out,
            f"{hit.rank:>2}  {hit.id}  {hit.day or 'no date'}  score {hit.score:.3f}{right}",
            "dim",
        )
        hanging(out, "", hit.text, "green" if hit.right else "")


def _show_note(out: Console, answer: NoteStory, *, skips: bool = True) -> None:
    written = f", written {answer.created}" if answer.created else ""
    say(
        out,
        f"{answer.id}: {'in the store' if answer.in_store else 'archived'}{written}",
        "bold",
    )
    hanging(out, "", answer.text)
    for event in answer.history:
        own = event.id == answer.id
        what = event.kind if own else f"took the place of {event.id} ({event.kind})"
        say(
            out,
            f"  run {event.run}: {what}" + f", {event.status}" * (event.status != "done"),
        )
        for sign, text in (("-", event.text), ("+", event.new_text), ("=", event.by_text)):
            if text and text != answer.text:
                hanging(out, sign, text)
        hanging(out, "", event.reason, "dim")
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
