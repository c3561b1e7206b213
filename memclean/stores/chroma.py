"""A Chroma collection, in a folder or on a server. Chroma has no lock that a client could take."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from memclean.core.errors import MemcleanError
from memclean.core.notes import Payload
from memclean.core.paging import pages
from memclean.core.records import Record, Table
from memclean.stores.backend import Address, Backend, driver_of
from memclean.stores.base import choose_collection, table_names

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
        with self._connect() as collections:
            self.collection = choose_collection(collection, collections, self._where)

    @property
    def identity(self) -> str:
        return f"{self._where}#{self.collection}"

    @contextmanager
    def _connect(self) -> Iterator[dict[str, Any]]:
        with driver_of("chroma"):
            import chromadb
            from chromadb.config import Settings
            from chromadb.errors import ChromaError

        settings = Settings(anonymized_telemetry=False)
        client: Any
        try:
            if isinstance(self._place, Path):
                client = chromadb.PersistentClient(self._place, settings)
            else:
                client = chromadb.HttpClient(*self._place, settings=settings)
        except (ChromaError, ValueError) as error:
            raise MemcleanError(f"cannot open {self._where}: {error}") from error
        try:
            with closing(client):
                yield {collection.name: collection for collection in client.list_collections()}
        except ChromaError as error:
            raise MemcleanError(f"{self._where}: {error}") from error

    @contextmanager
    def read(self) -> Iterator["_Collections"]:
        names = table_names(self.collection)
        with self._connect() as found:
            yield _Collections({table: found[n] for table, n in names.items() if n in found})

    @contextmanager
    def edit(self, wait: float) -> Iterator["_Collections"]:
        with self.read() as collections:
            yield collections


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
