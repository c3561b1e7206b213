"""The review queue, its topics and budget, and the changes that a person orders."""

import os
import sys

import pexpect
import pytest

from memclean import MemcleanError
from memclean.reports.items import title
from tests.support import (
    BEES,
    BERN,
    NOW,
    ZURICH,
    by_default,
    notes_of,
    outcome,
    script,
    scripted,
    texts_in,
    write_notes,
)

MADRID = ["User lives in Madrid", "Home is in Madrid", "A flat in Madrid", "Resides in Madrid"]
VALENCIA = "User settled in Valencia"
MOVE = script(unsure=[(old, VALENCIA) for old in MADRID])
BOTH_FACTS = "User lives in Bern, and has a cat named Pixel"
MOVED = script(replaces=[(BERN, ZURICH)])


def pairs_of(count, word="thing"):
    return [(f"Keeps {word}{n} in the shed", f"Gave {word}{n} away") for n in range(count)]


@pytest.fixture
def moved(store):
    notebook = by_default(write_notes(store, notes_of(*MADRID, VALENCIA)), MOVE)
    notebook.clean()
    return notebook


def test_a_topic_is_one_decision_and_accepting_it_annotates(moved, store):
    review = moved.review()
    (item,) = review.items
    assert title(item) == "These 4 notes say Madrid; a later one says Valencia"

    review.accept(item)
    assert review.apply(dry_run=True).counts == {"annotated": 4}
    assert texts_in(store) == [*MADRID, VALENCIA]
    review.apply()

    assert texts_in(store)[:4] == [f"{old} [As of 2026-01-05: {VALENCIA}]" for old in MADRID]
    assert moved.review().items == []
    again = moved.clean()
    assert (again.changes, again.doubts_left_out, moved.review().items) == ((), 0, [])


def test_one_note_of_a_topic_is_set_aside_and_the_rest_accepted(cli, moved, store):
    (item,) = cli("review", store, "--json").data["items"]
    assert (item["days"][0], item["proposal"]) == ("2026-01-01", "annotated")
    name = item["item"]
    flags = ("--keep", f"{name}:1=both", "--edit", f"{name}:2=Home was Madrid", "--accept", "all")

    cli("review", store, *flags)

    assert texts_in(store)[:2] == [MADRID[0], "Home was Madrid"]
    assert [VALENCIA in text for text in texts_in(store)] == [False, False, True, True, True]


@pytest.mark.parametrize(
    ("flag", "told"),
    [
        ("--edit={}=Text", "say which note"),
        ("--edit={}:9=Text", "from 1 to 5"),
        ("--edit={}:0=Text", "from 1 to 5"),
        ("--accept={}:5", "not in doubt"),
        ("--keep={}:x=both", "the number"),
    ],
)
def test_a_wrong_note_number(cli, moved, store, flag, told):
    name = moved.review().items[0].name
    assert told in cli("review", store, flag.format(name), code=2).stderr


@pytest.mark.parametrize(("choice", "left"), [("second", [VALENCIA]), ("first", MADRID)])
def test_keeping_one_side_of_a_topic(cli, moved, store, choice, left):
    cli("review", store, "--keep", f"{moved.review().items[0].name}={choice}")
    assert texts_in(store) == left


@pytest.mark.parametrize("opened", [by_default, scripted])
def test_each_user_has_five_decisions_the_weightiest_first(store, opened):
    pairs = pairs_of(7)
    runs = [(text, {"run_id": str(n)}) for n, pair in enumerate(pairs) for text in pair]
    others = [(text, {"user_id": "bo"}) for text in pairs[0]]
    write_notes(store, notes_of(*runs, *MADRID, VALENCIA, *others))
    notebook = opened(store, script(unsure=[*pairs, *((old, VALENCIA) for old in MADRID)]))

    report = notebook.clean()

    items = notebook.review().items
    assert [len(item.notes) for item in items] == [5, 2, 2, 2, 2, 2]
    assert report.doubts_left_out == 3
    assert len(opened(store, user="bo").review().items) == 1


def test_the_queue_belongs_to_the_store(store):
    pairs = pairs_of(2)
    write_notes(store, notes_of(*pairs[0], *((text, {"user_id": "bo"}) for text in pairs[1])))
    reply = script(unsure=pairs)
    whole = by_default(store, reply)
    whole.clean()

    by_default(store, reply, user="ana").clean(dry_run=True)
    by_default(store, reply, user="ana").clean()
    by_default(store, reply, user="ana", neighbourhood=False, skip="superseded").clean(dry_run=True)
    assert len(whole.review().items) == 2

    whole.forget(user="ana")
    assert [item.notes[0].text for item in whole.review().items] == [pairs[1][0]]
    assert '"n0"' not in (whole.state_dir / "review.json").read_text()


def test_a_damaged_queue_stops_no_clean(moved):
    (moved.state_dir / "review.json").write_text("{")
    assert "starts again" in moved.clean().warnings[0]
    assert len(moved.review().items) == 1


@pytest.fixture
def partly(cli, llm, store):
    write_notes(store, notes_of(BOTH_FACTS, ZURICH))
    llm.reply = script(trims=[(BOTH_FACTS, ZURICH, "lives in Bern", "")])
    cli("clean", store)
    (item,) = cli("review", store, "--json").data["items"]
    return item


