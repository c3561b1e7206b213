"""Mem0's pgvector table. A session is one transaction that locks just the rows it fetches."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from memclean.core.errors import LockedError, MemcleanError
from memclean.core.notes import Payload
from memclean.core.paging import pages
from memclean.core.records import Record, Table
from memclean.stores.backend import Address, Backend, driver_of
from memclean.stores.base import choose_collection, table_names

if TYPE_CHECKING:
    import psycopg
    from psycopg import sql

_OPTIONS = ("dbname", "user", "password", "host", "port", "sslmode")
_PAGE = 2000
_MEM0_TABLES = """
    SELECT relname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE relkind IN ('r', 'p') AND pg_table_is_visible(pg_class.oid)
      AND attname IN ('id', 'vector', 'payload')
    GROUP BY relname HAVING count(*) = 3
"""
_WHOLE = "SELECT id::text, payload, vector_send(vector) FROM {}"


class PgVector:
    keeps_vectors = True
    needs_agent_stopped = False

    def __init__(self, conninfo: str, options: dict[str, Any], collection: str | None) -> None:
        with driver_of("pgvector"):
            import psycopg
            from psycopg.conninfo import conninfo_to_dict

        try:
            self._options = conninfo_to_dict(conninfo, **options)
        except psycopg.Error:
            # The driver's message may quote the password.
            raise MemcleanError("the PostgreSQL connection string is malformed") from None
        given = self._options.get
        self._where = (
            f"postgresql://{given('host', 'localhost')}:{given('port', 5432)}/{given('dbname', '')}"
        )
        with self._connect() as connection:
            self.collection = choose_collection(collection, _tables(connection), self._where)

    @property
    def identity(self) -> str:
        return f"{self._where}#{self.collection}"

    @contextmanager
    def _connect(self) -> Iterator[psycopg.Connection[Any]]:
        import psycopg

        options: dict[str, Any] = {"connect_timeout": 20, **self._options}
        try:
            with psycopg.connect(**options) as connection:
                yield connection
        except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected) as error:
            raise LockedError(f"notes in {self._where} are locked by another program") from error
        except psycopg.Error as error:
            raise MemcleanError(f"{self._where}: {str(error).splitlines()[0]}") from error

    @contextmanager
    def read(self) -> Iterator[_Rows]:
        with self._connect() as connection:
            connection.autocommit = True  # no transaction stays open while a judge works
            yield _Rows(connection, self.collection, locking=False)

    @contextmanager
    def edit(self, wait: float) -> Iterator[_Rows]:
        with self._connect() as connection:
            limit = f"{max(1, int(wait * 1000))}ms"
            connection.execute("SELECT set_config('lock_timeout', %s, true)", [limit])
            yield _Rows(connection, self.collection, locking=True)


def _tables(connection: psycopg.Connection[Any]) -> list[str]:
    return [name for (name,) in connection.execute(_MEM0_TABLES)]


def _record(record_id: str, payload: Payload | None, packed: bytes | None) -> Record:
    # pgvector's binary form: a four-byte header, then big-endian floats.
    vector = None if packed is None else np.frombuffer(packed, ">f4", offset=4).astype(np.float32)
    return Record(record_id, payload or {}, vector)


class _Rows:
    def __init__(self, connection: psycopg.Connection[Any], name: str, *, locking: bool) -> None:
        self._connection = connection
        self._names = table_names(name)
        self._present = _tables(connection)
        self._locking = locking
        self._cursors = 0

    def has(self, table: Table) -> bool:
        return self._names[table] in self._present

    def _query(self, text: str, table: Table) -> sql.Composed:
        from psycopg import sql

        return sql.SQL(text).format(sql.Identifier(self._names[table]))

    def _stream(self, text: str, table: Table) -> Iterator[Any]:
        self._cursors += 1
        name = f"memclean_{self._cursors}"
        with self._connection.transaction(), self._connection.cursor(name, binary=True) as cursor:
            cursor.itersize = _PAGE
            yield from cursor.execute(self._query(text, table))

    def payloads(self) -> Iterator[tuple[str, Payload]]:
        return self._stream("SELECT id::text, coalesce(payload, '{{}}') FROM {}", Table.NOTES)

    def scan(self, table: Table) -> Iterator[Record]:
        return (_record(*row) for row in (self._stream(_WHOLE, table) if self.has(table) else ()))

    def fetch(self, table: Table, ids: Collection[str]) -> dict[str, Record]:
        lock = " ORDER BY id FOR UPDATE" if self._locking else ""
        query = self._query(f"{_WHOLE} WHERE id = ANY(%s::uuid[]){lock}", table)
        return {
            row[0]: _record(*row)
            for page in pages(sorted(ids) if self.has(table) else (), _PAGE)
            for row in self._connection.execute(query, [page], binary=True)
        }

    def write(self, table: Table, put: Sequence[Record], delete: Sequence[str]) -> None:
        from psycopg.types.json import Jsonb

        upsert = self._query(
            "INSERT INTO {} (id, vector, payload) VALUES (%s, %s::real[]::vector, %s) "
            "ON CONFLICT (id) DO UPDATE SET vector = excluded.vector, payload = excluded.payload",
            table,
        )
        rows = (
            (r.id, None if r.vector is None else r.vector.tolist(), Jsonb(r.payload)) for r in put
        )
        with self._connection.cursor() as cursor:
            cursor.executemany(upsert, rows)
            for page in pages(delete, _PAGE):
                cursor.execute(
                    self._query("DELETE FROM {} WHERE id = ANY(%s::uuid[])", table), [page]
                )


def _open(address: Address) -> PgVector:
    conninfo = address.options.get("connection_string") or address.options.get("url") or ""
    given = {} if conninfo else {"dbname": "postgres", **address.options}
    if "PGPASSWORD" in address.environment and "PGPASSWORD" not in os.environ:
        given.setdefault("password", address.environment["PGPASSWORD"])
    return PgVector(conninfo, {k: given[k] for k in _OPTIONS if k in given}, address.collection)


BACKEND = Backend(_open, provider="pgvector", schemes=("postgresql", "postgres"))
