"""The evaluation sets, and the flags that each is run with.

The project's own are in `data/`. The public ones are not part of it: `--shared` names a folder
whose `data/` holds them in the same form.
"""

import json
from pathlib import Path
from typing import Any

from benchmarks import score as scorer
from training.corpus import read_threads
from training.manifest import data_sets

OWN_SETS = Path(__file__).parent / "data"
_SCORED_ONCE = ("mountain", "observatory", "theatre", "aquarium")
_DEVELOPMENT = ("homelab", "coder", "clinic", "studio", "bakery", "games", "harbour", "museum")
REALISTIC = [f"{name}-notebook" for name in (*_SCORED_ONCE, *_DEVELOPMENT)]
_NO_EXPIRY = ["--skip", "expired"]
SETS = {
    **{name: ["--now", "2026-12-20"] for name in REALISTIC},
    "field-cases": ["--now", "2026-12-01"],
    "hard-cases": ["--now", "2026-10-01"],
    "hermes-notebook": ["--now", "2026-10-26"],
    "memora-monthly": _NO_EXPIRY,
    "beam-updates": _NO_EXPIRY,
    "letta-update": _NO_EXPIRY,
    "mquake-hard": _NO_EXPIRY,
    "locomo": _NO_EXPIRY,
    "mem0-locomo-dump": _NO_EXPIRY,
}
MEMORA_TEST_USERS = ["software_engineer-m", "sales_manager-m", "academic_researcher-m"]


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def folder_of(shared: Path | None, name: str) -> Path:
    if (OWN_SETS / name).is_dir():
        return OWN_SETS / name
    if shared is None:
        raise SystemExit(f"{name} is a public set: name the folder that holds it with --shared")
    return shared / "data" / name


def notes_of(shared: Path | None, name: str) -> list[dict[str, Any]]:
    notes = read_lines(folder_of(shared, name) / "notes.jsonl")
    return [n for n in notes if name != "memora-monthly" or n["user_id"] in MEMORA_TEST_USERS]


def short_notes(count: int) -> list[str]:
    """Return distinct one-fact notes, for timing what does not depend on judgment."""
    plain = (each for each in data_sets() if each.form == "threads" and not each.realistic)
    threads = (thread for each in plain for path in each.paths for thread in read_threads(path))
    return list(dict.fromkeys(text for thread in threads for _, text in thread))[:count]


def write_lines(path: Path, notes: list[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(note) + "\n" for note in notes))
    return path


def score(shared: Path | None, name: str, kept: list[dict[str, Any]]) -> dict[str, Any]:
    """Score a plain set by which notes stayed, and which of them changed."""
    before = {note["id"]: note["text"] for note in notes_of(shared, name)}
    changed = [note["id"] for note in kept if note["text"] != before[note["id"]]]
    users = MEMORA_TEST_USERS if name == "memora-monthly" else None
    return scorer.score(folder_of(shared, name), {note["id"] for note in kept}, users, changed)
