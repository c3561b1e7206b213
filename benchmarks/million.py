"""A million notes in 1,000 scopes on PostgreSQL, with a trivial judge.

python -m benchmarks.million POSTGRES_URL [--scopes N] [--shards]

It makes and drops a table of its own. The notes are random words with random vectors. With
--shards it cleans a second copy in two shards, and compares the two tables.
"""

import argparse
import struct
import tempfile
import uuid

import numpy as np
import psycopg
from psycopg.types.json import Jsonb

from benchmarks.measuring import blended, record, show, timed
from memclean.core.records import unit

_PER_SCOPE, _DIMENSIONS = 1000, 384


def fill(database: psycopg.Connection, table: str, scopes: int) -> None:
    chance = np.random.default_rng(0)
    words = [
        "".join(letters) for letters in chance.choice(list("bcdfghjklmnpqrstvwxz"), (30_000, 6))
    ]
    texts = [
        " ".join(words[at] for at in row) for row in chance.integers(len(words), size=(20_000, 5))
    ]
    vectors = unit(chance.normal(size=(len(texts), _DIMENSIONS)))
    database.execute("CREATE EXTENSION IF NOT EXISTS vector")
    database.execute(
        f"CREATE TABLE {table} (id UUID PRIMARY KEY, vector vector({_DIMENSIONS}), payload JSONB)"
    )
    header = struct.pack(">hh", _DIMENSIONS, 0)
    with database.cursor().copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types(["uuid", "bytea", "jsonb"])
        for scope in range(scopes):
            for at, note in enumerate(blended(texts, vectors, _PER_SCOPE, seed=scope)):
                made = record(scope * _PER_SCOPE + at, *note, user=f"user{scope}")
                packed = header + made.vector.astype(">f4").tobytes()
                copy.write_row((uuid.UUID(made.id), packed, Jsonb(made.payload)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--scopes", type=int, default=1000)
    parser.add_argument("--shards", action="store_true")
    arguments = parser.parse_args()
    sums = []
    with psycopg.connect(arguments.url, autocommit=True) as database:
        for shards in [[()], [("--shard", "0/2"), ("--shard", "1/2")]][: 1 + arguments.shards]:
            table = f"bench_{uuid.uuid4().hex}"
            try:
                fill(database, table, arguments.scopes)
                for shard in shards:
                    with tempfile.TemporaryDirectory() as state:
                        where = (arguments.url, "--collection", table, "--state-dir", state, *shard)
                        run = timed("-m", "benchmarks.trivial", "clean", *where, "--json")
                    sizes = {key: run.printed[key] for key in ("notes_before", "notes_after")}
                    show(
                        " ".join(shard) or "one run",
                        seconds=run.seconds,
                        megabytes=run.megabytes,
                        **sizes,
                    )
                checksum = (
                    f"SELECT md5(string_agg(md5(id || payload::text), '' ORDER BY id)) FROM {table}"
                )
                sums.append(database.execute(checksum).fetchone())
            finally:
                database.execute(f"DROP TABLE IF EXISTS {table}")
    if arguments.shards:
        show("two shards against one run", equal=sums[0] == sums[1])


if __name__ == "__main__":
    main()
