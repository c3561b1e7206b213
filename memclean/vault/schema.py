"""The tables of state.sqlite."""

import sqlite3

import numpy as np

from memclean.core.formats import FORMAT

# The tables of the first format, and then what has changed since.
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS runs (id TEXT PRIMARY KEY, command TEXT, status TEXT, summary TEXT);
CREATE TABLE IF NOT EXISTS edits (
    run TEXT, tbl TEXT, id TEXT, user TEXT, kind TEXT, by TEXT, before TEXT, after TEXT,
    status TEXT, detail TEXT, PRIMARY KEY (run, tbl, id)
);
CREATE INDEX IF NOT EXISTS edits_by_note ON edits (id);
CREATE INDEX IF NOT EXISTS edits_by_survivor ON edits (by);
CREATE INDEX IF NOT EXISTS edits_by_user ON edits (user);
CREATE TABLE IF NOT EXISTS vetoes (id INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT, body TEXT);
CREATE TABLE IF NOT EXISTS shelves (
    id INTEGER PRIMARY KEY, model TEXT, scope TEXT, UNIQUE (model, scope)
);
CREATE TABLE IF NOT EXISTS findings (
    shelf INTEGER, kind INTEGER, a INTEGER, b INTEGER, body TEXT, PRIMARY KEY (shelf, kind, a, b)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vectors (
    shelf INTEGER, text BLOB, vector BLOB, PRIMARY KEY (shelf, text)
);
CREATE TABLE IF NOT EXISTS probes (judge TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS batches (id TEXT PRIMARY KEY, judge TEXT, requests TEXT);

CREATE TABLE packs (shelf INTEGER PRIMARY KEY, data BLOB);
ALTER TABLE shelves ADD COLUMN idle INTEGER NOT NULL DEFAULT 0;
UPDATE vectors SET vector = halved(vector);
PRAGMA user_version = {FORMAT};
"""


def bring_up_to_date(database: sqlite3.Connection) -> None:
    """Create or migrate the tables. The version keeps earlier releases out afterwards."""
    if _is_current(database):
        return
    database.create_function(
        "halved", 1, lambda data: np.frombuffer(data, "<f4").astype("<f2").tobytes()
    )
    with database:
        database.execute("BEGIN IMMEDIATE")  # `status` takes no lock, and may be here too
        for statement in () if _is_current(database) else _SCHEMA.split(";"):
            database.execute(statement)
    if database.execute("SELECT count(*) FROM vectors").fetchone() != (0,):
        database.execute("VACUUM")  # their pages are now half empty


def _is_current(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'packs'").fetchall())
