"""Candidate recall, apart from any judge's accuracy.

python -m benchmarks.candidates SHARED [--work DIR]

Counts the outdated notes that share a request with a replacement, and what the requests cost, in
the first round and over a whole run whose judge answers from the labels.
"""

import argparse
import json
import shutil
import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path

from benchmarks.label_judge import Labels, ReplyingJudge
from benchmarks.sets import read_lines
from memclean import open_store

_SETS = ("hermes-notebook", "memora-monthly", "letta-update", "mquake-hard")


def _figures(groups: Sequence[Sequence[str]], labels: Labels, notes: int) -> dict[str, float]:
    outdated = {note for note, row in labels.truth.items() if row["label"] == "superseded"}
    met = {
        labels.fact(note)
        for group in groups
        for note in outdated.intersection(group)
        if (labels.accounted_by(note) - {labels.fact(note)}) & set(map(labels.fact, group))
    }
    return {
        "recall": round(sum(labels.fact(note) in met for note in outdated) / len(outdated), 3),
        "largest": max(map(len, groups)),
        "notes_per_request": round(notes / len(groups), 1),
        "sends_per_note": round(sum(map(len, groups)) / notes, 2),
    }


def measure(folder: Path, work: Path) -> dict[str, object]:
    notes = read_lines(folder / "notes.jsonl")
    labels = Labels(notes, read_lines(folder / "truth.jsonl"))
    store = shutil.copyfile(folder / "notes.jsonl", work / f"{folder.name}.jsonl")
    settings = {"store": store, "state_dir": work / folder.name, "now": "2026-10-26"}
    result: dict[str, object] = {"set": folder.name}
    for title, neighbourhood in (("thresholds_alone", False), ("first_round", True)):
        found = open_store(**settings, neighbourhood=neighbourhood).candidates().groups
        groups = [group["ids"] for group in found if group["pass"] != "exact"]
        result[title] = _figures(groups, labels, len(notes))
    judge = ReplyingJudge(labels.reply)
    judge.fingerprint = uuid.uuid4().hex
    open_store(**settings, judge=judge).plan()
    groups = [[note.id for note in request.notes] for request in judge.requests]
    return result | {"whole_run": _figures(groups, labels, len(notes))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(exist_ok=True)
        for name in _SETS:
            print(json.dumps(measure(arguments.shared / "data" / name, work)), flush=True)


if __name__ == "__main__":
    main()
