"""A local Qdrant folder, read and written through its SQLite files.

Qdrant's client cannot even read while the agent runs, commits point by point, and may rewrite
`meta.json` in a form that the agent's older client rejects. So it is never opened on the folder.
"""

import base64
import io
import pickle
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memclean.core.errors import MemcleanError
from memclean.core.files import locked, own_like
from memclean.core.records import Record, Table
from memclean.stores.backend import Backend
from memclean.stores.base import LoadedView, choose_collection, table_names
from memclean.stores.json_files import parse_json
from memclean.stores.qdrant_points import point_id, to_point, to_record
from memclean.stores.sqlite_files import columns, existing_database

_PICKLE_PROTOCOL = 4  # what the client uses for its keys


class _Fields:
    """Stands in for Qdrant's pydantic models, which take seconds to import."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state["__dict__"])


class _PointUnpickler(pickle.Unpickler):
    """Loads points and plain values only: any other pickled object could run code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("qdrant_client.") and name in ("PointStruct", "SparseVector"):
            return _Fields
        raise pickle.UnpicklingError(f"it holds a {module}.{name}, which is not plain JSON data")


class QdrantFolder:
    keeps_vectors = True
    needs_agent_stopped = True

    def __init__(self, folder: Path, collection: str | None) -> None:
        self.folder = folder
        meta_file = folder / "meta.json"
        if not meta_file.is_file():
            raise MemcleanError(
                f"{folder} is not a Qdrant folder (no meta.json); if the store was lost, let Mem0 "
                "create the collection first"
            )
        meta = parse_json(meta_file.read_bytes(), meta_file)
        if not isinstance(meta, dict) or not isinstance(meta.get("collections"), dict):
            raise MemcleanError(f"{meta_file} is not Qdrant's: it lists no collections")
        collection = meta.get("aliases", {}).get(collection, collection)
        self.collection = choose_collection(collection, meta["collections"], str(folder))
        self._vector_size = meta["collections"][self.collection].get("vectors", {}).get("size")

    @property
    def identity(self) -> str:
        return f"{self.folder}#{self.collection}"

    @contextmanager
    def read(self) -> Iterator["_Points"]:
        names = table_names(self.collection)
        root = self.folder / "collection"
        files = {table: root / name / "storage.sqlite" for table, name in names.items()}
        yield _Points(files, self._vector_size)

    @contextmanager
    def edit(self, wait: float) -> Iterator["_Points"]:
        complaint = f"{self.folder} is locked by another program, probably the agent"
        lock = self.folder / ".lock"
        if not lock.exists():  # the agent must be able to open it, whoever runs memclean
            lock.touch()
            own_like(lock, self.folder / "meta.json")
        with locked(lock, wait, complaint), self.read() as points:
            yield points


class _Points(LoadedView):
    def __init__(self, files: dict[Table, Path], vector_size: int | None) -> None:
        self._files = files
        self._vector_size = vector_size
        self._records: dict[Table, dict[str, Record]] = {}
        self._stored_keys: dict[tuple[Table, str], list[str]] = defaultdict(list)

    def has(self, table: Table) -> bool:
        return table is Table.NOTES or self._files[table].is_file()

    def records(self, table: Table) -> Mapping[str, Record]:
        if table not in self._records:
            self._records[table] = self._load(table) if self.has(table) else {}
        return self._records[table]

    def _load(self, table: Table) -> dict[str, Record]:
        path = self._files[table]
        with existing_database(path) as database:
            if columns(database, "points") != ["id", "point"]:
                raise MemcleanError(f"{path} is not in the Qdrant format that memclean knows")
            # One statement is one consistent copy; decoding waits, so the agent is not held up.
            rows = database.execute("SELECT id, point FROM points ORDER BY rowid DESC").fetchall()
        records = {}
        while rows:
            key, blob = rows.pop()
            try:
                record = to_record(_PointUnpickler(io.BytesIO(blob)).load())
            except Exception as error:  # a damaged pickle can raise anything
                raise MemcleanError(f"{path} has an unreadable point: {error}") from error
            # Some clients leave a point under two keys; the later row is the live one.
            records[record.id] = record
            self._stored_keys[table, record.id].append(key)
        return records

    def write(self, table: Table, put: Sequence[Record], delete: Sequence[str]) -> None:
        self.records(table)
        for record in put:
            if record.vector is not None and self._vector_size not in (None, len(record.vector)):
                raise MemcleanError(
                    f"the collection takes vectors of size {self._vector_size}, and {record.id} "
                    f"has one of size {len(record.vector)}"
                )
        rows = [
            (self._key(table, record.id), pickle.dumps(to_point(record), _PICKLE_PROTOCOL))
            for record in put
        ]
        touched = [*(record.id for record in put), *delete]
        stale = [(key,) for each in touched for key in self._stored_keys.pop((table, each), [])]
        with existing_database(self._files[table]) as database, database:
            database.executemany("DELETE FROM points WHERE id = ?", stale)
            database.executemany("INSERT INTO points VALUES (?, ?)", rows)
        del self._records[table]

    def _key(self, table: Table, record_id: str) -> str:
        if stored := self._stored_keys.get((table, record_id)):
            return stored[-1]
        return base64.b64encode(pickle.dumps(point_id(record_id), _PICKLE_PROTOCOL)).decode()


BACKEND = Backend(
    lambda address: QdrantFolder(address.path(), address.collection),
    provider="qdrant",
    folder_holds="meta.json",
)
