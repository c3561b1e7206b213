"""A run in a few plain lines, for a chat message or a mail."""

import shlex
import textwrap

from memclean.core.plans import Change, Kind
from memclean.reports.items import title, waiting
from memclean.reports.standing import Standing
from memclean.reports.text import certainty, diff_lines, label, least_certain, visible

_CHANGES_SHOWN = 3
_ITEMS_SHOWN = 5
_WARNINGS_SHOWN = 3
_QUOTE = 110


def digest(standing: Standing) -> str:
    report = standing.report
    first, *rest = standing.verdict
    head = [f"memclean: {first}", *rest, *report.warnings[:_WARNINGS_SHOWN]]
    if standing.latest_failure:
        head.append(f"The latest clean failed: {standing.latest_failure.failure}")
    if standing.held and report.plan:
        head.append(f"Approve: {shlex.join(['memclean', 'apply', report.plan])}")
    tail = [f"All of it: {standing.command('report', '--run', report.run)}"]
    parts = (head, _changes(standing), _decisions(standing), tail)
    return "\n\n".join("\n".join(map(visible, lines)) for lines in parts if lines) + "\n"


def _changes(standing: Standing) -> list[str]:
    report = standing.report
    doubtful = least_certain(report.changes) & standing.undoable
    shown = sorted((c for c in report.changes if c.id in doubtful), key=lambda c: c.confidence)
    lines = [line for change in shown[:_CHANGES_SHOWN] for line in _change(change)]
    if shown:
        undo = standing.command("undo", "--note", shown[0].id)
        lines = ["Least certain:", *lines, f"Undo one: {undo}"]
    if standing.undoable:
        lines.append(f"Undo the run: {standing.command('undo', '--run', report.run)}")
    return lines


def _change(change: Change) -> list[str]:
    words = {"-": "was", "+": "now", "=": "kept", "·": "note"}
    words |= {"+": "added"} if change.kind is Kind.ANNOTATED else {}
    words |= {"-": "archived"} if change.removes else {}
    lines = (f"  {words[sign]}: {_quoted(text)}" for sign, text, _ in diff_lines(change))
    return [", ".join(filter(None, (f"{change.id}: {label(change)}", certainty(change)))), *lines]


def _decisions(standing: Standing) -> list[str]:
    items = standing.items
    lines = [waiting(len(items), standing.report.doubts_left_out)]
    for item in items[:_ITEMS_SHOWN]:
        lines.append(f"- {title(item)}: {_quoted(item.notes[0].text)}")
    return [*lines, f"Decide: {standing.command('review')}"] if items else [*filter(None, lines)]


def _quoted(text: str) -> str:
    shown = visible(text)
    return shown if len(shown) <= _QUOTE else f"{textwrap.wrap(shown, _QUOTE)[0]}…"
