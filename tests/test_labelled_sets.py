"""The pipeline on our own sets: around a judge that answers from the labels, which says nothing
of a real judge, and with the shipped one."""

import shutil
from collections import Counter

import pytest

from benchmarks.label_judge import Labels
from benchmarks.sets import OWN_SETS, SETS, read_lines, score
from memclean import open_store
from memclean.core.notes import read_note
from tests.support import HERMES, by_default, causes, hermes_labels, scripted, write_notes


def cases_of(name):
    """Return each case's notes. A case has a user of its own."""
    cases = {}
    for note in read_lines(OWN_SETS / name / "notes.jsonl"):
        cases.setdefault(note["user_id"], []).append(note)
    return pytest.mark.parametrize("notes", cases.values(), ids=cases)


def labels_of(name):
    return Labels(*(read_lines(OWN_SETS / name / f"{part}.jsonl") for part in ("notes", "truth")))


HARD, FIELD = labels_of("hard-cases"), labels_of("field-cases")


def true_facts(notes, labels):
    rows = (labels.truth.get(note["id"], {}) for note in notes)
    return sorted({labels.fact(row["id"]) for row in rows if row.get("label") == "keep"})


def facts_in(notes, labels):
    return sorted(labels.fact(note["id"]) for note in notes if note["id"] in labels.truth)


@cases_of("hard-cases")
def test_hard_case(notes, store):
    scripted(write_notes(store, notes), HARD.reply, now="2026-10-01").clean()
    assert facts_in(read_lines(store), HARD) == true_facts(notes, HARD)


@cases_of("field-cases")
def test_field_case(notes, store):
    """What is left is each true fact once, untouched, and outdated notes that carry one."""
    by_default(
        write_notes(store, notes), Labels(notes, FIELD.truth.values()).reply, now="2026-12-01"
    ).clean()
    left = {note["id"]: read_note(note["id"], note) for note in read_lines(store)}
    carriers = {n: note.annotation.source for n, note in left.items() if note.annotation}
    untouched = [note for note in notes if note["id"] in left.keys() - carriers.keys()]
    assert facts_in(untouched, FIELD) == true_facts(notes, FIELD)
    for carrier, source in carriers.items():
        assert FIELD.fact(source) in FIELD.accounted_by(carrier) & set(true_facts(notes, FIELD))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["field-cases", "hard-cases"])
def test_the_shipped_judge_loses_no_fact(name, store, real_model, shipped_judge):
    shutil.copyfile(OWN_SETS / name / "notes.jsonl", store)
    notebook = open_store(store, judge=shipped_judge, now=SETS[name][-1])
    assert len(notebook.clean().changes) > 20
    assert score(None, name, read_lines(store))["lost"] == []
    assert notebook.clean().changes == ()


@pytest.mark.slow
def test_hermes_notebook(store, real_model):
    shutil.copyfile(HERMES / "notes.jsonl", store)
    labels = hermes_labels()
    notebook = scripted(store, labels.reply)

    report = notebook.clean()
    usage = report.usage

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
    # The guards cannot know that Marcos is the user, so they send a few true repeats to review.
    guarded = causes(report).count("unsure")
    assert guarded <= 4
    left["duplicate"] -= guarded
    assert all(left[kind] <= 0.05 * due[kind] for kind in ("duplicate", "superseded", "expired"))
    assert usage.judge_calls <= 320 / 5
    assert usage.notes_sent <= 320 * 4
    again = notebook.clean()
    assert (again.changes, again.usage.judge_calls) == ((), 0)
