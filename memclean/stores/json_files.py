"""Notebooks kept in one file: JSON Lines, or a Mem0 JSON export."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from memclean.core.errors import LockedError, MemcleanError
from memclean.core.files import json_bytes, locked, replacing, sync
from memclean.core.notes import VECTOR_KEYS, digest_of, is_unicode, text_key
from memclean.core.records import Record, Table
from memclean.core.selection import user_of
from memclean.stores.backend import Backend
from memclean.stores.base import LoadedView

MAX_LINE_BYTES = 1_000_000
_EXPORT_LISTS = ("results", "memories")


class _JsonFile(LoadedView):
    """A file as a list of slots, so that a record can go back to the place it came from."""

    unit = "note"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._load(path.read_bytes())

    def _load(self, content: bytes) -> None:
        self._content = content
        self._slots = self._parse(content)
        self._records: dict[str, Record] = {}
        for record in self._slots:
            if not isinstance(record, Record):
                continue
            if first := self._records.get(record.id):
                raise self._broken(
                    record.form["position"],
                    f"repeats the id {record.id!r} of {self.unit} {first.form['position'] + 1}",
                )
            self._records[record.id] = record

    def _parse(self, content: bytes) -> list[Record | bytes]:
        raise NotImplementedError

    def _render(self, slots: list[Record | bytes]) -> bytes:
        raise NotImplementedError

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
            raise self._broken(position, 'has no text under "text", "memory" or "data"')
        given = next((item[key] for key in VECTOR_KEYS if isinstance(item.get(key), list)), None)
        if given and not all(type(x) in (int, float) and abs(x) < 1e30 for x in given):
            raise self._broken(position, "has a vector that is not a list of numbers")
        vector = np.asarray(given, np.float32) if given else None
        return Record(str(item["id"]), item, vector, form={"position": position, **form})

    def has(self, table: Table) -> bool:
        return table is Table.NOTES

    def records(self, table: Table) -> Mapping[str, Record]:
        return self._records if self.has(table) else {}

    def write(self, table: Table, put: Sequence[Record], delete: Sequence[str]) -> None:
        changed: dict[str, Record | None] = {**{r.id: r for r in put}, **dict.fromkeys(delete)}
        kept = (changed.get(s.id, s) if isinstance(s, Record) else s for s in self._slots)
        slots = [slot for slot in kept if slot is not None]
        end = len(slots) + len(put)
        returning = (record for record in put if record.id not in self._records)
        for record in sorted(returning, key=lambda record: record.form.get("position", end)):
            slots.insert(record.form.get("position", end), record)
        content = self._render(slots)
        with self.path.open("rb") as replaced:
            with replacing(self.path) as file:
                file.write(content)
                sync(file)
                if replaced.read() != self._content:
                    raise LockedError(f"{self.path} is being written by another program")
            # A program that appends takes no lock, and may have done so in the last instant.
            if appended := replaced.read():
                with self.path.open("ab") as file:
                    file.write(appended)
                    sync(file)
        self._load(content)


class _JsonLines(_JsonFile):
    unit = "line"

    def _parse(self, content: bytes) -> list[Record | bytes]:
        lines = content.removeprefix(BOM_UTF8).splitlines(keepends=True)
        return [self._line(line, at) if line.strip() else line for at, line in enumerate(lines)]

    def _line(self, line: bytes, position: int) -> Record:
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

    def _render(self, slots: list[Record | bytes]) -> bytes:
        newline = b"\r\n" if b"\r\n" in self._content else b"\n"
        lines = [self._bytes(s, newline) if isinstance(s, Record) else s for s in slots]
        ended = [line if line.endswith((b"\n", b"\r")) else line + newline for line in lines[:-1]]
        mark = BOM_UTF8 if self._content.startswith(BOM_UTF8) else b""
        return mark + b"".join(ended + lines[-1:])

    def _bytes(self, record: Record, newline: bytes) -> bytes:
        line: str = record.form.get("line", "")
        untouched = self._records.get(record.id) is record
        if untouched or (line and digest_of(json.loads(line)) == digest_of(record.payload)):
            return line.encode()
        return json_bytes(record.payload) + newline


class _JsonExport(_JsonFile):
    def _parse(self, content: bytes) -> list[Record | bytes]:
        self._document = parse_json(content, self.path)
        items = self._items()
        return [self._record(item, position) for position, item in enumerate(items)]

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

    def _render(self, slots: list[Record | bytes]) -> bytes:
        self._items()[:] = [slot.payload for slot in slots if isinstance(slot, Record)]
        return json_bytes(self._document, indent=2) + b"\n"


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

    @property
    def identity(self) -> str:
        return str(self.path)

    @contextmanager
    def read(self) -> Iterator[_JsonFile]:
        yield (_JsonExport if self.path.suffix.lower() == ".json" else _JsonLines)(self.path)

    @contextmanager
    def edit(self, wait: float) -> Iterator[_JsonFile]:
        complaint = f"{self.path} is locked by another program"
        with locked(self.path, wait, complaint), self.read() as file:
            yield file


BACKEND = Backend(
    lambda address: JsonFileStore(address.path()), suffixes=(".jsonl", ".ndjson", ".json")
)
