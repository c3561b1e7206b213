"""Notebooks kept in one file: JSON Lines, or a Mem0 JSON export."""

import json
import os
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from memclean.core.errors import LockedError, MemcleanError
from memclean.core.files import json_bytes, replacing, sync
from memclean.core.notes import VECTOR_KEYS, Payload, digest_of, is_unicode, text_key
from memclean.core.records import Record, Table, Vector
from memclean.core.selection import user_of
from memclean.stores.backend import Backend
from memclean.stores.same_file import Extent, chunks, held, keeping_the_file

MAX_LINE_BYTES = 1_000_000
_IN_MEMORY_BYTES = 16 << 20
_EXPORT_LISTS = ("results", "memories")

_Span = tuple[int, int]  # a line's start and length


class _JsonFile:
    """A file as a list of slots, so that a record can go back to the place it came from.

    Records are made on demand: a line with a vector takes three times the memory once parsed.
    """

    unit = "note"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._slots: list[Any] = []
        self._positions: dict[str, int] | None = None
        self._extent = self._load()
        self._index()

    def close(self) -> None:
        self._slots.clear()

    def _load(self) -> Extent:
        """Fill the slots from the file."""
        raise NotImplementedError

    def _at(self, position: int) -> Record | None:
        """Return the record in a slot; None for a blank line."""
        raise NotImplementedError

    def _slot(self, record: Record) -> Any:
        raise NotImplementedError

    def _render(self, slots: list[Any]) -> Iterable[bytes]:
        raise NotImplementedError

    def _index(self) -> dict[str, int]:
        if self._positions is None:
            positions: dict[str, int] = {}
            for record in self.scan(Table.NOTES):
                position = record.form["position"]
                if (first := positions.setdefault(record.id, position)) != position:
                    problem = f"repeats the id {record.id!r} of {self.unit} {first + 1}"
                    raise self._broken(position, problem)
            self._positions = positions
        return self._positions

    def _broken(self, position: int, problem: str) -> MemcleanError:
        return MemcleanError(f"{self.path}, {self.unit} {position + 1}: {problem}")

    def _record(self, item: Any, position: int, **form: str) -> Record:
        if not isinstance(item, dict):
            raise self._broken(position, "is not a JSON object")
        if type(item.get("id")) not in (str, int) or item["id"] == "":
            raise self._broken(position, 'has no "id" (a string or an integer)')
        if not is_unicode(f"{item['id']}{user_of(item)}"):
            raise self._broken(position, "has an id that is not valid Unicode")
        if text_key(item) is None:
            raise self._broken(position, 'has no text under "text", "memory", "data" or "content"')
        vector = self._vector(item, position)
        return Record(str(item["id"]), item, vector, form={"position": position, **form})

    def _vector(self, item: Payload, position: int) -> Vector | None:
        given = next((item[key] for key in VECTOR_KEYS if isinstance(item.get(key), list)), None)
        if not given:
            return None
        if set(map(type, given)) <= {int, float} and -1e30 < min(given) <= max(given) < 1e30:
            vector = np.asarray(given, np.float32)
            if np.isfinite(vector).all():
                return vector
        raise self._broken(position, "has a vector that is not a list of numbers")

    def has(self, table: Table) -> bool:
        return table is Table.NOTES

    def payloads(self) -> Iterator[tuple[str, Payload]]:
        return ((record.id, record.payload) for record in self.scan(Table.NOTES))

    def scan(self, table: Table) -> Iterator[Record]:
        return filter(None, map(self._at, range(len(self._slots) if self.has(table) else 0)))

    def fetch(self, table: Table, ids: Collection[str]) -> dict[str, Record]:
        positions = self._index() if self.has(table) else {}
        found = filter(None, (self._at(positions[each]) for each in ids if each in positions))
        return {record.id: record for record in found}

    def write(self, table: Table, put: Sequence[Record], delete: Sequence[str]) -> None:
        positions = self._index()
        changed = {positions[r.id]: self._slot(r) for r in put if r.id in positions}
        gone = {positions.get(note_id) for note_id in delete}
        slots = [changed.get(at, slot) for at, slot in enumerate(self._slots) if at not in gone]
        end = len(slots) + len(put)
        returning = (record for record in put if record.id not in positions)
        for record in sorted(returning, key=lambda record: record.form.get("position", end)):
            slots.insert(record.form.get("position", end), self._slot(record))
        with keeping_the_file(self.path, self._extent), replacing(self.path) as file:
            file.writelines(self._render(slots))
            sync(file)
            with self.path.open("rb") as replaced:
                if Extent.of(chunks(replaced)) != self._extent:
                    raise LockedError(f"{self.path} is being written by another program")
        self._slots, self._positions, self._extent = slots, None, Extent.of(self._render(slots))


