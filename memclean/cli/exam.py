import math
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, QUESTIONS, STORE, TOP_K
from memclean.core.errors import SafetyStopError, UsageError
from memclean.core.files import plain
from memclean.core.plans import Plan
from memclean.exam.marking import ADVICE, Exam
from memclean.reports.terminal import hanging, say, show_totals
from memclean.reports.text import visible

_COLUMNS = {
    "rank_before": ("Before", "the right answer's place in the search before"),
    "rank": ("Place", "the right answer's place in the search; - if it is not found"),
    "worst_rank": ("Worst", "its worst place over the question's wordings"),
    "stale_above": ("Stale", "notes above it that give an outdated answer"),
    "lookalikes_above": ("Other", "other notes above it"),
    "tokens": ("Tokens", "the size of what the agent recalls"),
}


@command(STORE, COMMON, QUESTIONS, TOP_K)
def exam(
    context: Context,
    before: Annotated[
        str | None, typer.Option(metavar="SNAPSHOT", help="Compare with this snapshot.")
    ] = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ask the store as this plan would leave it.")
    ] = None,
    fail_under: Annotated[
        float,
        typer.Option(metavar="PERCENT", help="Exit 4 if fewer answers are in the top k."),
    ] = 0,
) -> None:
    """Ask questions of the store, and see how high each right answer ranks."""
    if not 0 <= fail_under <= 100:
        raise UsageError("--fail-under takes a percentage, from 0 to 100")
    exam = context.notebook.exam(before=before, plan=Plan.load(plan) if plan else None)
    share = exam.percent_in_top_k
    failed = share < fail_under

    def show(out: Console) -> None:
        _show(out, exam)
        if failed:
            found = f"{math.floor(share * 10) / 10:g}% of the answers are in the top {exam.top_k}"
            say(out, f"Failed: {found}, under {fail_under:g}%.", "bold red")

    context.emit(
        plain(exam) | {"percent_in_top_k": share}, show, SafetyStopError.exit_code * failed
    )


def _show(out: Console, exam: Exam) -> None:
    shown = {k: v for k, v in _COLUMNS.items() if exam.totals_before or k != "rank_before"}
    columns = (Column(title, justify="right", no_wrap=True) for title, _ in shown.values())
    table = Table("Question", *columns, box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for row in exam.worst_first:
        diagnosis = f" {row.diagnosis}" * (row.diagnosis != "retrieved")
        figures = (getattr(row, key) for key in shown)
        table.add_row(
            Text.assemble(visible(row.question), (diagnosis, "yellow")),
            *("-" if figure is None else str(figure) for figure in figures),
        )
    out.print(table)
    out.print()
    for title, meaning in shown.values():
        hanging(out, f"{title:<7}", meaning, "dim")
    show_totals(out, exam)
    for name in sorted({row.diagnosis for row in exam.questions}):
        hanging(out, "·", f"{name}: {ADVICE[name]}")
