"""Runs, and each edit's before and after fingerprints. The records are in the archive."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from memclean.core.edits import Edit
from memclean.core.files import plain
from memclean.core.formats import load
from memclean.core.notes import lookup, speakers
from memclean.core.plans import Kind
from memclean.core.records import Table, digest
from memclean.core.selection import user_of
from memclean.core.vetoes import Veto

_RUN_ID = "%Y%m%d-%H%M%S-%f"


class Status(StrEnum):
    PENDING = "pending"
    DONE = "done"
    SKIPPED = "skipped"
    UNDONE = "undone"


@dataclass(frozen=True, slots=True)
class Row:
    """One journalled edit of a note. `detail` has its texts, reason and times."""

    run: str
    id: str
    user: str
    kind: Kind
    by: str | None
    before: str
    after: str
    status: Status
    detail: dict[str, Any]

    @property
    def own_text(self) -> str:
        """The note's text before the edit, without any annotation."""
        return str(self.detail.get("own_text", self.detail["text"]))


class Step(NamedTuple):
    """The fingerprints of one edit, of a note or an entity."""

    table: Table
    id: str
    before: str
    after: str
    reverts: tuple[str, ...] = ()  # only the archive knows them


@dataclass(frozen=True)
class Run:
    id: str
    command: str
    status: Status
    summary: dict[str, Any]

    @property
    def time(self) -> datetime:
        """What the clock said. Ids only go up, so they stay ahead once it has jumped forward."""
        clock = self.summary.get("started")
        return datetime.fromisoformat(clock) if clock else run_time(self.id)


def is_run_id(name: str) -> bool:
    return bool(re.fullmatch(r"\d{8}-\d{6}-\d{6}", name))


def run_time(run: str) -> datetime:
    return datetime.strptime(run, _RUN_ID).replace(tzinfo=UTC)


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def copy(self) -> Journal:
        """Return a copy in memory, to try things on."""
        copy = Journal(sqlite3.connect(":memory:"))
        self.overwrite(copy)
        return copy

    def overwrite(self, other: Journal) -> None:
        self._database.backup(other._database)

    def close(self) -> None:
        self._database.close()

    def new_run(self, command: str, *, dry_run: bool = False) -> str:
        """Name a run by its time, but always after the last: a Pi's clock can jump back."""
        moment = clock = datetime.now(UTC)
        (last,) = self._database.execute("SELECT max(id) FROM runs").fetchone()
        if last:
            moment = max(moment, run_time(last) + timedelta(microseconds=1))
        run = moment.strftime(_RUN_ID)
        self.add_run(run, command, {"started": clock.isoformat(), "dry_run": dry_run})
        return run

    def add_run(self, run: str, command: str, summary: dict[str, Any]) -> None:
        row = [run, command, Status.DONE, json.dumps(summary)]
        with self._database:
            self._database.execute("INSERT INTO runs VALUES (?, ?, ?, ?)", row)

    def summarise(self, run: str, more: dict[str, Any]) -> None:
        (known,) = self._database.execute("SELECT summary FROM runs WHERE id = ?", [run]).fetchone()
        summary = json.dumps(json.loads(known) | more)
        with self._database:
            self._database.execute("UPDATE runs SET summary = ? WHERE id = ?", [summary, run])

    def runs(self) -> list[Run]:
        rows = self._database.execute("SELECT * FROM runs ORDER BY id")
        return [
            Run(run, command, Status(s), json.loads(summary)) for run, command, s, summary in rows
        ]

    def unfinished(self) -> list[str]:
        rows = self._database.execute("SELECT id FROM runs WHERE status = ?", [Status.PENDING])
        return [run for (run,) in rows]

    def begin(self, run: str, edits: Iterable[Edit], vetoes: Iterable[Veto]) -> None:
        with self._database:
            self._database.executemany(
                "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (_row(run, edit) for edit in edits),
            )
            self._database.execute("UPDATE runs SET status = ? WHERE id = ?", [Status.PENDING, run])
            self.add_vetoes(run, vetoes)

    def end(self, run: str, landed: Sequence[Edit | Step]) -> None:
        """Close a run: what has not landed by now never will."""
        mark = "UPDATE edits SET status = ? WHERE run = ? AND tbl = ? AND id = ?"
        with self._database:
            self._database.execute(
                "UPDATE edits SET status = ? WHERE run = ?", [Status.SKIPPED, run]
            )
            self._database.executemany(mark, ((Status.DONE, run, e.table, e.id) for e in landed))
            self._database.executemany(
                mark, ((Status.UNDONE, other, e.table, e.id) for e in landed for other in e.reverts)
            )
            self._database.execute("UPDATE runs SET status = ? WHERE id = ?", [Status.DONE, run])

    def rows(
        self, column: Literal["run", "id", "by", "user"], values: Collection[str]
    ) -> list[Row]:
        """Return the edits of notes whose `column` has one of the values, oldest first."""
        condition = f"{column} IN (SELECT value FROM json_each(?))"
        return list(self._select(condition, json.dumps([*values])))

    def steps(self, run: str) -> list[Step]:
        query = "SELECT tbl, id, before, after FROM edits WHERE run = ?"
        return [Step(Table(table), *rest) for table, *rest in self._database.execute(query, [run])]

    def all_rows(self) -> Iterator[Row]:
        return self._select("true")

    def _select(self, condition: str, *values: str) -> Iterator[Row]:
        found = self._database.execute(
            "SELECT run, id, user, kind, by, before, after, status, detail FROM edits "
            f"WHERE {condition} AND tbl = ? ORDER BY run, rowid",
            [*values, Table.NOTES],
        )
        return (
            Row(run, note, user, Kind(kind), by, before, after, Status(status), json.loads(detail))
            for run, note, user, kind, by, before, after, status, detail in found
        )

    def vetoes(self) -> list[Veto]:
        rows = self._database.execute("SELECT id, body FROM vetoes ORDER BY id")
        return [replace(load(Veto, json.loads(body), "a veto"), id=number) for number, body in rows]

    def add_vetoes(self, run: str, vetoes: Iterable[Veto]) -> None:
        """A command that is repeated after a crash adds none twice."""
        new = dict.fromkeys(vetoes)
        standing = {replace(veto, run="", id=0) for veto in self.vetoes()} if new else set()
        rows = ((v.user, json.dumps(plain(replace(v, run=run)))) for v in new if v not in standing)
        with self._database:
            self._database.executemany("INSERT INTO vetoes VALUES (NULL, ?, ?)", rows)

    def clear_vetoes(self, ids: Iterable[int]) -> None:
        with self._database:
            self._database.executemany("DELETE FROM vetoes WHERE id = ?", ((each,) for each in ids))


def _row(run: str, edit: Edit) -> tuple[Any, ...]:
    change = edit.change
    before, after = (record.payload if record else {} for record in (edit.before, edit.after))
    detail = {
        **{key: getattr(change, key) for key in ("text", "by_text", "new_text", "reason")},
        "created": lookup(before, "created_at"),
        "updated": lookup(before, "updated_at"),
        "speakers": speakers(before),
        "stamped": lookup(after, "updated_at"),
    }
    if edit.before and edit.before.own_text != change.text:
        detail["own_text"] = edit.before.own_text
    states = (digest(edit.before), digest(edit.after), Status.PENDING, json.dumps(detail))
    return run, edit.table, edit.id, user_of(edit.record.payload), change.kind, change.by, *states
