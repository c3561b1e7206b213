"""Changes that a person orders: `retire`, and the decisions of a review."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from memclean.app.cleaning import carry_out
from memclean.app.finding import find_stored
from memclean.app.planning import empty_plan
from memclean.app.recording import started
from memclean.app.workspace import Workspace
from memclean.cleaning.planning.annotating import follow_sources
from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.holds import protection
from memclean.core.changes import compose
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.notes import Note, digest_of, read_note, text_parts
from memclean.core.plans import Cause, Kind
from memclean.core.report import Report
from memclean.core.verdicts import Findings, NoteVerdict, Says


class Orders:
    """A `draft` of some notes and of those that carry their words, which follow them at once."""

    def __init__(self, workspace: Workspace, notes: Iterable[Note]) -> None:
        self._workspace = workspace
        named = {note.id: note for note in notes}
        self._seen = {note.id: note for note in self._carriers(named)} | named
        self.draft = Draft(self._seen.values(), (), Findings(), workspace.rules(), ())

    def _carriers(self, sources: Collection[str]) -> list[Note]:
        with self._workspace.store.read() as view:
            return [
                read_note(note_id, payload)
                for note_id, payload in view.payloads()
                if (carried := text_parts(note_id, payload)[1]) and carried.source in sources
            ]

    def check(self, notes: Iterable[Note]) -> None:
        """A note that a person has read and named is not too young."""
        for note in notes:
            hold = protection(note, self.draft.rules)
            if hold and hold.cause is not Cause.TOO_YOUNG:
                raise MemcleanError(f"{note.id} cannot be changed: {hold.reason}")

    def carry_out(self, report: Report) -> Report:
        follow_sources(self.draft)
        changes = tuple(compose(self.draft.steps))
        expects = {n: digest_of(self._seen[n].payload) for c in changes for n in c.involved}
        with self._workspace.store.read() as view:
            notes = self._workspace.census(view, to_change=True).notes
        plan = empty_plan(self._workspace, notes)
        return carry_out(self._workspace, report, replace(plan, changes=changes, expects=expects))


def retire(workspace: Workspace, names: Sequence[str], *, dry_run: bool) -> Report:
    if not names:
        raise UsageError("name a note to retire")
    with started(workspace, "retire", dry_run=dry_run) as report:
        notes = {note.id: note for note in (find_stored(workspace, name) for name in names)}
        orders = Orders(workspace, notes.values())
        orders.check(notes.values())
        for note in notes.values():
            orders.draft.remove(Kind.RETIRED, note, None, NoteVerdict(Says.YES, "You named it."))
        return orders.carry_out(report)
