"""A report on the terminal. Everything goes through `Text`, so that no note is read as markup."""

import shlex
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from memclean.cleaning.doubts import ReviewItem, topics
from memclean.core.plans import Cause, Change, Skip
from memclean.core.report import Report
from memclean.exam.marking import TOTALS, Exam, exam_in
from memclean.reports.items import difference, effect, grounds, title, waiting
from memclean.reports.standing import verdict
from memclean.reports.text import (
    by_cause,
    certainty,
    diff_lines,
    label,
    least_certain,
    marked_words,
    plural,
    visible,
)

_ALWAYS_SHOWN = ("judge", "twins", "near", "neighbourhood", "scope", "outdated", "max_remove")
_SHOWN_AFTER_A_RUN = 5
_SKIPS_SHOWN = 3
_INDENT = 4
_COLOURS = {"-": "red", "+": "green", "=": "cyan", "·": ""}


def say(console: Console, text: str, style: str = "") -> None:
    """Print a line unwrapped, so that paths and commands can be copied."""
    console.print(Text(visible(text), style), soft_wrap=True)


def hanging(console: Console, lead: str, body: Text | str, style: str = "") -> None:
    """Print text wrapped under a short lead such as a diff's sign."""
    text = body if isinstance(body, Text) else Text(visible(body))
    indent = max(_INDENT, len(lead) + 1)
    for number, line in enumerate(text.wrap(console, max(20, console.width - indent))):
        line.rstrip()
        margin = f"{lead} ".rjust(indent) if number == 0 else " " * indent
        console.print(Text.assemble(margin, line, style=style), soft_wrap=True)


def _marked(pieces: Iterable[tuple[str, bool]]) -> Text:
    return Text.assemble(*((piece, "bold" if new else "") for piece, new in pieces))


def show_edit(console: Console, old_texts: Sequence[str], new: str) -> None:
    for old in old_texts:
        hanging(console, "-", _marked(marked_words(old, new)), _COLOURS["-"])
    hanging(console, "+", _marked(marked_words(new, old_texts[-1])), _COLOURS["+"])


def show_item(console: Console, item: ReviewItem, heading: str) -> None:
    hanging(console, f"{heading}:", title(item), "bold")
    for number, note in enumerate(item.notes, 1):
        hanging(console, f"  {number}  {note.day or 'no date'!s:<10} ", note.text, "cyan")
    if words := difference(item):
        hanging(console, "", words)
    hanging(console, "", f"{grounds(item)} {effect(item)}", "dim")


def show_change(console: Console, change: Change, *, doubtful: bool = False) -> None:
    sure = f"  {certainty(change)}".rstrip()
    mark = ("  ? least certain", "yellow") if doubtful else ""
    console.print(Text.assemble((label(change), "bold"), f" {visible(change.id)}", sure, mark))
    for sign, text, other in diff_lines(change):
        hanging(console, sign, _marked(marked_words(text, other)), _COLOURS[sign])
    hanging(console, "", change.reason, "dim")


def show_changes(console: Console, changes: Sequence[Change], limit: int | None = None) -> None:
    doubtful = least_certain(changes)
    for change in sorted(changes, key=lambda change: change.id not in doubtful)[:limit]:
        show_change(console, change, doubtful=change.id in doubtful)
    if limit is not None and len(changes) > limit:
        say(console, f"... and {len(changes) - limit} more; `memclean report` shows them all")
    if changes:
        console.print()


def _show_skips(console: Console, skips: Sequence[Skip], *, examples: bool) -> None:
    for cause, found in by_cause([s for s in skips if s.cause is not Cause.MINOR_DOUBT]):
        say(console, f"skipped, {cause}: {len(found)}", "bold")
        routine = cause in (Cause.UNSURE, Cause.BOTH_STAND) and not examples
        shown = dict.fromkeys((skip.texts[:2] if examples else (), skip.reason) for skip in found)
        for texts, reason in [] if routine else list(shown)[:_SKIPS_SHOWN]:
            for text in texts:
                hanging(console, "·", text)
            hanging(console, "", reason, "dim")
    if skips:
        console.print()


def show_settings(
    console: Console, settings: dict[str, dict[str, Any]], always: Sequence[str] = _ALWAYS_SHOWN
) -> None:
    by_origin = defaultdict(list)
    for key, setting in settings.items():
        value = setting["value"]
        if key not in ("store", "state_dir") and (setting["origin"] != "default" or key in always):
            items = value if isinstance(value, list) else [value]
            shown = ",".join(
                str(item.get("key") or item["pattern"] if isinstance(item, dict) else item)
                for item in items
            )
            by_origin[setting["origin"]].append(f"{key}={shown}")
    for origin, assignments in by_origin.items():
        line = visible(f"Settings from {origin}: {' '.join(assignments)}")
        for part in textwrap.wrap(
            line,
            console.width,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        ):
            say(console, part, "dim")


def show_totals(console: Console, exam: Exam) -> None:
    before = exam.totals_before
    stages = {"Before": before, "After": exam.totals} if before else {"Now": exam.totals}
    table = Table(f"Exam, {plural(len(exam.questions), 'question')}", box=None, pad_edge=False)
    for stage in stages:
        table.add_column(stage, justify="right")
    for key, (name, form) in TOTALS.items():
        table.add_row(name, *(format(getattr(totals, key), form) for totals in stages.values()))
    console.print()
    console.print(table)
    console.print()


def show_report(console: Console, report: Report, where: str) -> None:
    """`where` is the arguments that name this store and state on a command line."""
    say(console, f"Store: {report.store}", "dim")
    say(console, f"State: {report.state_dir}", "dim")
    show_settings(console, report.settings)
    console.print()
    limit = None if report.dry_run else _SHOWN_AFTER_A_RUN
    show_changes(console, report.changes, limit)
    if report.held:
        say(console, "Waiting for approval:", "bold yellow")
        show_changes(console, report.held, limit)
    _show_skips(console, report.skipped, examples=report.dry_run)
    for number, line in enumerate(verdict(report)):
        say(console, line, "" if number else "bold")
    if report.judge:
        usage = report.usage
        work = f"{usage.pairs_judged:,} pairs in {usage.judge_calls:,} calls"
        tokens = f", {usage.tokens:,} tokens" if usage.tokens else ""
        say(console, f"Judge {report.model or report.judge}: {work}{tokens}.")
        if report.settings["judge"]["origin"] == "default":
            say(
                console,
                "It runs on this machine. For a language model: --judge mem0 or --judge claude.",
                "dim",
            )
    decisions = len(topics(skip for skip in report.skipped if skip.for_review))
    if line := waiting(decisions, report.doubts_left_out):
        say(console, line)
    if decisions:
        say(console, f"  memclean review {where}")
    if exam := exam_in(report):
        show_totals(console, exam)
    if report.snapshot:
        say(console, f"Snapshot {report.snapshot}. To take this run back:")
        say(console, f"  memclean undo {where} --run {report.run}")
    if report.plan:
        verb = (
            f"approve the {plural(len(report.held), 'held change')}" if report.held else "apply it"
        )
        say(console, f"Plan saved. To {verb}:")
        say(console, f"  memclean apply {shlex.quote(report.plan)}")