def test_editing_a_partly_outdated_note_leaves_the_good_one(cli, store, partly):
    assert "lives in Bern" in partly["reason"] and "Pixel" not in partly["reason"]
    edit = ("review", store, "--edit", f"{partly['item']}=User has a cat named Pixel")

    preview = cli(*edit, "--dry-run").stdout
    assert f"- {BOTH_FACTS}" in preview and "+ User has a cat named Pixel" in preview
    assert texts_in(store) == [BOTH_FACTS, ZURICH]
    cli(*edit)

    assert texts_in(store) == ["User has a cat named Pixel", ZURICH]


def test_accepting_never_removes_a_note_that_holds_in_part(cli, store, partly):
    cli("review", store, "--accept", "all")
    assert texts_in(store) == [f"{BOTH_FACTS} [As of 2026-01-02: {ZURICH}]", ZURICH]


def test_accepting_all_passes_over_words_that_may_not_be_copied(cli, store):
    write_notes(store, notes_of(BERN, (ZURICH, {"project": "move"})))
    by_default(store, MOVED).clean()
    assert "stays open" in cli("review", store, "--accept", "all").stderr
    assert texts_in(store) == [BERN, ZURICH]


@pytest.mark.slow
def test_an_edit_in_a_terminal_is_previewed(store, moved):
    command = ["-m", "memclean", "review", str(store)]
    session = pexpect.spawn(sys.executable, command, env=os.environ, encoding="utf-8", timeout=60)
    for prompt, answer in (
        ("> ", "o"),
        ("> ", "e1"),
        ("New text: ", "!"),
        (r"lives in Madrid\S*!.*Use it\? ", "n"),
        ("> ", "e1"),
        ("New text: ", " no more"),
        (r"Use it\? ", "y"),
        ("> ", "a"),
        ("> ", "q"),
    ):
        session.expect(prompt)
        session.sendline(answer)
    session.expect(pexpect.EOF)
    annotated = f"{MADRID[1]} [As of 2026-01-05: {VALENCIA}]"
    assert texts_in(store) == [f"{MADRID[0]} no more", annotated, *MADRID[2:], VALENCIA]


def test_retiring_a_source_withdraws_its_words_at_once(cli, store):
    notebook = by_default(write_notes(store, notes_of(BERN, ZURICH)), MOVED)
    notebook.clean()
    annotated = texts_in(store)

    report = cli("retire", store, "--note", "zurich", "--json").data

    assert [(c["kind"], c["id"]) for c in report["changes"]] == [
        ("retired", "n1"),
        ("annotated", "n0"),
    ]
    assert (texts_in(store), report["notes_after"]) == ([BERN], 1)
    assert "already archived" in cli("retire", store, "--note", "n1", code=1).stderr
    notebook.undo()
    assert (texts_in(store), notebook.vetoes().vetoes) == (annotated, [])


def test_undoing_an_annotation_reads_as_its_withdrawal(store):
    notebook = by_default(write_notes(store, notes_of(BERN, ZURICH)), MOVED)
    notebook.clean()
    undone = notebook.undo()
    assert "1 annotation withdrawn" in notebook.digest(undone)
    assert outcome(notebook.undo(undone.run)) == {"n0": ("annotated", "n1")}


def test_a_source_removed_in_review_hands_its_carrier_on(store):
    basel = "User is in Basel now"
    write_notes(store, notes_of(BERN, ZURICH, basel))
    notebook = by_default(store, script(replaces=[(BERN, ZURICH)], unsure=[(ZURICH, basel)]))
    notebook.clean()
    review = notebook.review()

    review.keep(review.items[0], "second")

    assert outcome(review.apply()) == {"n1": ("superseded", "n2"), "n0": ("annotated", "n2")}
    assert texts_in(store) == [f"{BERN} [As of 2026-01-03: {basel}]", basel]


def test_retire_takes_a_new_note_but_no_pinned_one(store):
    write_notes(store, notes_of((BERN, {"pinned": True}), (BEES, {"created_at": NOW})))
    notebook = by_default(store)
    with pytest.raises(MemcleanError, match="pinned"):
        notebook.retire("bees", "bern")
    assert notebook.retire("bees", dry_run=True).removed == 1
    assert texts_in(store) == [BERN, BEES]
    notebook.retire("bees")
    assert texts_in(store) == [BERN]


@pytest.mark.parametrize("name", ["7f3a9c10", "7f3", "lives BERN"])
def test_a_note_is_named_alike_everywhere(store, name):
    write_notes(store, notes_of((BERN, {"id": "7f3a9c10"}), "Outlives Auberne"))
    notebook = by_default(store)
    assert outcome(notebook.retire(name)) == {"7f3a9c10": ("retired", None)}
    assert not notebook.explain(name).in_store
    assert outcome(notebook.undo(note=name)) == {"7f3a9c10": ("restored", None)}
    assert notebook.forget(note=name).erased == 1


def test_an_id_that_is_gone_names_no_other_note(store):
    write_notes(store, notes_of((BERN, {"id": "n10"}), (BEES, {"id": "n2"})))
    with pytest.raises(MemcleanError, match="no note"):
        by_default(store).retire("n1")
    assert by_default(store).forget(note="n1").erased == 0


def test_nobody_is_told_to_ignore_who_spoke(store):
    write_notes(store, notes_of(*((BEES, {"attributed_to": who}) for who in ("user", "assistant"))))
    (skip,) = scripted(store).clean().skipped
    assert skip.reason.startswith("the notes come from different speakers")
