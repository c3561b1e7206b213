"""The SQLite file that Mem0's TypeScript SDK, and so OpenClaw, keeps by default."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from memclean.core.errors import MemcleanError
from memclean.core.files import json_bytes
from memclean.core.records import Record, Table
from memclean.stores.backend import Backend
from memclean.stores.base import LoadedView
from memclean.stores.json_files import parse_json
from memclean.stores.sqlite_files import columns, existing_database


@dataclass(frozen=True)
class TypeScriptSqlite:
    path: Path
    collection = None
    keeps_vectors = True
    needs_agent_stopped = False

    @property
    def identity(self) -> str:
        return str(self.path)

    def _files(self) -> dict[Table, Path]:
        entities = self.path.with_name(f"{self.path.stem}_entities.db")
        return {Table.NOTES: self.path} | ({Table.ENTITIES: entities} if entities.is_file() else {})

    @contextmanager
    def read(self, wait: float = 5) -> Iterator["_Vectors"]:
        with ExitStack() as stack:
            databases = {}
            for table, path in self._files().items():
                databases[table] = stack.enter_context(existing_database(path, wait))
                if columns(databases[table], "vectors") != ["id", "vector", "payload"]:
                    raise MemcleanError(f"{path} is not a Mem0 vector store: no table 'vectors'")
            yield _Vectors(self.path, databases)

    @contextmanager
    def edit(self, wait: float) -> Iterator["_Vectors"]:
        with self.read(wait) as vectors:
            for database in vectors.databases.values():
                database.execute("BEGIN IMMEDIATE")
            yield vectors
            for database in vectors.databases.values():
                database.commit()


class _Vectors(LoadedView):
    def __init__(self, path: Path, databases: dict[Table, sqlite3.Connection]) -> None:
        self._path = path
        self.databases = databases
        self._records: dict[Table, dict[str, Record]] = {}

    def has(self, table: Table) -> bool:
        return table in self.databases

    def records(self, table: Table) -> Mapping[str, Record]:
        if self.has(table) and table not in self._records:
            rows = self.databases[table].execute("SELECT * FROM vectors").fetchall()
            self._records[table] = {
                key: Record(key, parse_json(payload, self._path), np.frombuffer(vector, "<f4"))
                for key, vector, payload in rows
            }
        return self._records.get(table, {})

    def write(self, table: Table, put: Sequence[Record], delete: Sequence[str]) -> None:
        rows = (
            (r.id, np.asarray(r.vector, "<f4").tobytes(), json_bytes(r.payload).decode())
            for r in put
        )
        database = self.databases[table]
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        database.executemany("DELETE FROM vectors WHERE id = ?", ((each,) for each in delete))
        self._records.pop(table, None)


BACKEND = Backend(
    lambda address: TypeScriptSqlite(address.path("~/.mem0/vector_store.db")),
    provider="memory",
    suffixes=(".db", ".sqlite", ".sqlite3"),
)
