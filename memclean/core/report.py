"""What a run did, or in a dry run would do."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memclean.core.files import json_bytes, plain
from memclean.core.formats import FORMAT, load, read_versioned
from memclean.core.masking import masked_data
from memclean.core.plans import AWAITING_APPROVAL, UNFINISHED, Change, Kind, Skip, Usage

SCHEMA = 1


@dataclass(frozen=True)
class Report:
    """`held` changes await approval; applying the plan file at `plan` gives it."""

    run: str
    command: str
    dry_run: bool
    store: str
    state_dir: str
    notes_before: int
    snapshot: str | None = None
    judge: str | None = None
    model: str | None = None
    changes: tuple[Change, ...] = ()
    held: tuple[Change, ...] = ()
    skipped: tuple[Skip, ...] = ()
    usage: Usage = field(default_factory=Usage)
    plan: str | None = None
    warnings: tuple[str, ...] = ()
    agent_stopped: bool = False
    settings: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    exam: dict[str, Any] | None = field(default=None, repr=False)
    failure: str | None = None  # why a past run ended with an error

    @property
    def counts(self) -> Counter[Kind]:
        return Counter(change.kind for change in self.changes)

    @property
    def removed(self) -> int:
        return sum(change.removes for change in self.changes)

    @property
    def notes_after(self) -> int:
        counts = self.counts
        return self.notes_before - self.removed + counts[Kind.ADDED] + counts[Kind.RESTORED]

    @property
    def doubts_left_out(self) -> int:
        """How many doubts were not put to a person."""
        return sum(skip.left_out for skip in self.skipped)

    @property
    def unfinished(self) -> list[Skip]:
        """The notes that the judge has yet to read."""
        return [skip for skip in self.skipped if skip.cause in UNFINISHED]

    @property
    def exit_code(self) -> int:
        """1 after a failure, 4 if changes await approval, 3 if judging is unfinished."""
        if self.agent_stopped or self.failure:
            return 1
        causes = {skip.cause for skip in self.skipped}
        return 4 if causes & AWAITING_APPROVAL else 3 if causes & UNFINISHED else 0

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return dict(json.loads(json_bytes(document(self))))


def document(report: Report) -> dict[str, Any]:
    derived = {"notes_after": report.notes_after, "doubts_left_out": report.doubts_left_out}
    return {"schema": SCHEMA, "format": FORMAT, **plain(masked_data(report)), **derived}


def load_report(path: Path) -> Report:
    return load(Report, read_versioned(path), path)
