"""Keeping state.sqlite small."""

import json
import sqlite3

from memclean.vault.caches import drop_shelf
from memclean.vault.packs import repack

# Counted in real cleans, so that neither a trial of another judge nor a wrong clock costs anything.
_IDLE_CLEANS = 7


def age_shelves(database: sqlite3.Connection, user: str | None) -> None:
    """After a real clean, of all notes or one user's: drop what no model has used for long."""
    with database:
        for shelf, scope, idle in database.execute(
            "SELECT id, scope, idle FROM shelves"
        ).fetchall():
            if user not in (None, dict(json.loads(scope)).get("user_id")):
                continue
            if idle >= _IDLE_CLEANS:
                drop_shelf(database, shelf)
            else:
                database.execute("UPDATE shelves SET idle = idle + 1 WHERE id = ?", [shelf])


def compact(database: sqlite3.Connection) -> None:
    with database:
        for (shelf,) in database.execute("SELECT DISTINCT shelf FROM findings").fetchall():
            repack(database, shelf)
    (free,), (total,) = (
        database.execute(f"PRAGMA {name}").fetchone() for name in ("freelist_count", "page_count")
    )
    if free > total / 10:
        database.execute("VACUUM")
