"""Opening another program's SQLite file without ever creating one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memclean.core.errors import LockedError, MemcleanError


@contextmanager
def existing_database(path: Path, wait: float = 5) -> Iterator[sqlite3.Connection]:
    """Open for writing even to read, because only a writer can roll back a crashed transaction."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", wait, uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise (LockedError if busy else MemcleanError)(f"{path}: {error}") from error


def columns(database: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])]
