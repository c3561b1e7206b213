"""Timing whole processes, and making notebooks of any size."""

import json
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from memclean.core.records import Record, Table, unit
from memclean.embedding.scratch import scratch_memory
from memclean.stores.qdrant_local import QdrantFolder

# A child inherits its parent's peak memory, so a small process goes in between.
_WITH_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
)
_START = datetime(2025, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: int
    printed: dict[str, Any]


def timed(*arguments: object, folder: Path | None = None) -> Run:
    """Run Python with these arguments; it must print one JSON object."""
    began = time.perf_counter()
    command = [sys.executable, "-c", _WITH_PEAK, sys.executable, *map(str, arguments)]
    *printed, used = subprocess.check_output(command, cwd=folder).splitlines()
    seconds, (cpu, peak) = time.perf_counter() - began, map(float, used.split())
    return Run(round(seconds, 1), round(cpu, 1), int(peak) // 1024, json.loads(printed[-1]))


def show(title: str, **figures: object) -> None:
    rounded = {key: round(v, 3) if isinstance(v, float) else v for key, v in figures.items()}
    print(json.dumps({"work": title, **rounded}), flush=True)


def record(number: int, text: str, vector: np.ndarray, user: str = "user") -> Record:
    created = (_START + timedelta(seconds=30 * number)).isoformat()
    payload = {"data": text, "user_id": user, "created_at": created}
    return Record(str(uuid.UUID(int=number)), payload, vector)


def new_qdrant(folder: Path) -> Path:
    options = {"path": str(folder), "collection_name": "mem0", "embedding_model_dims": 384}
    scratch_memory({"vector_store": {"config": options}}).vector_store.client.close()
    return folder


def add_points(folder: Path, records: list[Record]) -> Path:
    """The points go in at once, since Mem0's inserts take minutes."""
    with QdrantFolder(folder, "mem0").edit(0) as session:
        session.write(Table.NOTES, records, [])
    return folder


def blended(
    texts: Sequence[str], vectors: np.ndarray, count: int, seed: int = 0
) -> Iterator[tuple[str, np.ndarray]]:
    """Make notes from two real ones each; every twentieth adds a word to the one before."""
    chance = np.random.default_rng(seed)
    first, second = chance.integers(len(texts), size=(2, count))
    noise = chance.normal(0, 0.01, (count, vectors.shape[1])).astype(np.float32)
    rows = unit(vectors[first] + 0.5 * vectors[second] + noise)
    for at in range(count):
        source = at - (at % 20 == 19)
        text = f"{texts[first[source]]}; {texts[second[source]]}"
        yield (f"{text} indeed" if source < at else text), rows[source]
