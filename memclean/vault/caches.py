"""What judges and embedders have already worked out, shelved by model and scope."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np

from memclean.core.files import plain
from memclean.core.formats import load
from memclean.core.notes import Note, Scope
from memclean.core.records import Vector, unit
from memclean.core.times import parse_time
from memclean.core.verdicts import (
    Ask,
    Findings,
    NoteQuestion,
    NoteVerdict,
    Pair,
    PairKey,
    Request,
    Verdict,
)
from memclean.vault.packs import findings_on, repack


class _Row(IntEnum):
    VERDICT = 0
    FAILURES = 3
    NOTE_VERDICT = 4


def _shelf(database: sqlite3.Connection, model: str, scope: Scope) -> int:
    key = [model, json.dumps(scope)]
    found = database.execute("SELECT id FROM shelves WHERE model = ? AND scope = ?", key).fetchone()
    if found:
        return int(found[0])
    with database:
        return database.execute("INSERT INTO shelves VALUES (NULL, ?, ?, 0)", key).lastrowid or 0


def _use(database: sqlite3.Connection, shelf: int) -> None:
    """Keep `age_shelves` from dropping it. The caller commits."""
    database.execute("UPDATE shelves SET idle = 0 WHERE id = ? AND idle", [shelf])


def drop_shelf(database: sqlite3.Connection, shelf: int) -> None:
    for table in ("findings", "packs", "vectors"):
        database.execute(f"DELETE FROM {table} WHERE shelf = ?", [shelf])
    database.execute("DELETE FROM shelves WHERE id = ?", [shelf])


@lru_cache(maxsize=4096)
def _verdict(body: str) -> Verdict:
    return load(Verdict, json.loads(body), "the verdict cache")


@lru_cache(maxsize=4096)
def _note_verdict(body: str) -> NoteVerdict:
    return load(NoteVerdict, json.loads(body), "the verdict cache")


@lru_cache(maxsize=4096)
def _body(finding: Verdict | NoteVerdict) -> str:
    return json.dumps(
        {key: value for key, value in plain(finding).items() if value not in ("", (), None)}
    )


class JudgeCache:
    """One judge's findings, failures, probe and pending batches. The caller commits."""

    def __init__(self, database: sqlite3.Connection, judge: str) -> None:
        self._database = database
        self._judge = judge

    def load(self, scope: Scope) -> tuple[Findings, Counter[PairKey]]:
        """Return the scope's findings, and how often each piece of work has failed."""
        findings, failures = Findings(), Counter[PairKey]()
        shelf = _shelf(self._database, self._judge, scope)
        _use(self._database, shelf)
        for (kind, a, b), body in findings_on(self._database, shelf).items():
            if kind == _Row.VERDICT:
                findings.verdicts[a, b] = _verdict(body)
            elif kind == _Row.NOTE_VERDICT:
                findings.note_verdicts[a, b] = _note_verdict(body)
            elif kind == _Row.FAILURES:
                failures[a, b] = int(body)
        return findings, failures

    def save(self, scope: Scope, findings: Findings) -> None:
        on_pairs, on_notes = findings.verdicts.items(), findings.note_verdicts.items()
        self._put(scope, ((_Row.VERDICT, *key, _body(found)) for key, found in on_pairs))
        self._put(scope, ((_Row.NOTE_VERDICT, *key, _body(found)) for key, found in on_notes))

    def save_failures(self, scope: Scope, failures: Mapping[PairKey, int]) -> None:
        self._put(scope, [(_Row.FAILURES, *key, str(count)) for key, count in failures.items()])

    def _put(self, scope: Scope, rows: Iterable[tuple[Any, ...]]) -> None:
        shelf = _shelf(self._database, self._judge, scope)
        self._database.executemany(
            "INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?)",
            ((shelf, *row) for row in rows),
        )

    def drop(self, scope: Scope, note_keys: Collection[int]) -> None:
        """Drop all findings on these notes."""
        repack(self._database, _shelf(self._database, self._judge, scope), without=note_keys)

    def commit(self) -> None:
        self._database.commit()

    def passed_probe(self) -> bool:
        query = "SELECT 1 FROM probes WHERE judge = ?"
        return bool(self._database.execute(query, [self._judge]).fetchone())

    def record_probe(self) -> None:
        self._database.execute("INSERT OR IGNORE INTO probes VALUES (?)", [self._judge])

    def pending_batches(self) -> dict[str, list[Request]]:
        rows = self._database.execute(
            "SELECT id, requests FROM batches WHERE judge = ?", [self._judge]
        )
        return {batch: list(map(_thaw, json.loads(requests))) for batch, requests in rows}

    def add_batch(self, batch: str, requests: Sequence[Request]) -> None:
        frozen = json.dumps(list(map(_freeze, requests)))
        self._database.execute("INSERT INTO batches VALUES (?, ?, ?)", [batch, self._judge, frozen])

    def drop_batch(self, batch: str) -> None:
        self._database.execute("DELETE FROM batches WHERE id = ?", [batch])


