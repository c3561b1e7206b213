"""What the journal says of today's notes: whom they absorbed, and which edits were memclean's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from memclean.core.notes import Claim, Note
from memclean.core.plans import Kind
from memclean.core.times import parse_time
from memclean.vault.journal import Row, Status


class Lineage:
    def __init__(self, rows: Iterable[Row]) -> None:
        self._absorbed: dict[str, list[Row]] = defaultdict(list)
        self._rewrites: dict[str, list[Row]] = defaultdict(list)
        self._replaced: dict[str, list[str]] = defaultdict(list)
        for row in rows:
            if row.kind is Kind.DUPLICATE and row.status is Status.DONE and row.by:
                self._absorbed[row.by].append(row)
            elif row.kind is Kind.SUPERSEDED and row.status is Status.DONE and row.by:
                self._replaced[row.by].append(row.own_text)
            elif row.kind is Kind.REWRITTEN:
                self._rewrites[row.id].append(row)

    def without_own_edits(self, note: Note) -> Note:
        """Set `updated` back to the last edit that was not memclean's."""
        for row in reversed(self._rewrites.get(note.id, ())):
            if note.updated and parse_time(row.detail["stamped"]) == note.updated:
                note = replace(note, updated=parse_time(row.detail["updated"]))
        return note

    def replaced(self, notes: Iterable[Note]) -> dict[str, list[str]]:
        """Return, by id, the texts of the outdated notes that were removed for each of these."""
        return {note.id: self._replaced[note.id] for note in notes if note.id in self._replaced}

    def claims(self, notes: Mapping[str, Note]) -> list[Claim]:
        """Return the absorbed notes that each of these stands for, however many merges ago."""
        claims: dict[str, Claim] = {}
        open_ends = [Claim(note, note.id) for note in notes.values() if note.id in self._absorbed]
        while open_ends:
            end = open_ends.pop()
            for row in self._absorbed.get(end.note.id, ()):
                if row.id in notes or row.id in claims:
                    continue
                created, updated = (parse_time(row.detail[key]) for key in ("created", "updated"))
                text, said_by = row.own_text, row.detail["speakers"]
                note = Note(row.id, text, created, updated, end.note.scope, said_by)
                vouched = end.vouched and row.detail["by_text"] == end.note.text
                claims[row.id] = Claim(self.without_own_edits(note), end.holder, vouched)
                open_ends.append(claims[row.id])
        return list(claims.values())
