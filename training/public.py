"""Examples from the public sets that may be trained on."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from memclean.cleaning.neighbours import Search
from memclean.core.notes import Note, read_note
from memclean.judges.embedded.labels import Label
from training.cache import Cache
from training.examples import Example

MEMORA_TEST_USERS = ("software_engineer-m", "sales_manager-m", "academic_researcher-m")
_DENIAL = re.compile(r"\b(?:not|never|no longer)\b")
_LONGEST_PAWS_PAIR = 200  # characters; longer ones cost much and look nothing like notes
_PERHAPS_REPEATED = 0.8  # cosine from which two notes that Memora keeps may say the same


def public_examples(folder: Path, cache: Cache, search: Search) -> Iterator[Example]:
    yield from _memora(folder / "memora-monthly", cache, search)
    yield from _letta(folder / "letta-update")
    yield from _mquake(folder / "mquake-hard")
    yield from _paws(folder / "pawsx")


def public_facts(folder: Path) -> list[str]:
    """Return notes that state facts in a chatty voice, and must not pass for small talk."""
    return [note.text for note in _memora_training_notes(folder / "memora-monthly")]


def _memora_training_notes(folder: Path) -> list[Note]:
    notes = _notes(folder).values()
    return [note for note in notes if note.payload["user_id"] not in MEMORA_TEST_USERS]


def _memora(folder: Path, cache: Cache, search: Search) -> Iterator[Example]:
    truth = {row["id"]: row for row in _rows(folder / "truth.jsonl")}
    users: dict[str, list[Note]] = defaultdict(list)
    for note in _memora_training_notes(folder):
        if note.id in truth:
            users[note.payload["user_id"]].append(note)
    for notes in users.values():
        for note in notes:
            # Later links of a chain ("now I prefer C to B") need not mention this note's subject.
            if later := [other for other in notes if other.id in truth[note.id]["by"]]:
                first = min(later, key=lambda other: other.age_order)
                yield Example((first.text, note.text), (Label.REPLACES,), "memora")
        for older, newer, _, cosine in cache.candidates(notes, search):
            row = truth[older.id]
            is_record = row["kind"] in ("expense", "steps")
            is_open = row["by"] and row["kind"] == truth[newer.id]["kind"] and cosine > 0.65
            if newer.id in row["by"] or is_open or (cosine > _PERHAPS_REPEATED and not is_record):
                continue
            yield Example((newer.text, older.text), (Label.BOTH,), "memora-mined", 0.0)


def _letta(folder: Path) -> Iterator[Example]:
    """Take the outright corrections only: in many of the other updates both notes could be true."""
    for older, newer in _updates(folder):
        if _DENIAL.search(newer):
            yield Example((newer, older), (Label.REPLACES,), "letta", 0.6)


def _mquake(folder: Path) -> Iterator[Example]:
    """Take a few updates, each with a look-alike that states the same of another subject."""
    updates = sorted(_updates(folder))
    for (older, newer), (_, next_newer) in pairwise(updates):
        if not re.search("citizen|speaks|child|works in|famous|educated|employed", older):
            yield Example((newer, older), (Label.REPLACES,), "mquake", 0.15)
        if older.split()[:3] == next_newer.split()[:3] and older.startswith("The "):
            yield Example((next_newer, older), (Label.BOTH,), "mquake", 0.3)


def _paws(folder: Path) -> Iterator[Example]:
    for row in _rows(folder / "pairs.jsonl"):
        if len(row["a"]) + len(row["b"]) <= _LONGEST_PAWS_PAIR and row["a"] != row["b"]:
            same = row["label"] == "same"
            allowed = (Label.SAME,) if same else (Label.BOTH, Label.REPLACES_PART)
            yield Example((row["b"], row["a"]), allowed, "pawsx", 0.1 if same else 0.2)


def _updates(folder: Path) -> Iterator[tuple[str, str]]:
    notes = _notes(folder)
    for row in _rows(folder / "truth.jsonl"):
        if row["by"]:
            yield notes[row["id"]].text, notes[row["by"][0]].text


def _notes(folder: Path) -> dict[str, Note]:
    return {row["id"]: read_note(row["id"], row) for row in _rows(folder / "notes.jsonl")}


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
