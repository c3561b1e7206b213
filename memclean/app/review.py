"""The items that wait for a person, and what that person's decisions come to."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from memclean.app.cleaning import carry_out
from memclean.app.history import last_clean
from memclean.app.planning import empty_plan
from memclean.app.recording import started
from memclean.app.workspace import Workspace
from memclean.cleaning.planning.holds import protection
from memclean.core.changes import compose
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.masking import same_but_for_keys
from memclean.core.notes import Note, digest_of, new_text_fault, read_note
from memclean.core.plans import AWAITING_APPROVAL, Change, Kind, Skip
from memclean.core.records import Table
from memclean.core.report import Report
from memclean.core.selection import user_of
from memclean.core.vetoes import Veto, Vetoes

_REASON = "Decided in review."


class Choice(StrEnum):
    """What to keep of an item's notes."""

    BOTH = "both"
    FIRST = "first"
    SECOND = "second"
    NONE = "none"


@dataclass(frozen=True)
class Item:
    """One or two notes. `name` stays the same from night to night."""

    skip: Skip
    notes: tuple[Note, ...]

    @property
    def name(self) -> str:
        return hashlib.sha256(json.dumps(sorted(self.skip.ids)).encode()).hexdigest()[:8]


def open_items(workspace: Workspace) -> list[Item]:
    """Return the last clean's items that are still open, surest first."""
    clean = last_clean(workspace)
    skips = list(_reviewable(clean[1])) if clean else []
    if not skips:
        return []
    with workspace.store.read() as view:
        records = view.fetch(Table.NOTES, {note for skip in skips for note in skip.ids})
    notes = {
        n: read_note(n, r.payload) for n, r in records.items() if r.payload in workspace.selection
    }
    vetoes = Vetoes(workspace.journal.vetoes())
    items = {}
    for skip in skips:
        item = Item(skip, tuple(notes[note] for note in skip.ids if note in notes))
        first, last = skip.ids[0], skip.ids[-1]
        vetoed = vetoes.between(first, last) if first != last else vetoes.alone(first, _alone(skip))
        if _unchanged(item) and not vetoed:
            items[item.name] = item
    return sorted(items.values(), key=lambda item: -(item.skip.confidence or 0))


def _unchanged(item: Item) -> bool:
    texts = zip(item.notes, item.skip.texts, strict=False)
    same = (same_but_for_keys(t, n.text) or same_but_for_keys(t, n.whole) for n, t in texts)
    return len(item.notes) == len(item.skip.ids) and all(same)


def _alone(skip: Skip) -> Kind:
    return Kind.JUNK if skip.kind is Kind.JUNK else Kind.EXPIRED


def _reviewable(report: Report) -> Iterator[Skip]:
    waiting = {
        n: skip for skip in report.skipped if skip.cause in AWAITING_APPROVAL for n in skip.ids
    }
    yield from (skip for skip in report.skipped if skip.for_review)
    for change in (change for change in report.held if change.removes and change.id in waiting):
        ids = (change.id, change.by) if change.by else (change.id,)
        reason = f"{change.reason} Held because {waiting[change.id].reason}"
        texts = (change.text, change.by_text)[: len(ids)]
        yield Skip(ids, waiting[change.id].cause, reason, texts, change.confidence, change.kind)


class Review:
    """The open `items`, and the decisions on them that `apply` carries out."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.items = open_items(workspace)
        self._rules = workspace.rules()
        self._steps: list[Change] = []
        self._vetoes: list[Veto] = []
        self._expects: dict[str, str] = {}

    @property
    def decided(self) -> bool:
        return bool(self._steps or self._vetoes)

    def item(self, name: str) -> Item:
        if found := next((item for item in self.items if item.name == name), None):
            return found
        raise MemcleanError(f"no open item is called {name!r}; `memclean review --list` shows them")

    def overtaken(self, item: Item) -> bool:
        """Tell whether an earlier decision removed or rewrote one of the item's notes."""
        return any(step.id in item.skip.ids for step in self._steps)

    def keep(self, item: Item, choice: str) -> None:
        """Keep "both" of the item's notes, the "first", the "second" or "none"."""
        if choice not in tuple(Choice):
            raise UsageError("keep both, first, second or none")
        first, *rest = item.notes
        if choice == Choice.BOTH or (choice == Choice.FIRST and not rest):
            kind = "" if rest else _alone(item.skip)
            self._vetoes.append(Veto(item.skip.ids, kind=kind, user=user_of(first.payload)))
        elif (choice == Choice.NONE) == bool(rest):
            valid = "both, first or second" if rest else "first or none"
            raise UsageError(f"item {item.name} takes {valid}")
        elif not rest:
            self._take(item, [Change(_alone(item.skip), first.id, None, _REASON, first.text)])
        else:
            kept, gone = item.notes if choice == Choice.FIRST else item.notes[::-1]
            kind = item.skip.kind or Kind.SUPERSEDED
            self._take(item, [Change(kind, gone.id, kept.id, _REASON, gone.text, kept.text)])

    def edit(self, item: Item, text: str) -> None:
        """Put one text in the place of the item's notes, under the last one's id."""
        if fault := new_text_fault(text := text.strip()):
            raise UsageError(fault)
        *rest, kept = item.notes
        ids = tuple(note.id for note in rest)
        steps = [
            Change(Kind.REWRITTEN, kept.id, None, _REASON, kept.text, new_text=text, depends=ids)
        ]
        kind = item.skip.kind or Kind.SUPERSEDED
        steps += [Change(kind, gone.id, kept.id, _REASON, gone.text, text) for gone in rest]
        self._take(item, steps)

    def _take(self, item: Item, steps: list[Change]) -> None:
        if self.overtaken(item):
            raise UsageError(f"another decision already changes a note of item {item.name}")
        for note in item.notes:
            hold = protection(note, self._rules)
            if hold and any(step.id == note.id for step in steps):
                raise MemcleanError(f"{note.id} cannot be changed: {hold.reason}")
            self._expects[note.id] = digest_of(note.payload)
        self._steps += steps

    def apply(self) -> Report:
        workspace = self._workspace
        with started(workspace, "review") as report:
            workspace.journal.add_vetoes(report.run, self._vetoes)
            plan = empty_plan(workspace, workspace.count_notes())
            changes = tuple(compose(self._steps))
            return carry_out(
                workspace, report, replace(plan, changes=changes, expects=self._expects)
            )
