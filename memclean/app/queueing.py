"""The store's review queue: what a run adds to it, and what in it is still open."""

from collections.abc import Iterable, Iterator

from memclean.app.history import last_clean
from memclean.app.workspace import Workspace
from memclean.cleaning.doubts import ReviewItem, item_of, topics, within_budget
from memclean.core.errors import MemcleanError
from memclean.core.notes import Note, read_note
from memclean.core.plans import AWAITING_APPROVAL, Kind, Skip
from memclean.core.records import Table
from memclean.core.report import Report
from memclean.core.selection import user_of
from memclean.core.vetoes import Vetoes
from memclean.vault.queue import is_about, read_queue, sealed, write_queue


def update_queue(workspace: Workspace, report: Report) -> None:
    """A whole, real clean has the last word on the notes that it read. Other runs only add."""
    final = report.command == "clean" and not report.dry_run and not report.unfinished
    raised = list(_raised(report))
    if not raised and not final:
        return
    kept = [
        doubt
        for doubt, notes in _still_open(workspace, _queued(workspace))
        if not final or notes[0].payload not in workspace.selection
    ]
    write_queue(workspace.state.queue, {doubt.ids: doubt for doubt in (*kept, *raised)}.values())


def open_items(workspace: Workspace) -> list[ReviewItem]:
    """Return each user's few topics, those that most affect recall first; then held changes."""
    doubts: list[Skip] = []
    held: list[Skip] = []
    notes: dict[str, Note] = {}
    for doubt, about in _still_open(workspace, _queued(workspace)):
        if all(note.payload in workspace.selection for note in about):
            (held if doubt.cause in AWAITING_APPROVAL else doubts).append(doubt)
            notes |= {note.id: note for note in about}
    rules = workspace.rules()
    users = {note.id: user_of(note.payload) for note in notes.values()}
    chosen = (*within_budget(doubts, users, rules.max_review), *topics(held))
    return [item_of(topic, notes, rules) for topic in chosen]


def _queued(workspace: Workspace) -> list[Skip]:
    if workspace.state.queue.exists():
        try:
            return read_queue(workspace.state.queue)
        except MemcleanError as error:  # every doubt comes up again, so none is worth stopping for
            workspace.warn(f"{error}; the review queue starts again from the last clean")
    clean = last_clean(workspace)  # format 1 has no queue but the last report
    return list(_raised(clean[1])) if clean else []


def _raised(report: Report) -> Iterator[Skip]:
    waiting = {
        n: skip for skip in report.skipped if skip.cause in AWAITING_APPROVAL for n in skip.ids
    }
    yield from (sealed(skip) for skip in report.skipped if skip.for_review)
    for change in (change for change in report.held if change.removes and change.id in waiting):
        ids = (change.id, change.by) if change.by else (change.id,)
        reason = f"{change.reason} Held because {waiting[change.id].reason}"
        texts = (change.text, change.by_text)[: len(ids)]
        yield sealed(
            Skip(ids, waiting[change.id].cause, reason, texts, change.confidence, change.kind)
        )


def _still_open(workspace: Workspace, doubts: Iterable[Skip]) -> Iterator[tuple[Skip, list[Note]]]:
    if not (doubts := list(doubts)):
        return
    with workspace.store.read() as view:
        records = view.fetch(Table.NOTES, {note for doubt in doubts for note in doubt.ids})
    vetoes = Vetoes(workspace.journal.vetoes())
    for doubt in doubts:
        notes = [read_note(n, records[n].payload) for n in doubt.ids if n in records]
        intact = len(notes) == len(doubt.ids) and is_about(doubt, notes)
        if intact and not _settled(doubt, notes[0], vetoes):
            yield doubt, notes


def _settled(doubt: Skip, first: Note, vetoes: Vetoes) -> bool:
    if len(doubt.ids) == 1:
        return bool(vetoes.alone(first.id, doubt.kind or Kind.EXPIRED))
    carried = first.carries(doubt.ids[-1]) and doubt.cause not in AWAITING_APPROVAL
    return carried or bool(vetoes.between(first.id, doubt.ids[-1]))
