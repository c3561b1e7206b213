from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, QUESTIONS, STORE, TOP_K
from memclean.core.files import plain
from memclean.core.plans import Plan
from memclean.exam.marking import ADVICE
from memclean.reports.terminal import hanging, show_totals
from memclean.reports.text import visible


@command(STORE, COMMON, QUESTIONS, TOP_K)
def exam(
    context: Context,
    before: Annotated[
        str | None, typer.Option(metavar="SNAPSHOT", help="Compare with this snapshot.")
    ] = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ask the store as this plan would leave it.")
    ] = None,
) -> None:
    """Ask questions of the store, and see how high each right answer ranks."""
    exam = context.notebook.exam(before=before, plan=Plan.load(plan) if plan else None)
    context.emit(plain(exam), lambda out: _show(out, plain(exam)))


def _show(out: Console, results: dict[str, Any]) -> None:
    figures = {
        "Rank": "rank",
        "Worst": "worst_rank",
        "Stale": "stale_above",
        "Alike": "lookalikes_above",
        "Tokens": "tokens",
    }
    if results["totals_before"]:
        figures = {"Was": "rank_before"} | figures
    columns = (Column(title, justify="right", no_wrap=True) for title in figures)
    table = Table("Question", *columns, box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for row in results["questions"]:
        missed = row["diagnosis"] != "retrieved"
        question = Text.assemble(
            visible(row["question"]), (f" {row['diagnosis']}" * missed, "yellow")
        )
        table.add_row(
            question, *("-" if row[key] is None else str(row[key]) for key in figures.values())
        )
    out.print(table)
    show_totals(out, results)
    for diagnosis in sorted({row["diagnosis"] for row in results["questions"]}):
        hanging(out, "·", f"{diagnosis}: {ADVICE[diagnosis]}")
