"""The evaluation sets, which live outside the project, and the flags that each is run with."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

_NO_EXPIRY = ["--skip", "expired"]
SETS = {
    "hermes-notebook": ["--now", "2026-10-26"],
    "hard-cases": ["--now", "2026-10-01"],
    "memora-monthly": _NO_EXPIRY,
    "beam-updates": _NO_EXPIRY,
    "letta-update": _NO_EXPIRY,
    "mquake-hard": _NO_EXPIRY,
    "locomo": _NO_EXPIRY,
    "mem0-locomo-dump": _NO_EXPIRY,
}
SCORED = list(SETS)[:4]
MEMORA_TEST_USERS = ["software_engineer-m", "sales_manager-m", "academic_researcher-m"]


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def notes_of(shared: Path, name: str) -> list[dict[str, Any]]:
    notes = read_lines(shared / "data" / name / "notes.jsonl")
    return [n for n in notes if name != "memora-monthly" or n["user_id"] in MEMORA_TEST_USERS]


def write_lines(path: Path, notes: list[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(note) + "\n" for note in notes))
    return path


def score(shared: Path, name: str, kept: list[dict[str, Any]], work: Path) -> dict[str, Any]:
    cleaned = write_lines(work / f"{name}-cleaned.jsonl", kept)
    users = ["--users", *MEMORA_TEST_USERS] if name == "memora-monthly" else []
    tool = [sys.executable, shared / "tools" / "score.py", shared / "data" / name, cleaned, *users]
    return json.loads(subprocess.check_output(tool))
