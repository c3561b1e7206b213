"""Erasing a user's or a note's data from a state folder. The store itself is not touched."""

import json
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from memclean.core.annotations import Annotation
from memclean.core.edits import Edit
from memclean.core.files import drafts_of, json_bytes, replacing, write_json
from memclean.core.notes import Note, Payload, read_note, text_parts
from memclean.core.payloads import with_annotation
from memclean.core.plans import Change
from memclean.core.records import Record, Table, digest
from memclean.core.report import document, load_report
from memclean.core.selection import user_of
from memclean.vault import archive, snapshots
from memclean.vault.caches import erase_notes, erase_user
from memclean.vault.folder import StateFolder
from memclean.vault.links import links, with_links
from memclean.vault.queue import read_queue, write_queue

_ERASED = "(erased)"


@dataclass
class Erasure:
    """`versions` gathers every text that the notes have had; `others` is everyone else's notes.

    `carried` has the words that other notes took from the note, and `carriers` those notes.
    """

    user: str | None
    note: str | None
    versions: dict[int, Note] = field(default_factory=dict)
    others: set[str] = field(default_factory=set)
    carried: set[str] = field(default_factory=set)
    carriers: set[str] = field(default_factory=set)

    @property
    def ids(self) -> set[str]:
        return {note.id for note in self.versions.values()}

    def covers(self, note_id: str, payload: Payload) -> bool:
        return note_id == self.note or user_of(payload) == self.user

    def see(self, notes: Iterable[tuple[str, Payload]]) -> None:
        for note_id, payload in notes:
            if self.covers(note_id, payload):
                note = read_note(note_id, payload)
                self.versions |= {each.key: each for each in (note, replace(note, watched=True))}
            else:
                self.others.add(note_id)
                if annotation := self._annotation(note_id, payload):
                    self.carried.add(annotation.added)
                    self.carriers.add(note_id)

    def _annotation(self, note_id: str, payload: Payload) -> Annotation | None:
        _, annotation = text_parts(note_id, payload)
        return annotation if annotation and annotation.source == self.note else None

    def scrubbed(self, text: str) -> str:
        for words in self.carried:
            text = text.replace(words, "")
        return text

    def of_change(self, change: Change) -> Change:
        text, new_text = self.scrubbed(change.text), self.scrubbed(change.new_text)
        if self.note in change.involved:
            change = replace(change, by_text=_ERASED, reason=_ERASED)
        return replace(change, text=text, new_text=new_text)

    def spares(self, ids: Iterable[str]) -> bool:
        """A note that only a report remembers could be the user's, so it goes too."""
        named = set(ids)
        return self.note not in named if self.note else bool(named) and named <= self.others

    def of(self, table: Table, record: Record | None) -> Record | None:
        if record is None or self.covers(record.id, record.payload):
            return None
        if table is Table.ENTITIES and self.note in links(record):
            return with_links(record, (note for note in links(record) if note != self.note))
        if self._annotation(record.id, record.payload):
            return record.with_payload(with_annotation(record.id, record.payload, None))
        return record


def notes_kept(state: StateFolder) -> Iterator[tuple[str, Payload]]:
    for folder in snapshots.folders(state.snapshots):
        yield from ((r.id, r.payload) for t, r in snapshots.records(folder) if t is Table.NOTES)
    for entry in archive.entries(state.archive):
        sides = (entry["before"], entry["after"]) if entry["table"] == Table.NOTES else ()
        yield from ((side["id"], side["payload"]) for side in sides if side)


def erase(state: StateFolder, erasure: Erasure) -> None:
    """The archive and snapshots go last: after a crash they tell the next try what to erase."""
    for leftover in [*state.path.glob(".*.partial"), *state.reports.glob(".*.partial")]:
        leftover.unlink()
    state.damaged_file.unlink(missing_ok=True)
    for folder in [state.plans, *state.snapshots.glob("*.partial")]:
        shutil.rmtree(folder, ignore_errors=True)
    for draft in drafts_of(Path(state.identity)):  # a copy of the whole file, left by a kill
        draft.unlink()
    if state.queue.exists():
        write_queue(state.queue, (d for d in read_queue(state.queue) if erasure.spares(d.ids)))
    _erase_reports(state, erasure)
    _erase_database(state, erasure)
    _erase_archive(state, erasure)
    for folder in snapshots.folders(state.snapshots):
        if erasure.user is not None and snapshots.describe(folder).selection.user == erasure.user:
            shutil.rmtree(folder)
            continue
        kept = ((table, erasure.of(table, record)) for table, record in snapshots.records(folder))
        snapshots.rewrite(folder, ((table, record) for table, record in kept if record))


def _erase_reports(state: StateFolder, erasure: Erasure) -> None:
    for page in state.reports.glob("*.html"):
        page.unlink()
    for path in state.reports.glob("*.json"):
        report = load_report(path)
        report = replace(
            report,
            changes=_spared(report.changes, erasure),
            held=_spared(report.held, erasure),
            skipped=tuple(
                replace(skip, texts=tuple(map(erasure.scrubbed, skip.texts)))
                for skip in report.skipped
                if erasure.spares(skip.ids)
            ),
            exam=None,
            plan=None,
            settings={
                key: kept for key, kept in report.settings.items() if key not in ("user", "watch")
            },
            warnings=("Some entries may have been erased by `memclean forget`.",),
        )
        write_json(path, document(report))


def _spared(changes: Iterable[Change], erasure: Erasure) -> tuple[Change, ...]:
    return tuple(erasure.of_change(each) for each in changes if erasure.spares(each.involved))


def _erase_database(state: StateFolder, erasure: Erasure) -> None:
    database = state.database
    with database:
        database.execute("DELETE FROM edits WHERE user = ? OR id = ?", [erasure.user, erasure.note])
        database.execute(
            "UPDATE edits SET detail = json_set(detail, '$.by_text', :x, '$.reason', :x) "
            "WHERE by = :note",
            {"x": _ERASED, "note": erasure.note},
        )
        for words in erasure.carried:
            escaped = json.dumps(words)[1:-1]
            database.execute("UPDATE edits SET detail = replace(detail, ?, '')", [escaped])
        database.execute("DELETE FROM vetoes WHERE user = ?", [erasure.user])
        database.execute("UPDATE runs SET summary = json_remove(summary, '$.error')")
        if erasure.user is not None:
            erase_user(database, erasure.user)
        else:
            mention = json.dumps([erasure.note])
            database.execute("DELETE FROM vetoes WHERE instr(body, ?)", [mention])
            erase_notes(database, list(erasure.versions.values()))
    database.execute("VACUUM")  # deleted rows would linger in free pages


def _erase_archive(state: StateFolder, erasure: Erasure) -> None:
    if not state.archive.exists():
        return
    with replacing(state.archive) as file:
        for entry in archive.entries(state.archive):
            edit = Edit.from_json(entry)
            before, after = (erasure.of(edit.table, side) for side in (edit.before, edit.after))
            if not (before if edit.before else after):
                continue
            kept = replace(edit, change=erasure.of_change(edit.change), before=before, after=after)
            if before is not edit.before:  # or undo would take the record for a damaged one
                state.database.execute(
                    "UPDATE edits SET before = ? WHERE run = ? AND tbl = ? AND id = ?",
                    [digest(before), entry["run"], edit.table, edit.id],
                )
            file.write(json_bytes(entry | kept.to_json()) + b"\n")
        state.database.commit()
