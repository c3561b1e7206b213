"""Snapshots: a folder with every record whole, and a manifest with their checksum."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memclean.core.errors import MemcleanError
from memclean.core.files import (
    json_bytes,
    plain,
    private_folder,
    replacing,
    sync_folder,
    user_path,
    write_json,
)
from memclean.core.formats import FORMAT, load, read_versioned
from memclean.core.records import Record, Table
from memclean.core.selection import Selection
from memclean.stores.base import Store, View
from memclean.vault.journal import is_run_id

_MANIFEST = "manifest.json"
_SAFETY_NETS = ("undo", "restore")
_PARTIAL = ".partial"


@dataclass(frozen=True)
class Snapshot:
    """A snapshot's manifest. `reason` is the command that took it."""

    id: str
    taken: str
    reason: str
    identity: str
    selection: Selection
    notes: int
    entities: int
    size: int
    sha256: str
    format: int = FORMAT
    keeps_vectors: bool = True  # false for a file, whose records no collection can take


def take(
    root: Path, run: str, reason: str, store: Store, view: View, selection: Selection
) -> Snapshot:
    """Write and verify a snapshot. It gets its name only once it is sound."""
    for abandoned in private_folder(root).glob(f"*{_PARTIAL}"):
        shutil.rmtree(abandoned)
    draft = private_folder(root / f"{run}{_PARTIAL}")
    records = ((t, r) for t in Table for r in view.scan(t) if r.payload in selection)
    try:
        contents = write_records(draft, records)
        snapshot = Snapshot(
            run,
            datetime.now(UTC).isoformat(),
            reason,
            store.identity,
            selection,
            keeps_vectors=store.keeps_vectors,
            **contents,
        )
        write_json(draft / _MANIFEST, snapshot)
        verify(draft)
        draft.rename(root / run)
        sync_folder(root)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return snapshot


def write_records(folder: Path, records: Iterable[tuple[Table, Record]]) -> dict[str, Any]:
    """Write a records file, named by its checksum, and return what the manifest says of it."""
    checksum, counts = hashlib.sha256(), Counter[Table]()
    draft = folder / f"records{_PARTIAL}"
    with replacing(draft) as file:
        for table, record in records:
            line = json_bytes({"table": table, **record.to_json()}) + b"\n"
            file.write(line)
            checksum.update(line)
            counts[table] += 1
    size = draft.rename(_records_file(folder, checksum.hexdigest())).stat().st_size
    notes, entities = counts[Table.NOTES], counts[Table.ENTITIES]
    return {"notes": notes, "entities": entities, "size": size, "sha256": checksum.hexdigest()}


def rewrite(folder: Path, kept: Iterable[tuple[Table, Record]]) -> None:
    """Replace a snapshot's records. The manifest switches files, so a crash leaves it sound."""
    manifest = plain(describe(folder)) | write_records(folder, kept)
    write_json(folder / _MANIFEST, manifest)
    for file in set(folder.iterdir()) - {
        folder / _MANIFEST,
        _records_file(folder, manifest["sha256"]),
    }:
        file.unlink()


def _records_file(folder: Path, checksum: str) -> Path:
    return folder / f"records-{checksum[:12]}.jsonl"


def folders(root: Path) -> list[Path]:
    """List the snapshots' folders, oldest first."""
    return sorted(path for path in root.glob("*") if path.is_dir() and is_run_id(path.name))


def describe(folder: Path) -> Snapshot:
    manifest = read_versioned(folder / _MANIFEST)
    # The first format told a file from a collection by its name alone.
    is_file = str(manifest.get("identity")).lower().endswith((".json", ".jsonl", ".ndjson"))
    return load(Snapshot, {"keeps_vectors": not is_file} | manifest, folder / _MANIFEST)


def verify(folder: Path) -> Snapshot:
    snapshot = describe(folder)
    path = _records_file(folder, snapshot.sha256)
    if not path.is_file():
        raise MemcleanError(f"snapshot {snapshot.id} is damaged: {path.name} is missing")
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != snapshot.sha256:
            raise MemcleanError(f"snapshot {snapshot.id} is damaged: its checksum does not match")
    return snapshot


def find(root: Path, name: str) -> Path:
    """Return the folder of a snapshot given by id, by path, or as `latest`."""
    if name == "latest":
        newest = (f for f in reversed(folders(root)) if describe(f).reason not in _SAFETY_NETS)
        if folder := next(newest, None):
            return folder
        raise MemcleanError(f"there is no snapshot in {root}")
    for folder in (root / name, user_path(name)) if name else ():
        if folder in folders(root) or (folder / _MANIFEST).is_file():
            return folder
    raise MemcleanError(f"there is no snapshot {name!r}; `memclean snapshots` lists them")


def records(folder: Path) -> Iterator[tuple[Table, Record]]:
    """Stream a snapshot's records, after verifying it."""
    with _records_file(folder, verify(folder).sha256).open("rb") as file:
        for data in map(json.loads, file):
            yield Table(data["table"]), Record.from_json(data)
