"""Rows in Mem0's history.db, so that `Memory.history` shows what memclean did."""

import uuid
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from memclean.core.edits import Edit
from memclean.core.notes import lookup, text_of
from memclean.core.records import Table
from memclean.stores.sqlite_files import existing_database

_INSERT = """
    INSERT OR IGNORE INTO history (id, memory_id, old_memory, new_memory, event, created_at,
        updated_at, is_deleted, actor_id, role) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""


def append_history(path: Path, run: str, edits: Iterable[Edit]) -> None:
    """Append a row per text change. Ids derive from the run, so finishing one twice adds none."""
    rows = []
    for edit in edits:
        old, new = (record and text_of(record.payload) for record in (edit.before, edit.after))
        if edit.table is not Table.NOTES or old == new:
            continue
        event = "ADD" if old is None else "DELETE" if new is None else "UPDATE"
        row_id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"memclean:{run}/{edit.id}"))
        created, actor, role = (
            lookup(edit.record.payload, key) for key in ("created_at", "actor_id", "role")
        )
        now = datetime.now(UTC).isoformat()
        rows.append((row_id, edit.id, old, new, event, created, now, new is None, actor, role))
    with existing_database(path) as database, database:
        database.executemany(_INSERT, rows)
