"""Reads the files under `data/`, whose README gives the formats."""

from __future__ import annotations

import json
from dataclasses import dataclass
from datetime import UTC, date, datetime
from enum import StrEnum
from pathlib import Path

from memclean.core.notes import Note
from memclean.judges.embedded.labels import REPEATS, UPDATES, Label

_REALISTIC_NOW = date(2026, 12, 20)
_THREAD_MARKS = set("@=+->%^!*~")

Thread = list[tuple[str, str]]  # mark and text, the anchor first


class Mark(StrEnum):
    """A note's label in a notebook."""

    KEEP = "K"
    SAME = "S"
    DUPLICATE = "D"
    SUPERSEDED = "O"
    PARTIAL = "P"
    ECHO = "E"
    EXPIRED = "X"
    JUNK = "J"


OUTDATED = (Mark.SUPERSEDED, Mark.PARTIAL, Mark.ECHO)
FACTS = (Mark.KEEP, Mark.PARTIAL)
WORTHLESS = (Mark.EXPIRED, Mark.JUNK)
UNRELATED = (Label.BOTH,)


@dataclass(frozen=True)
class Notebook:
    """Notes, oldest first, with each one's mark and the ids of the notes that its label names."""

    now: date
    notes: list[Note]
    marks: dict[str, Mark]
    by: dict[str, list[str]]

    def present(self, note_id: str) -> set[str]:
        """Return the notes that hold what is true today of this one's fact."""
        return set().union(*map(self.present, self.by[note_id])) or {note_id}

    def relation(self, older: str, newer: str) -> tuple[Label, ...]:
        """Return the labels that count as right, or none if the marks leave it open."""
        if self.marks[older] in WORTHLESS and self.marks[newer] in WORTHLESS:
            return ()
        if self.present(older).isdisjoint(self.present(newer)):
            return UNRELATED
        older, newer = map(self._first_copy, (older, newer))
        if older == newer:
            return (Label.SAME,)
        if newer in map(self._first_copy, self.by[older]):
            return _BY_MARK[self.marks[older]]
        is_covered = self.marks[newer] is Mark.DUPLICATE
        if is_covered and older in map(self._first_copy, self.by[newer]):
            return Label.OLDER_COVERS, Label.SAME
        return ()

    def _first_copy(self, note_id: str) -> str:
        return self.by[note_id][0] if self.marks[note_id] is Mark.SAME else note_id


_BY_MARK = {
    Mark.DUPLICATE: REPEATS[:2],
    Mark.SUPERSEDED: (Label.REPLACES,),
    Mark.PARTIAL: (Label.REPLACES_PART,),
    Mark.ECHO: UPDATES,
}


def read_threads(path: Path) -> list[Thread]:
    threads: list[Thread] = []
    for line in _lines(path):
        mark, text = line.split(" ", 1)
        if mark not in _THREAD_MARKS:
            raise ValueError(f"{path}: unknown mark in {line!r}")
        if mark == "@":
            threads.append([])
        threads[-1].append((mark, text))
    return threads


def read_pairs(path: Path) -> list[tuple[str, str, str]]:
    """Return each line's mark, older note and newer note."""
    rows = (line.split(" | ") for line in _lines(path))
    return [(mark, older, newer) for mark, older, newer in rows]


def read_single_notes(path: Path) -> list[tuple[str, str]]:
    """Return each line's label and note."""
    return [(label, text) for label, text in (line.split("\t", 1) for line in _lines(path))]


def read_notebook(path: Path) -> Notebook:
    return _read_realistic(path) if path.is_dir() else _read_plain(path)


def _read_plain(path: Path) -> Notebook:
    now = date.fromisoformat(path.read_text("utf-8").split("\n", 1)[0].split()[-1])
    notebook = Notebook(now, [], {}, {})
    for line in _lines(path):
        number, day, label, text = (cell.strip() for cell in line.split("|", 3))
        note_id = number.zfill(4)  # ids break ties between notes of one day
        notebook.notes.append(Note(note_id, text, datetime.fromisoformat(day).replace(tzinfo=UTC)))
        notebook.marks[note_id] = Mark(label[0])
        notebook.by[note_id] = [other.zfill(4) for other in label[1:].split(",") if other]
    return notebook


def _read_realistic(folder: Path) -> Notebook:
    notebook = Notebook(_REALISTIC_NOW, [], {}, {})
    for row in map(json.loads, _lines(folder / "notes.jsonl")):
        created = datetime.fromisoformat(row["created_at"])
        notebook.notes.append(Note(row["id"], row["text"], created))
    firsts: dict[str, str] = {}
    for row in map(json.loads, _lines(folder / "truth.jsonl")):
        first = firsts.setdefault(row.get("group") or row["id"], row["id"])
        mark = Mark[row.get("kind", row["label"]).upper()]
        notebook.marks[row["id"]] = mark if first == row["id"] else Mark.SAME
        notebook.by[row["id"]] = row["by"] if first == row["id"] else [first]
    return notebook


def _lines(path: Path) -> list[str]:
    stripped = (line.strip() for line in path.read_text("utf-8").split("\n"))
    return [line for line in stripped if line and not line.startswith("#")]
