"""Speed and memory apart from any judge, as ratios within one run.

python -m benchmarks.scale [PART ...] [--work DIR]

The notes are short ones from the training data, all under one user.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measuring import add_points, blended, new_qdrant, record, show, timed
from benchmarks.sets import short_notes
from memclean.core.records import Record, unit
from memclean.embedding.sentences import DEFAULT_EMBEDDER, sentence_model

_NOTES, _NOTEBOOK = 10_000, 3370
_LINES = 30_000


class Bench:
    def __init__(self, work: Path) -> None:
        self.work = work
        self.texts = short_notes(_NOTES)
        self.texts_file, self.vectors_file = work / "texts.json", work / "vectors.npy"
        self.texts_file.write_text(json.dumps(self.texts))
        if not self.vectors_file.exists():
            np.save(self.vectors_file, unit(sentence_model(DEFAULT_EMBEDDER)(self.texts)))
        self.vectors = np.load(self.vectors_file)
        self.records = list(map(record, range(_NOTES), self.texts, self.vectors))

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def qdrant(self, records: list[Record]) -> Path:
        return add_points(new_qdrant(self.fresh("qdrant")), records)

    def twins(self) -> None:
        semhash = timed("-m", "benchmarks.baselines", "semhash", self.texts_file)
        lines = self.work / "notes.jsonl"
        lines.write_text(
            "".join(json.dumps({"id": r.id, **r.payload}) + "\n" for r in self.records)
        )
        for title, store in (("Qdrant", self.qdrant(self.records)), ("JSON Lines", lines)):
            flags = ("--no-neighbourhood", "--near", 0.88, "--state-dir", self.fresh("state"))
            run = timed("-m", "memclean", "candidates", store, *flags, "--json")
            ratio = semhash.seconds / run.seconds
            show(
                f"twins, {title}", seconds=run.seconds, semhash=semhash.seconds, times_faster=ratio
            )

    def large(self) -> None:
        run = timed(
            "-m", "benchmarks.baselines", "search", self.texts_file, self.vectors_file, 100_000
        )
        show("candidates for 100,000", megabytes=run.megabytes, **run.printed)

    def tenfold(self) -> None:
        runs = []
        for count in (_NOTEBOOK, 10 * _NOTEBOOK):
            notes = enumerate(blended(self.texts, self.vectors, count))
            store = self.qdrant([record(number, *note) for number, note in notes])
            flags = ("--state-dir", self.fresh("state"), "--json")
            runs.append(timed("-m", "benchmarks.trivial", "clean", store, *flags))
        small, large = runs
        show(
            "ten times the notes",
            seconds=[small.seconds, large.seconds],
            megabytes=[small.megabytes, large.megabytes],
            time_ratio=large.seconds / small.seconds,
            memory_ratio=large.megabytes / small.megabytes,
        )

    def lines(self) -> None:
        """Vectors as JSON text, which is the form that takes the most memory."""
        store = self.work / "vectors.jsonl"
        with store.open("w") as file:
            for number, (text, vector) in enumerate(blended(self.texts, self.vectors, _LINES)):
                note = record(number, text, vector)
                print(
                    json.dumps({"id": note.id, **note.payload, "vector": vector.tolist()}),
                    file=file,
                )
        size = store.stat().st_size >> 20
        flags = ("--state-dir", self.fresh("state"), "--json")
        run = timed("-m", "benchmarks.trivial", "clean", store, *flags)
        changes = len(run.printed["changes"])
        show(
            "30,000 lines", seconds=run.seconds, megabytes=run.megabytes, file=size, changes=changes
        )


def main() -> None:
    parts = ("twins", "large", "tenfold", "lines")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        sys.exit(f"no such part: {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(exist_ok=True)
        bench = Bench(work)
        for part in arguments.parts or parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
