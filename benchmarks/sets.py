"""The evaluation sets, which live outside the project, and the flags that each is run with."""

import json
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
MEMORA_TEST_USERS = ["software_engineer-m", "sales_manager-m", "academic_researcher-m"]


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
