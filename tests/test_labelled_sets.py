"""The pipeline around a judge that answers from the labels. This says nothing of a real judge."""

import shutil
from collections import Counter, defaultdict

import pytest

from benchmarks.label_judge import Labels
from benchmarks.sets import read_lines
from tests.support import DATA, HERMES, hermes_labels, scripted, write_notes

NOTES = read_lines(DATA / "hard-cases" / "notes.jsonl")
TRUTH = read_lines(DATA / "hard-cases" / "truth.jsonl")
CASES = defaultdict(list)
for row in TRUTH:
    CASES[row["case"]].append(row)


@pytest.mark.parametrize("case", CASES)
def test_hard_case(case, store):
    labelled = {row["id"] for row in CASES[case]}
    users = {note["user_id"] for note in NOTES if note["id"] in labelled}
    write_notes(store, [note for note in NOTES if note["user_id"] in users])
    labels = Labels(NOTES, TRUTH)

    scripted(store, labels.reply, now="2026-10-01").clean()

    left = sorted(labels.fact(note["id"]) for note in read_lines(store) if note["id"] in labelled)
    assert left == sorted({labels.fact(r["id"]) for r in CASES[case] if r["label"] == "keep"})


@pytest.mark.slow
def test_hermes_notebook(store, real_model):
    shutil.copyfile(HERMES / "notes.jsonl", store)
    labels = hermes_labels()
    notebook = scripted(store, labels.reply)

    usage = notebook.clean().usage

    facts = Counter(labels.fact(note["id"]) for note in read_lines(store))
    kept = {labels.fact(n) for n, row in labels.truth.items() if row["label"] == "keep"}
    assert kept <= facts.keys()
    due = Counter(row["label"] for row in labels.truth.values())
    left = Counter(
        labels.truth[n["id"]]["label"]
        for n in read_lines(store)
        if labels.fact(n["id"]) not in kept
    )
    left["duplicate"] += sum(facts[fact] - 1 for fact in kept)
    assert all(left[kind] <= 0.05 * due[kind] for kind in ("duplicate", "superseded", "expired"))
    assert usage.judge_calls <= 320 / 5
    assert usage.notes_sent <= 320 * 4
    again = notebook.clean()
    assert (again.changes, again.usage.judge_calls) == ((), 0)
