"""Clean a copy of each set through the command line, clean it again, and score it.

python -m benchmarks.quality [SET ...] [--shared DIR] [--work DIR] [-- CLEAN FLAGS]

With --work, the cleaned copies, reports and state folders outlive the run.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks import outcome
from benchmarks.sets import (
    OWN_SETS,
    REALISTIC,
    SETS,
    folder_of,
    notes_of,
    read_lines,
    score,
    write_lines,
)


def recall(folder: Path, notes: list[dict[str, Any]]) -> dict[str, int]:
    questions = read_lines(folder / "questions.jsonl")
    return outcome.score_hits(questions, outcome.search(questions, [n["text"] for n in notes]))


def measure(shared: Path | None, name: str, work: Path, flags: list[str]) -> dict[str, object]:
    folder, notes = folder_of(shared, name), notes_of(shared, name)
    store = write_lines(work / f"{name}.jsonl", notes)
    clean = [sys.executable, "-m", "memclean", "clean", store, "--state-dir", work / name]
    clean += ["--json", "--max-remove", "100", *SETS[name], *flags]
    started = time.perf_counter()
    printed = subprocess.check_output(clean)
    seconds = round(time.perf_counter() - started)
    (work / f"{name}-report.json").write_bytes(printed)
    report, kept = json.loads(printed), read_lines(store)
    result = {
        "set": name,
        "seconds": seconds,
        "unsure": sum(skip["cause"] == "unsure" for skip in report["skipped"]),
        "doubts_left_out": report["doubts_left_out"],
        "changed_by_the_next_run": len(json.loads(subprocess.check_output(clean))["changes"]),
    }
    if name in REALISTIC:
        scored = outcome.score_notes(folder, {note["id"]: note["text"] for note in kept})
        return result | scored | {"before": recall(folder, notes), "after": recall(folder, kept)}
    labelled = (folder / "truth.jsonl").exists()
    return (
        result
        | {"notes": [len(notes), len(kept)]}
        | (score(shared, name, kept) if labelled else {})
    )


def main() -> None:
    ours, _, flags = "\0".join(["", *sys.argv[1:]]).partition("\0--\0")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=", ".join(SETS))
    parser.add_argument("--shared", type=Path)
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args(ours.split("\0")[1:])
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(exist_ok=True)
        for name in arguments.sets or (name for name in SETS if (OWN_SETS / name).is_dir()):
            result = measure(arguments.shared, name, work, flags.split("\0") if flags else [])
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
