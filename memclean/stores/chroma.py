"""A Chroma collection, in a folder or on a server. Chroma has no lock that a client could take."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from memclean.core.errors import MemcleanError
from memclean.core.notes import Payload
from memclean.core.paging import pages
from memclean.core.records import Record, Table
from memclean.stores.backend import Address, Backend, driver_of
from memclean.stores.base import choose_collection, table_names
from memclean.stores.sqlite_files import existing_database

_DATABASE = "chroma.sqlite3"
_PAGE = 2000
_WHOLE = ["metadatas", "embeddings", "documents"]


class Chroma:
    keeps_vectors = True

    def __init__(self, place: Path | tuple[str, int], collection: str | None) -> None:
        self._place = place
        self._where = str(place) if isinstance(place, Path) else "chroma://{}:{}".format(*place)
        if isinstance(place, Path) and not (place / _DATABASE).is_file():
            raise MemcleanError(f"{place} is not a Chroma folder (no {_DATABASE})")
        self.needs_agent_stopped = isinstance(place, Path)
        with self._collections(writing=False) as collections:
            self.collection = choose_collection(collection, collections, self._where)

    @property
    def identity(self) -> str:
        return f"{self._where}#{self.collection}"

    @contextmanager
    def _collections(self, *, writing: bool) -> Iterator[dict[str, Any]]:
        with driver_of("chroma"):
            from chromadb.errors import ChromaError

        with ExitStack() as stack:
            try:
                client = stack.enter_context(closing(self._client(stack, writing=writing)))
            except (ChromaError, ValueError) as error:
                raise MemcleanError(f"cannot open {self._where}: {error}") from error
            try:
                yield {collection.name: collection for collection in client.list_collections()}
            except ChromaError as error:
                raise MemcleanError(f"{self._where}: {error}") from error

    def _client(self, stack: ExitStack, *, writing: bool) -> Any:
        """Opening an older Chroma's folder would upgrade it, so such a one is read from a copy."""
        from chromadb import HttpClient, PersistentClient
        from chromadb.config import Settings

        if not isinstance(self._place, Path):
            return HttpClient(*self._place, settings=Settings(anonymized_telemetry=False))
        folder = self._place
        if _driver_migrations() - _migrations(folder):
            if writing:
                raise MemcleanError(
                    f"{folder} is an older Chroma's, and a write would upgrade it under the agent; "
                    "upgrade the agent's chromadb, and let it open the folder first"
                )
            folder = Path(stack.enter_context(TemporaryDirectory()))
            shutil.copytree(self._place, folder, dirs_exist_ok=True)
        return PersistentClient(folder, Settings(anonymized_telemetry=False))

    @contextmanager
    def _open(self, *, writing: bool) -> Iterator["_Collections"]:
        names = table_names(self.collection)
        with self._collections(writing=writing) as found:
            yield _Collections({table: found[n] for table, n in names.items() if n in found})

    def read(self) -> AbstractContextManager["_Collections"]:
        return self._open(writing=False)

    def edit(self, wait: float) -> AbstractContextManager["_Collections"]:
        return self._open(writing=True)


def _migrations(folder: Path) -> set[tuple[str, int]]:
    with existing_database(folder / _DATABASE) as database:
        return set(database.execute("SELECT dir, version FROM migrations"))


@cache
def _driver_migrations() -> set[tuple[str, int]]:
    """The driver tells which migrations it has only by applying them."""
    from chromadb import PersistentClient
    from chromadb.config import Settings

    with TemporaryDirectory() as empty:
        client: Any = PersistentClient(empty, Settings(anonymized_telemetry=False))
        client.close()
        return _migrations(Path(empty))


def _records(found: dict[str, Any]) -> list[Record]:
    rows = zip(found["ids"], *(found[part] for part in _WHOLE), strict=True)
    return [
        Record(key, dict(payload or {}), np.asarray(vector, np.float32), form={"document": text})
        for key, payload, vector, text in rows
    ]


class _Collections:
    def __init__(self, collections: dict[Table, Any]) -> None:
        self._collections = collections

    def has(self, table: Table) -> bool:
        return table in self._collections

    def payloads(self) -> Iterator[tuple[str, Payload]]:
        return ((record.id, record.payload) for record in self.scan(Table.NOTES))

    def scan(self, table: Table) -> Iterator[Record]:
        for offset in count(0, _PAGE) if self.has(table) else ():
            page = _records(
                self._collections[table].get(limit=_PAGE, offset=offset, include=_WHOLE)
            )
            yield from page
            if len(page) < _PAGE:
                return

    def fetch(self, table: Table, ids: Collection[str]) -> dict[str, Record]:
        return {
            record.id: record
            for page in pages(ids if self.has(table) else (), _PAGE)
            for record in _records(self._collections[table].get(ids=page, include=_WHOLE))
        }

    def write(self, table: Table, put: Sequence[Record], delete: Sequence[str]) -> None:
        for page in pages(put, _PAGE):
            # An upsert merges metadata, and drops a key only when given None for it.
            stored = self.fetch(table, [record.id for record in page])
            cleared = {key: dict.fromkeys(record.payload) for key, record in stored.items()}
            self._collections[table].upsert(
                ids=[record.id for record in page],
                embeddings=[record.vector for record in page],
                metadatas=[cleared.get(record.id, {}) | record.payload for record in page],
                documents=[record.form.get("document") for record in page],
            )
        for ids in pages(delete, _PAGE):
            self._collections[table].delete(ids=ids)


def _open(address: Address) -> Chroma:
    host, port = address.options.get("host"), address.options.get("port")
    return Chroma((host, int(port)) if host and port else address.path(), address.collection)


BACKEND = Backend(_open, provider="chroma", folder_holds=_DATABASE)
