"""A shelf's findings, compressed into one row. As rows of their own they take ten times the room.

A finding is first saved as a row, which is cheap to commit, and outranks the pack until `repack`.
"""

import json
import sqlite3
import zlib
from collections.abc import Collection

from memclean.core.errors import MemcleanError

Findings = dict[tuple[int, int, int], str]  # a body, by its kind and two keys

_OF_EARLIER_JUDGES = (1, 2)  # kinds that are never read


def findings_on(database: sqlite3.Connection, shelf: int) -> Findings:
    packed = database.execute("SELECT data FROM packs WHERE shelf = ?", [shelf]).fetchone()
    rows = database.execute("SELECT kind, a, b, body FROM findings WHERE shelf = ?", [shelf])
    loose = {(kind, a, b): body for kind, a, b, body in rows if kind not in _OF_EARLIER_JUDGES}
    return _unpacked(packed[0]) | loose if packed else loose


def repack(database: sqlite3.Connection, shelf: int, without: Collection[int] = ()) -> None:
    """Fold the shelf's rows into its pack, but for those on these keys. The caller commits."""
    found = findings_on(database, shelf)
    kept = {at: body for at, body in found.items() if at[1] not in without and at[2] not in without}
    database.execute("INSERT OR REPLACE INTO packs VALUES (?, ?)", [shelf, _packed(kept)])
    database.execute("DELETE FROM findings WHERE shelf = ?", [shelf])


def _packed(findings: Findings) -> bytes:
    keys: dict[int, int] = {}
    bodies: dict[str, int] = {}
    rows = [
        (
            kind,
            keys.setdefault(a, len(keys)),
            keys.setdefault(b, len(keys)),
            bodies.setdefault(body, len(bodies)),
        )
        for (kind, a, b), body in sorted(findings.items())
    ]
    return zlib.compress(json.dumps([[*keys], [*bodies], *zip(*rows, strict=True)]).encode())


def _unpacked(data: bytes) -> Findings:
    try:
        keys, bodies, *columns = json.loads(zlib.decompress(data))
    except zlib.error as error:
        raise MemcleanError(
            "state.sqlite is damaged; move it away, and its journal will be rebuilt"
        ) from error
    rows = zip(*columns, strict=True)
    return {(kind, keys[a], keys[b]): bodies[body] for kind, a, b, body in rows}
