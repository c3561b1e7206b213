"""The journal and the archive, read together."""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from memclean.core.edits import Edit
from memclean.core.plans import Kind
from memclean.core.records import Table, digest
from memclean.vault import archive
from memclean.vault.journal import Journal, Row, Status


class Past:
    """An archived edit counts only if its record is the one that the journal fingerprinted."""

    def __init__(self, journal: Journal, archive_file: Path, warn: Callable[[str], None]) -> None:
        self.journal = journal
        self._archive_file = archive_file
        self._warn = warn
        self.archived = cache(self._archived)

    def _archived(self, run: str) -> dict[tuple[Table, str], Edit]:
        before = {(step.table, step.id): step.before for step in self.journal.steps(run)}
        return {
            (edit.table, edit.id): edit
            for _, edit in archive.sound_edits(self._archive_file, self._warn, run)
            if before.get((edit.table, edit.id)) == digest(edit.before)
        }

    def whole_run(self, run: str) -> list[Edit] | None:
        """Return all of a run's edits, or None if any is missing or altered."""
        edits = self.archived(run)
        for step in self.journal.steps(run):
            edit = edits.get((step.table, step.id))
            if not edit or digest(edit.after) != step.after:
                return None
        return list(edits.values())

    def edit(self, row: Row) -> Edit | None:
        return self.archived(row.run).get((Table.NOTES, row.id))

    def entity_edits(self, run: str) -> list[Edit]:
        return [edit for edit in self.archived(run).values() if edit.table is Table.ENTITIES]

    def live(self, column: Literal["run", "id", "by"], values: Collection[str]) -> list[Row]:
        return [row for row in self.journal.rows(column, values) if row.status is Status.DONE]

    def resting_on(self, since: Mapping[str, str], reworded: Collection[str]) -> list[Row]:
        """Return what each note has taken the place of, from the run given for it onwards."""
        return [
            row
            for row in self.live("by", since)
            if row.run >= since[row.by or ""] and (row.by in reworded or row.kind is Kind.DUPLICATE)
        ]
