"""A person's decisions on the review queue."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property

from memclean.app.by_hand import Orders
from memclean.app.queueing import open_items
from memclean.app.recording import started
from memclean.app.workspace import Workspace
from memclean.cleaning.doubts import ReviewItem, words_for
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.notes import Note, new_text_fault
from memclean.core.plans import Kind
from memclean.core.report import Report
from memclean.core.selection import user_of
from memclean.core.verdicts import Relation, Verdict
from memclean.core.vetoes import Veto

_DECIDED = Verdict(Relation.CONFLICT, "Decided in review.")


class Choice(StrEnum):
    """What to keep of an item's notes."""

    BOTH = "both"
    FIRST = "first"
    SECOND = "second"
    NONE = "none"


class Review:
    """The open `items`, and the decisions on them that `apply` carries out."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.items = open_items(workspace)
        self._vetoes: list[Veto] = []
        self._decided: set[str] = set()

    @cached_property
    def _orders(self) -> Orders:
        return Orders(self._workspace, (note for item in self.items for note in item.notes))

    @property
    def decided(self) -> bool:
        return bool(self._decided)

    def item(self, name: str) -> ReviewItem:
        """Find an item, or one of its `parts`, by name."""
        known = (each for item in self.items for each in (item, *item.parts))
        if found := next((item for item in known if item.name == name), None):
            return found
        raise MemcleanError(f"no open item is called {name!r}")

    def is_open(self, item: ReviewItem) -> bool:
        """Tell whether no decision so far has settled the item, or taken away one of its notes."""
        undecided = self._decided.isdisjoint(part.name for part in item.parts)
        return undecided and all(map(self._orders.draft.current, item.notes))

    def accept(self, item: ReviewItem) -> None:
        """Do what the item proposes: annotate the notes in doubt, or archive them."""
        if item.proposal is None:
            raise UsageError(f"item {item.name} proposes nothing; choose what to keep, or edit")
        if item.proposal is not Kind.ANNOTATED or not item.other:
            self._remove(item, item.in_doubt, item.other)
            return
        self._decide(item, item.in_doubt)
        draft = self._orders.draft
        for note in item.in_doubt:
            draft.annotate(draft.notes[note.id], words_for(note, item.other, draft.rules), _DECIDED)

    def keep(self, item: ReviewItem, choice: str) -> None:
        """Keep "both" sides, the "first" (those in doubt), the "second", or "none" of one note."""
        if choice not in tuple(Choice):
            raise UsageError("keep both, first, second or none")
        other = item.other
        if choice == Choice.BOTH or (choice == Choice.FIRST and not other):
            self._decide(item, ())
            kind, user = "" if other else item.kind, user_of(item.notes[0].payload)
            self._vetoes += [Veto(doubt.ids, kind=kind, user=user) for doubt in item.doubts]
        elif (choice == Choice.NONE) == bool(other):
            valid = "both, first or second" if other else "first or none"
            raise UsageError(f"item {item.name} takes {valid}")
        elif other and choice == Choice.FIRST:
            self._remove(item, [other], item.in_doubt[-1])
        else:
            self._remove(item, item.in_doubt, other)

    def edit(self, item: ReviewItem, text: str, *, note: int | None = None) -> None:
        """Give the item's note of that number, from 1, a new text.

        With no number, the text is for a partly outdated note, or else takes the place of a pair.
        """
        if fault := new_text_fault(text := text.strip()):
            raise UsageError(fault)
        count = len(item.notes)
        if note not in range(1, count + 1) and (note is not None or count > 2):
            raise UsageError(f"say which note of item {item.name} to edit, from 1 to {count}")
        if note is None and item.doubts[0].partly:
            note = 1
        *replaced, edited = item.notes if note is None else [item.notes[note - 1]]
        self._decide(item, [*replaced, edited])
        draft = self._orders.draft
        kept = draft.rewrite(draft.notes[edited.id], None, replace(_DECIDED, text=text), replaced)
        for gone in replaced:
            draft.remove(item.kind, gone, kept, _DECIDED)

    def _remove(self, item: ReviewItem, notes: Sequence[Note], survivor: Note | None) -> None:
        self._decide(item, notes)
        for note in notes:
            self._orders.draft.remove(item.kind, note, survivor, _DECIDED)

    def _decide(self, item: ReviewItem, changing: Sequence[Note]) -> None:
        if not self.is_open(item):
            raise UsageError(f"another decision already settles a note of item {item.name}")
        self._orders.check(changing)
        self._decided.update(part.name for part in item.parts)

    def apply(self, *, dry_run: bool = False) -> Report:
        """Carry the decisions out as one run. A dry run previews them, and they stay pending."""
        with started(self._workspace, "review", dry_run=dry_run) as report:
            if not dry_run:
                self._workspace.journal.add_vetoes(report.run, self._vetoes)
            return self._orders.carry_out(report)
