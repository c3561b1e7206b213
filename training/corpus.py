"""Reads the model-written data under `data/`, whose README gives the formats."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from memclean.core.notes import Note
from memclean.judges.embedded.labels import Kind

DATA = Path(__file__).parent / "data"
_KINDS = {"P": Kind.PLAN, "E": Kind.EVENT, "L": Kind.STANDING}
_MARKS = {
    "keep": "K",
    "duplicate": "D",
    "superseded": "O",
    "partial": "P",
    "expired": "X",
    "junk": "J",
}
_REALISTIC_NOW = date(2026, 12, 20)

Thread = list[tuple[str, str]]  # mark and text, the anchor first


@dataclass(frozen=True)
class Notebook:
    """Notes, with each one's mark and the ids of the notes that its label names."""

    now: date
    notes: list[Note]
    labels: dict[str, tuple[str, list[str]]]


def read_threads(path: Path) -> list[Thread]:
    threads: list[Thread] = []
    for line in _lines(path):
        mark, text = line.split(" ", 1)
        if mark not in set("@=+->!%~"):
            raise ValueError(f"{path.name}: unknown mark in {line!r}")
        if mark == "@":
            threads.append([])
        threads[-1].append((mark, text))
    return threads


def read_pairs(path: Path) -> list[tuple[str, str, str]]:
    """Return each line's mark, older note and newer note."""
    rows = (line.split(" | ") for line in _lines(path))
    return [(mark, older, newer) for mark, older, newer in rows]


def read_timings(path: Path) -> list[tuple[str, Kind]]:
    return [(line[2:], _KINDS[line[0]]) for line in _lines(path)]


def read_notebook(path: Path) -> Notebook:
    now = date.fromisoformat(path.read_text("utf-8").split("\n", 1)[0].split()[-1])
    notes, labels = [], {}
    for line in _lines(path):
        number, day, label, text = (cell.strip() for cell in line.split("|", 3))
        note_id = number.zfill(4)  # ids break ties between notes of one day
        notes.append(Note(note_id, text, datetime.fromisoformat(day).replace(tzinfo=UTC)))
        labels[note_id] = label[0], [other.zfill(4) for other in label[1:].split(",") if other]
    return Notebook(now, notes, labels)


def _lines(path: Path) -> Iterator[str]:
    stripped = (line.strip() for line in path.read_text("utf-8").splitlines())
    return (line for line in stripped if line and not line.startswith("#"))


def read_marked(folder: str) -> list[tuple[str, str]]:
    """Return the label and the note on each line of a folder's tables."""
    lines = (line for path in sorted(DATA.glob(f"{folder}/*.tsv")) for line in _rows(path))
    return [(label, text) for label, text in (line.split("\t", 1) for line in lines)]


def read_realistic(folder: Path) -> Notebook:
    """Read a store and its labels, under the marks that the plain notebooks use and three more."""
    notes = [
        Note(row["id"], row["text"], datetime.fromisoformat(row["created_at"]))
        for row in map(json.loads, _rows(folder / "notes.jsonl"))
    ]
    labels = {}
    firsts: dict[str, str] = {}
    for row in map(json.loads, _rows(folder / "truth.jsonl")):
        first = firsts.setdefault(row.get("group") or row["id"], row["id"])
        mark = "E" if row.get("kind") == "echo" else _MARKS[row["label"]]
        labels[row["id"]] = (mark, row["by"]) if first == row["id"] else ("S", [first])
    return Notebook(_REALISTIC_NOW, notes, labels)


def realistic_notebooks() -> dict[str, Notebook]:
    return {folder.name: read_realistic(folder) for folder in sorted(DATA.glob("realistic/*"))}


def _rows(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").split("\n") if line.strip()]