class _JsonLines(_JsonFile):
    """The lines wait in a private copy, since the file may change while a judge works."""

    unit = "line"

    def __init__(self, path: Path) -> None:
        self._lines = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (`close` closes it)
        super().__init__(path)

    def close(self) -> None:
        super().close()
        self._lines.close()

    def _load(self) -> Extent:
        self._newline = b"\n"
        with self.path.open("rb") as file:
            self._mark = BOM_UTF8 if file.read(len(BOM_UTF8)) == BOM_UTF8 else b""
            file.seek(len(self._mark))
            for piece in file:
                self._slots += map(self._keep, piece.splitlines(keepends=True))
                self._newline = b"\r\n" if piece.endswith(b"\r\n") else self._newline
        return Extent.of(self._render(self._slots))

    def _keep(self, line: bytes) -> _Span:
        return self._lines.seek(0, os.SEEK_END), self._lines.write(line)

    def _line(self, span: _Span) -> bytes:
        self._lines.seek(span[0])
        return self._lines.read(span[1])

    def _at(self, position: int) -> Record | None:
        line = self._line(self._slots[position])
        if not line.strip():
            return None
        if len(line) > MAX_LINE_BYTES:
            raise self._broken(position, f"is longer than the limit of {MAX_LINE_BYTES:,} bytes")
        try:
            text = line.decode()
            return self._record(json.loads(text), position, line=text)
        except UnicodeDecodeError as error:
            raise self._broken(position, "is not UTF-8 text; save the file as UTF-8") from error
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise self._broken(position, f"is not valid JSON ({cause})") from error

    def _slot(self, record: Record) -> _Span:
        line: str = record.form.get("line", "")
        if line and digest_of(json.loads(line)) == digest_of(record.payload):
            return self._keep(line.encode())
        return self._keep(json_bytes(record.payload) + self._newline)

    def _render(self, slots: list[_Span]) -> Iterator[bytes]:
        yield self._mark
        for line in map(self._line, slots[:-1]):
            yield line if line.endswith((b"\n", b"\r")) else line + self._newline
        yield from map(self._line, slots[-1:])


class _JsonExport(_JsonFile):
    def _load(self) -> Extent:
        content = self.path.read_bytes()
        self._document = parse_json(content, self.path)
        self._slots = list(self._items())
        return Extent.of([content])

    def _items(self) -> list[Any]:
        if isinstance(self._document, list):
            return self._document
        for key in _EXPORT_LISTS if isinstance(self._document, dict) else ():
            if isinstance(self._document.get(key), list):
                return self._document[key]  # type: ignore[no-any-return]
        raise MemcleanError(
            f'{self.path} is neither a Mem0 export (a list of notes, or one under "results" or '
            '"memories") nor a Mem0 config (with "vector_store")'
        )

    def _at(self, position: int) -> Record:
        return self._record(self._slots[position], position)

    def _slot(self, record: Record) -> Payload:
        return record.payload

    def _render(self, slots: list[Payload]) -> list[bytes]:
        self._items()[:] = slots
        return [json_bytes(self._document, indent=2), b"\n"]


def parse_json(content: bytes | str, path: Path) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise MemcleanError(f"{path} is not valid JSON: {error}") from error


@dataclass(frozen=True)
class JsonFileStore:
    path: Path
    collection = None
    keeps_vectors = False
    needs_agent_stopped = False

    @property
    def identity(self) -> str:
        return str(self.path)

    def read(self) -> closing[_JsonFile]:
        kind = _JsonExport if self.path.suffix.lower() == ".json" else _JsonLines
        return closing(kind(self.path))

    @contextmanager
    def edit(self, wait: float) -> Iterator[_JsonFile]:
        with held(self.path, wait), self.read() as file:
            yield file


BACKEND = Backend(
    lambda address: JsonFileStore(address.path()), suffixes=(".jsonl", ".ndjson", ".json")
)
