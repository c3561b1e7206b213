"""What a language-model judge is sent, apart from any judge's accuracy.

python -m benchmarks.candidates [DIR]

Counts the outdated notes that share a request with a replacement, and the tokens, over a run whose
judge answers from the labels. With DIR it adds public sets, and a night of new notes.
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.label_judge import Labels, ReplyingJudge, empty_reply
from benchmarks.sets import folder_of, notes_of, read_lines, write_lines
from memclean import open_store

_OWN = ("hermes-notebook", "homelab-notebook", "coder-notebook")
_PUBLIC = ("memora-monthly", "mquake-hard")
_NOTEBOOK, _NIGHT = 3370, 200


def _clean(store: Path, judge: ReplyingJudge) -> dict[str, int]:
    settings = {"now": "2026-12-20", "max_remove": 100, "max_tokens": 10**8}
    usage = (
        open_store(store, judge=judge, state_dir=store.with_suffix(""), **settings).clean().usage
    )
    largest = max((len(request.notes) for request in judge.requests), default=0)
    sent = {"requests": usage.judge_calls, "largest": largest, "notes_sent": usage.notes_sent}
    return sent | {"tokens": usage.tokens}


def measure(shared: Path | None, name: str, work: Path) -> dict[str, object]:
    notes = notes_of(shared, name)
    labels = Labels(notes, read_lines(folder_of(shared, name) / "truth.jsonl"))
    judge = ReplyingJudge(labels.reply)
    cost = _clean(write_lines(work / f"{name}.jsonl", notes), judge)
    ids = (note["id"] for note in notes)
    outdated = {n for n in ids if labels.truth.get(n, {}).get("label") in ("superseded", "partial")}
    groups = [[note.id for note in request.notes] for request in judge.requests]
    met = {
        labels.fact(note)
        for group in groups
        for note in outdated.intersection(group)
        if (labels.accounted_by(note) - {labels.fact(note)}) & set(map(labels.fact, group))
    }
    recall = {"outdated": len(outdated), "met": sum(labels.fact(note) in met for note in outdated)}
    return {"set": name, **recall, **cost, "tokens_per_note": round(cost["tokens"] / len(notes))}


def night(shared: Path, work: Path) -> dict[str, dict[str, int]]:
    """The dump has no labels, so the judge finds nothing, and no note is thinned out."""
    notes = sorted(notes_of(shared, "mem0-locomo-dump"), key=lambda note: note["user_id"])
    notes = [note | {"user_id": "one"} for note in notes[-_NOTEBOOK - _NIGHT :]]
    runs = {"first": notes[:_NOTEBOOK], "night": notes[_NOTEBOOK:], "again": []}
    store, costs = write_lines(work / "night.jsonl", []), {}
    for run, new in runs.items():
        write_lines(store, read_lines(store) + new)
        costs[run] = _clean(store, ReplyingJudge(lambda _: empty_reply()))
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, nargs="?")
    shared = parser.parse_args().shared
    with tempfile.TemporaryDirectory() as scratch:
        for name in _OWN + (_PUBLIC if shared else ()):
            print(json.dumps(measure(shared, name, Path(scratch))), flush=True)
        if shared:
            print(json.dumps(night(shared, Path(scratch))))


if __name__ == "__main__":
    main()