def _freeze(request: Request) -> dict[str, Any]:
    return {
        "scope": request.notes[0].scope,
        "notes": [
            [n.id, n.text, n.created and n.created.isoformat(), n.watched] for n in request.notes
        ],
        "pairs": [(*pair.key, pair.worth) for pair in request.pairs],
        "asks": [ask.key for ask in request.asks],
        "questions": list(map(plain, request.questions)),
    }


def _thaw(frozen: dict[str, Any]) -> Request:
    scope = tuple((key, value) for key, value in frozen["scope"])
    notes = (
        Note(note_id, text, parse_time(created), scope=scope, watched=watched)
        for note_id, text, created, watched in frozen["notes"]
    )
    by_key = {note.key: note for note in notes}
    questions = {q.key: q for q in load(list[NoteQuestion], frozen["questions"], "a batch")}
    return Request(
        tuple(Pair(by_key[a], by_key[b], worth=worth) for a, b, worth in frozen["pairs"]),
        tuple(Ask(by_key[note], questions[question]) for note, question in frozen["asks"]),
        tuple(questions.values()),
    )


class VectorCache:
    """One embedding model's vectors, by scope and text, at half precision."""

    def __init__(self, database: sqlite3.Connection, model: str) -> None:
        self._database = database
        self._model = f"embedder:{model}"

    def load(self, scope: Scope, texts: Iterable[str]) -> dict[str, Vector]:
        shelf = _shelf(self._database, self._model, scope)
        query = "SELECT vector FROM vectors WHERE shelf = ? AND text = ?"
        rows = ((t, self._database.execute(query, [shelf, _hashed(t)]).fetchone()) for t in texts)
        return {text: _widened(row[0]) for text, row in rows if row}

    def save(self, vectors: Mapping[tuple[Scope, str], Vector]) -> dict[tuple[Scope, str], Vector]:
        """Return the vectors as later runs will load them, so that all find the same neighbours."""
        halved = {key: vector.astype("<f2").tobytes() for key, vector in vectors.items()}
        shelves = {
            scope: _shelf(self._database, self._model, scope) for scope in {s for s, _ in vectors}
        }
        with self._database:
            self._database.executemany(
                "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)",
                ((shelves[scope], _hashed(text), data) for (scope, text), data in halved.items()),
            )
            for shelf in shelves.values():
                _use(self._database, shelf)
        return {key: _widened(data) for key, data in halved.items()}

    def keep_only(self, scope: Scope, texts: Iterable[str]) -> None:
        shelf = _shelf(self._database, self._model, scope)
        _use(self._database, shelf)
        wanted = set(map(_hashed, texts))
        held = self._database.execute(
            "SELECT text FROM vectors WHERE shelf = ?", [shelf]
        ).fetchall()
        self._database.executemany(
            "DELETE FROM vectors WHERE shelf = ? AND text = ?",
            ((shelf, text) for (text,) in held if text not in wanted),
        )


def _widened(data: bytes) -> Vector:
    return unit(np.frombuffer(data, "<f2").astype(np.float32))


def _hashed(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def erase_user(database: sqlite3.Connection, user: str) -> None:
    """Drop the user's shelves and batches, and those whose scope does not say whose they are."""

    def theirs(scope: Any) -> bool:
        return bool(dict(scope).get("user_id", user) == user)

    for shelf, scope in database.execute("SELECT id, scope FROM shelves").fetchall():
        if theirs(json.loads(scope)):
            drop_shelf(database, shelf)
    for batch, requests in database.execute("SELECT id, requests FROM batches").fetchall():
        if any(theirs(request["scope"]) for request in json.loads(requests)):
            database.execute("DELETE FROM batches WHERE id = ?", [batch])


def erase_notes(database: sqlite3.Connection, notes: Collection[Note]) -> None:
    shelves = database.execute("SELECT shelf FROM packs UNION SELECT shelf FROM findings")
    for (shelf,) in shelves.fetchall():
        repack(database, shelf, without={note.key for note in notes})
    for note in notes:
        database.execute("DELETE FROM vectors WHERE text = ?", [_hashed(note.text)])
        database.execute("DELETE FROM batches WHERE instr(requests, ?)", [json.dumps(note.id)])
