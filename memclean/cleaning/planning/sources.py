"""Which note states the present fact for an outdated one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.echoes import is_echo, records_a_change
from memclean.cleaning.planning.order import from_the_future, order_doubt, restated
from memclean.core.notes import Note
from memclean.core.plans import Hold
from memclean.core.verdicts import COVERS, Relation, Verdict

_PLAINLY = 0.9
_CARRIED = Verdict(Relation.UNSURE, "Its source has changed again.", 0.0, leans=Relation.CONFLICT)


@dataclass(frozen=True)
class Source:
    """A note that outdates another. `said` is the note itself, or a later one that it absorbed."""

    note: Note
    said: Note
    verdict: Verdict
    doubt: Hold | None = None  # why it may not be the later word after all

    @property
    def rank(self) -> tuple[Any, ...]:
        """Two that plainly outdate one note may be its next values, so the later of them wins."""
        return not self.doubt, min(self.verdict.confidence, _PLAINLY), self.said.age_order


class Sources:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._direct: dict[str, list[Source]] = defaultdict(list)
        for older, newer, verdict in draft.conflicts():
            self._take(older, newer, verdict)
        for holder, claims in draft.claims.items():
            for claim in claims:
                self._inherit(holder, claim.note)
        for note, covered in draft.covers().items():
            for copy, _ in covered:
                if is_echo(draft, copy):
                    self._inherit(copy.id, note, is_copy=True)
        for sources in self._direct.values():
            sources.sort(key=lambda source: source.rank, reverse=True)

    def _take(self, older: Note, newer: Note, verdict: Verdict) -> None:
        draft = self._draft
        if is_echo(draft, newer):
            if not is_echo(draft, older) and records_a_change(draft, older):
                reason = "It echoes a value that had already changed."
                echoed = replace(verdict, reason=reason, quote="")
                self._direct[newer.id].append(Source(older, older, echoed))
            return
        restatement = restated(draft, older, newer, verdict)
        if restatement.by:
            self._direct[newer.id].append(Source(older, *restatement.by))
        else:
            doubt = restatement.hold or from_the_future(draft, newer) or order_doubt(older, newer)
            self._direct[older.id].append(Source(newer, newer, verdict, doubt))

    def _inherit(self, note_id: str, original: Note, *, is_copy: bool = False) -> None:
        """What outdates a note outdates its echo, and any fuller note from before the change."""
        draft = self._draft
        note = draft.notes.get(note_id)
        for other, verdict in draft.partners(original) if note else ():
            if not (note and verdict.outdates) or other is note or order_doubt(original, other):
                continue
            later = is_copy or not (
                order_doubt(note, other) or restated(draft, note, other, verdict).hold
            )
            if later and not is_echo(draft, other) and draft.rules.focus in (None, other.id):
                self._direct[note_id].append(Source(other, other, verdict))

    @property
    def outdated(self) -> list[str]:
        return sorted(self._direct)

    def present(self, note: Note) -> Iterator[Source]:
        """Yield the last word of each chain that starts at the note, the likeliest first."""
        direct = self._direct.get(note.id, [])
        if carried := self._carried(note):
            # Words only ever move on to a later source, so that runs settle.
            later = [each for each in direct if each.said.age_order > carried.said.age_order]
            direct = [carried, *later]
        ranked = sorted(direct, key=lambda source: source.rank, reverse=True)
        return (self._follow(note, source) for source in ranked)

    def _carried(self, note: Note) -> Source | None:
        source = note.annotation and self._draft.notes.get(note.annotation.source)
        if not source:
            return None
        self._draft.ask(note, source)
        known = (each for each in self._direct.get(note.id, ()) if each.note.id == source.id)
        return replace(next(known, Source(source, source, _CARRIED)), doubt=None)

    def _follow(self, note: Note, source: Source) -> Source:
        seen = {note.id, source.note.id}
        while last := self._onward(note, source, seen):
            seen.add(last.note.id)
            source = replace(last, doubt=source.doubt)
        return source

    def _onward(self, note: Note, source: Source, seen: set[str]) -> Source | None:
        """Stop at the first that will do: to ask about them all would pair up a whole flood."""
        later = (each for each in self._direct.get(source.note.id, ()) if not each.doubt)
        return next((e for e in later if e.note.id not in seen and self._bears_on(note, e)), None)

    def _bears_on(self, note: Note, onward: Source) -> bool:
        """A source that is outdated only in part may still be right about this note."""
        direct = self._draft.ask(note, onward.note)
        related = direct is not None and (direct.outdates or direct.relation in COVERS)
        return related or onward.verdict.relation is Relation.CONFLICT
