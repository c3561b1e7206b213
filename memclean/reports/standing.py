"""A run as things stand now, and the few sentences that tell the truth of it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memclean.cleaning.doubts import ReviewItem
from memclean.core.plans import AWAITING_APPROVAL, Cause, Change
from memclean.core.report import Report
from memclean.reports.text import label, plural

_NOT_MADE = (Cause.MOVED, Cause.NO_EMBEDDER)


@dataclass(frozen=True)
class Standing:
    """`command` gives a memclean command, by its name and arguments, for this store.

    `held` is what still awaits approval, `undone` and `undoable` are note ids, and `items` the
    doubts that are open. `latest_failure` is the latest clean, if that is another, failed run.
    """

    report: Report
    command: Callable[..., str]
    held: Sequence[Change]
    items: Sequence[ReviewItem]
    undone: frozenset[str]
    undoable: frozenset[str]
    interrupted: bool
    latest_failure: Report | None

    @property
    def verdict(self) -> list[str]:
        """What matters most comes first."""
        report = self.report
        lines = _troubles(report, len(self.held))
        if self.undone:
            some = f"{len(self.undone):,} of this run's {len(report.changes):,} changes"
            verb = "was" if len(self.undone) == 1 else "were"
            whole = len(self.undone) >= len(report.changes)
            lines.insert(0, "This run was undone." if whole else f"{some} {verb} undone.")
        if self.interrupted:
            return [*lines, "It had begun to write. The next run finishes it, or undo cancels it."]
        if settled := len(report.held) - len(self.held):
            done = f"{settled:,} of the {plural(len(report.held), 'held change')}"
            lines.append(f"Settled since: {done}.")
        return [*lines, _changed(report, quiet=not lines, past=bool(self.undone))]


def verdict(report: Report) -> list[str]:
    """The same for a run that has just ended."""
    lines = _troubles(report, len(report.held))
    return [*lines, _changed(report, quiet=not lines)]


def _troubles(report: Report, held: int) -> list[str]:
    lines = []
    if report.failure:
        lines += [f"The {report.command} failed.", _sentence(report.failure)]
    if report.agent_stopped:
        lines.append("The agent may still be stopped.")
    if held:
        lines.append(f"{plural(held, 'change')} {'awaits' if held == 1 else 'await'} approval.")
        lines += [_sentence(s.reason) for s in report.skipped if s.cause in AWAITING_APPROVAL][:1]
    if unfinished := report.unfinished:
        notes = plural(len({note for skip in unfinished for note in skip.ids}), "note")
        lines += [f"Unfinished: {notes} not yet judged.", _sentence(unfinished[0].reason)]
    return lines


def _sentence(reason: str) -> str:
    return f"Cause: {reason.removesuffix('.')}."


def _changed(report: Report, *, quiet: bool, past: bool = False) -> str:
    notes = plural(report.notes_before, "note")
    barred = sum(skip.cause in _NOT_MADE for skip in report.skipped)
    but = f" {plural(barred, 'change')} could not be made." if barred else ""
    if not report.changes:
        return (
            f"Nothing to change in {notes}."
            if quiet and not but
            else f"This run changed no note.{but}"
        )
    counts = sorted(Counter(map(label, report.changes)).items())
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in counts)
    if report.failure:
        return f"It did make changes: {kinds}."
    verb = "Would go" if report.dry_run else "It had gone" if past else "Went"
    lead = "Undone. " if report.command == "undo" and not report.dry_run and not past else ""
    return f"{lead}{verb} from {notes} to {report.notes_after:,}: {kinds}.{but}"
