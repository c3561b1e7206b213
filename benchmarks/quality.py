"""Clean a copy of each labelled set through the command line, and score it.

python -m benchmarks.quality SHARED [SET ...] [-- CLEAN FLAGS]

SHARED holds data/ and tools/score.py. With --work, state folders outlive the run, so that
embeddings and verdicts are reused.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.sets import SCORED, SETS, notes_of, read_lines, score, write_lines


def measure(shared: Path, name: str, work: Path, flags: list[str]) -> dict[str, object]:
    folder, notes = shared / "data" / name, notes_of(shared, name)
    store = write_lines(work / f"{name}.jsonl", notes)
    state = work / f"{name}-state"
    clean = [sys.executable, "-m", "memclean", "clean", str(store), "--state-dir", str(state)]
    started = time.perf_counter()
    run = subprocess.run(
        [*clean, "--dry-run", "--json", "--max-remove", "100", *SETS[name], *flags],
        stdout=subprocess.PIPE,
        check=True,
    )
    seconds = round(time.perf_counter() - started)
    (work / f"{name}-report.json").write_bytes(run.stdout)
    report = json.loads(run.stdout)
    removed = {change["id"] for change in report["changes"] if change["kind"] != "rewritten"}
    review = [skip["ids"] for skip in report["skipped"] if skip["cause"] == "unsure"]
    result = {"set": name, "notes": len(notes), "seconds": seconds, "review_items": len(review)}
    if not (folder / "truth.jsonl").exists():
        write_lines(work / f"{name}-cleaned.jsonl", [n for n in notes if n["id"] not in removed])
        return result | {"removed": len(removed)}
    scored = score(shared, name, [note for note in notes if note["id"] not in removed], work)
    ids = {note["id"] for note in notes}
    truth = read_lines(folder / "truth.jsonl")
    outdated = {row["id"] for row in truth if row["label"] == "superseded"} & ids
    noticed = outdated & removed.union(*review)
    share = round(len(noticed) / len(outdated), 4)
    return result | scored | {"outdated_removed_or_in_review": share}


def main() -> None:
    ours, _, flags = "\0".join(sys.argv[1:]).partition("\0--\0")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("sets", nargs="*", help=", ".join(SETS))
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args(ours.split("\0"))
    work = arguments.work or Path(tempfile.mkdtemp())
    work.mkdir(exist_ok=True)
    for name in arguments.sets or SCORED:
        result = measure(arguments.shared, name, work, flags.split("\0") if flags else [])
        print(json.dumps(result), flush=True)
    if not arguments.work:
        shutil.rmtree(work)


if __name__ == "__main__":
    main()
