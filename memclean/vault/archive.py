"""archive.jsonl: every record that a run removed or overwrote, whole, one to a line."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from memclean.core.edits import Edit
from memclean.core.errors import MemcleanError
from memclean.core.files import json_bytes, sync, sync_folder
from memclean.core.formats import FORMAT, check_format

_TAIL = 1 << 16


def append(path: Path, run: str, edits: Iterable[Edit]) -> None:
    path.touch(0o600)
    with path.open("r+b") as file:
        # A line cut short by a crash was never journalled, so its record is still in the store.
        end = file.seek(0, os.SEEK_END)
        while end:
            start = file.seek(max(0, end - _TAIL))
            end = start + file.read(end - start).rfind(b"\n") + 1
            if end > start:
                break
        file.truncate(file.seek(end))
        for edit in edits:
            file.write(json_bytes({"format": FORMAT, "run": run, **edit.to_json()}) + b"\n")
        sync(file)
    sync_folder(path.parent)


def entries(path: Path, mentioning: Collection[str] = ()) -> Iterator[dict[str, Any]]:
    """Yield the entries, or only those whose line holds one of these strings."""
    marks = [json_bytes(mark) for mark in mentioning]
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n") or (marks and not any(mark in line for mark in marks)):
                continue
            try:
                entry = json.loads(line)
            except ValueError as error:
                raise MemcleanError(f"{path}, line {number} is damaged; use restore") from error
            check_format(entry.get("format"), path)
            yield entry


def edits_of(path: Path, run: str) -> list[Edit]:
    return [Edit.from_json(entry) for entry in entries(path, [run]) if entry["run"] == run]
