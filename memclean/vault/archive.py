"""archive.jsonl: every record that a run removed or overwrote, whole, one to a line."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from memclean.core.edits import Edit, checksum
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


def entries(path: Path) -> Iterator[dict[str, Any]]:
    """Yield every entry, and refuse to pass over a damaged one."""
    for number, line in _lines(path):
        try:
            entry = json.loads(line)
        except ValueError as error:
            raise MemcleanError(f"{path}, line {number} is damaged; delete that line") from error
        check_format(entry.get("format"), path)
        yield entry


def sound_edits(
    path: Path, warn: Callable[[str], None], run: str = ""
) -> Iterator[tuple[str, Edit]]:
    """Yield one run's edits, or all, each with its run. Damaged lines are passed over."""
    damaged = []
    for number, line in _lines(path):
        if run.encode() not in line:
            continue
        if not (found := _read(line, path)):
            damaged.append(number)
        elif run in ("", found[0]):
            yield found
    if damaged:
        warn(f"{path} has damaged lines, which were not used: {len(damaged)}, from {damaged[0]} on")


def _read(line: bytes, path: Path) -> tuple[str, Edit] | None:
    try:
        entry = json.loads(line)
        check_format(entry["format"], path)
        intact = entry.get("checksum") in (None, checksum(entry))  # the first format has none
        return (entry["run"], Edit.from_json(entry)) if intact else None
    except (MemcleanError, ValueError, LookupError, TypeError):
        return None


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    if path.exists():
        with path.open("rb") as file:
            yield from ((n, line) for n, line in enumerate(file, 1) if line.endswith(b"\n"))
