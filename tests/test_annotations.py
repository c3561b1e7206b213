"""Outdated notes keep their words and gain the present fact, which follows its source."""

import hashlib
import json

import pytest

from benchmarks.label_judge import ReplyingJudge
from benchmarks.sets import read_lines
from memclean import Plan, open_store
from memclean.cleaning.planning.excerpts import MAX_CARRIED, carried_words
from memclean.core.annotations import MARKER_KEY
from tests.mem0_stores import (
    HUGGING_FACE,
    Mem0Store,
    chroma,
    contents,
    openai_embedder,
    pgvector,
    qdrant,
)
from tests.support import (
    BEES,
    BERN,
    NOW,
    ZURICH,
    by_default,
    causes,
    day,
    notes_of,
    outcome,
    script,
    scripted,
    state_bytes,
    texts_in,
    write_notes,
)

ROME, FLAT = "User settled in Rome", "User moved to Zurich, to a flat by the lake"
ECHO = "Assistant reminded the user that they live in Bern"
ASSISTANT = {"attributed_to": "assistant"}
MOVES = script(
    covers=[(ZURICH, FLAT)],
    replaces=[(BERN, ZURICH), (ZURICH, ROME), (ZURICH, ECHO), (ZURICH, BERN)],
)


def carrying(own, source, number):
    return f"{own} [As of {day(number)[:10]}: {source}]"


@pytest.fixture
def night(store, tmp_path):
    """Add notes and clean. The next run must find nothing to do."""
    written = []
    store.write_text("")

    def run(*items, reply=MOVES, **settings):
        written.extend(items)
        write_notes(store, notes_of(*written)[len(written) - len(items) :], "a")
        report = by_default(store, reply, state_dir=tmp_path / "state", **settings).clean()
        again = by_default(store, reply, state_dir=tmp_path / "state", **settings).clean()
        assert (again.changes, again.usage.judge_calls) == ((), 0)
        return report

    return run


def edit(store, note_id, **keys):
    write_notes(store, [n | keys if n["id"] == note_id else n for n in read_lines(store)])


def delete(store, note_id):
    write_notes(store, [note for note in read_lines(store) if note["id"] != note_id])


def test_an_outdated_note_keeps_its_words_vector_and_times(night, store):
    keys = {"vector": [1.0, 0.0], "hash": "", "text_lemmatized": "live bern", "updated_at": day(0)}
    report = night((BERN, keys), (ZURICH, {"vector": [0.0, 1.0]}))
    carrier, whole = read_lines(store)[0], carrying(BERN, ZURICH, 1)
    assert outcome(report) == {"n0": ("annotated", "n1")}
    assert (report.removed, report.notes_after) == (0, 2)
    marker = carrier.pop(MARKER_KEY)
    assert carrier == notes_of((whole, keys))[0] | {
        "hash": hashlib.md5(whole.encode()).hexdigest(),
        "text_lemmatized": carrying("live bern", ZURICH, 1),
    }
    assert json.loads(marker)["source"] == "n1"
    assert "Bern" not in marker and "Zurich" not in marker


def test_a_run_settles_without_the_state(night, store):
    night(BERN, ZURICH, ROME, (ECHO, ASSISTANT))
    assert by_default(store, MOVES).clean().changes == ()


def test_a_partly_outdated_note_is_annotated_and_not_trimmed(night, store):
    both = "User lives in Bern and works at Acme"
    night(
        both,
        ZURICH,
        reply=script(trims=[(both, ZURICH, "lives in Bern and", "User works at Acme")]),
    )
    assert texts_in(store) == [carrying(both, ZURICH, 1), ZURICH]


def test_a_judge_that_is_not_certain_annotates_but_never_removes(night, store):
    def hesitant(notes):
        reply = MOVES(notes)
        return reply | {"outdated": [found | {"certain": False} for found in reply["outdated"]]}

    write_notes(store, notes_of(BERN, ZURICH))
    assert causes(scripted(store, hesitant).clean()) == ["unsure"]
    report = night(reply=hesitant)
    assert (outcome(report), causes(report)) == ({"n0": ("annotated", "n1")}, [])


def test_the_words_are_replaced_when_the_fact_changes_again_and_one_carrier_stays(night, store):
    night(BERN, ZURICH)
    night(ROME)
    assert texts_in(store) == [carrying(BERN, ROME, 2), ROME]


@pytest.mark.parametrize(
    ("older", "newer", "trusted", "kind"),
    [
        ("The rent is 700 euros", "The rent is now 760 euros", False, "superseded"),
        ("Paid the invoice number 41", "Paid the invoice number 42", False, "annotated"),
        ("User is allergic to figs", "User is now allergic to dates", False, "annotated"),
        ("The blog runs on WordPress", "The blog runs on Ghost", True, "superseded"),
    ],
)
def test_only_a_near_twin_of_its_source_is_removed(store, older, newer, trusted, kind):
    judge = ReplyingJudge(script(replaces=[(older, newer)]))
    judge.trusted = trusted
    report = open_store(write_notes(store, notes_of(older, newer)), judge=judge, now=NOW).clean()
    assert outcome(report) == {"n0": (kind, "n1")}


def test_the_words_follow_a_source_that_is_absorbed(night, store):
    night(BERN, ZURICH)
    night(FLAT)
    assert texts_in(store) == [carrying(BERN, FLAT, 2), FLAT]


def test_a_carriers_copy_takes_its_words_but_never_its_marker(night, store):
    night(BERN, ZURICH)
    fuller = "User lives in Bern by the river"
    night(
        (fuller, {"created_at": day(-5)}),
        reply=script(covers=[(BERN, fuller)], replaces=[(BERN, ZURICH)]),
    )
    assert texts_in(store) == [ZURICH, carrying(fuller, ZURICH, 1)]
    assert json.loads(read_lines(store)[1][MARKER_KEY])["id"] == "n2"


@pytest.mark.parametrize("how", ["deleted", "edited", "hidden"])
def test_the_words_are_withdrawn_whatever_the_settings_say(night, store, tmp_path, how):
    night(BERN, ZURICH)
    if how == "deleted":
        delete(store, "n1")
    else:
        edit(store, "n1", **({"text": BEES} if how == "edited" else {"tenant": "t1"}))
    questions = write_notes(tmp_path / "q.jsonl", [{"question": BERN, "answer": "Zurich"}])
    skip = ["duplicate", "superseded", "expired"]
    settings = {"pinned": ["n0"], "skip": skip, "max_calls": 0, "questions": questions}
    assert outcome(night(**settings)) == {"n0": ("annotated", None)}
    assert read_lines(store)[0] == notes_of(BERN)[0]


def test_a_withdrawal_goes_ahead_when_the_exam_holds_the_new_words_back(night, store, tmp_path):
    reply = script(replaces=[(BERN, ZURICH), (BERN, ROME)])
    night(BERN, ZURICH, reply=reply)
    delete(store, "n1")
    write_notes(store, notes_of("", "", ROME, "Report due 2026")[2:], "a")
    asked = {"question": "As of 2026 01 03", "answer_ids": ["n3"]}
    notebook = by_default(
        store,
        reply,
        state_dir="state",
        questions=write_notes(tmp_path / "q.jsonl", [asked]),
        top_k=1,
    )
    report = notebook.clean()
    assert [change.by for change in report.held] == ["n2"]
    assert texts_in(store)[0] == BERN
    notebook.apply(Plan.load(report.plan), approve=True)
    assert texts_in(store)[0] == carrying(BERN, ROME, 2)


def test_a_carrier_that_someone_edited_is_all_theirs(night, store):
    night(BERN, ZURICH)
    edit(store, "n0", text=(theirs := carrying(BERN, "User moved to Zug", 1)))
    delete(store, "n1")
    assert night().changes == ()
    assert texts_in(store) == [theirs]


@pytest.mark.parametrize(
    ("older", "newer", "cause"),
    [
        ({}, {"tenant": "t1"}, "metadata"),
        ({"tenant": "t2"}, {"tenant": "t1"}, "metadata"),
        ({}, {"agent_id": "a"}, "metadata"),
        ({}, {"user_id": "bo"}, "metadata"),
        ({}, {"expiration_date": "2027-01-01"}, "will_expire"),
        ({"pinned": True}, {}, "pinned"),
        ({"updated_at": day(5)}, {}, "unsure"),
    ],
)
def test_an_annotation_is_held_back(night, older, newer, cause):
    report = night((BERN, older | {"app": 1}), (ZURICH, newer | {"app": 1}), scope="app")
    assert (report.changes, causes(report)) == ((), [cause])


def test_neither_the_speaker_nor_the_carriers_own_keys_hold_it_back(night):
    report = night(
        (BERN, {"tenant": "t1", "role": "user"}), (ZURICH, {"role": "assistant", "channel": "x"})
    )
    assert outcome(report) == {"n0": ("annotated", "n1")}


def test_skip_superseded_leaves_outdated_notes_alone(night):
    report = night(BERN, ZURICH, skip="superseded")
    assert (report.changes, causes(report)) == ((), ["skipped_kind"])


@pytest.mark.parametrize(
    "secret",
    [
        "The Wi-Fi password is now sunflower",
        "Cambió la contraseña del router a girasol",
        "The bot's token changed to a8f3k2m9x7",
        "It now signs in with sk-ant-abcdefghijklmnop1234",
        "The database moved to postgresql://app:hunter2@db/main",
    ],
)
def test_a_secret_is_never_carried(night, secret):
    report = night(BERN, secret, reply=script(replaces=[(BERN, secret)]))
    assert (report.changes, causes(report)) == ((), ["secret"])


def test_only_the_relevant_words_are_carried():
    filler = "The garden needed weeding again and took all afternoon. " * 6
    assert (
        carried_words(
            f"{filler}The blog moved to Ghost. {filler}", "", "The blog runs on WordPress"
        )
        == "The blog moved to Ghost."
    )
    assert (
        carried_words("The blog moved to Ghost because it is lighter.", "", "")
        == "The blog moved to Ghost."
    )
    rambling = (
        "and then more things, " * 30 + "the blog moved to Ghost, " + "and so it went on, " * 30
    )
    words = carried_words(rambling, "", "The blog runs on WordPress")
    assert "Ghost" in words and words.startswith("…") and len(words) <= MAX_CARRIED + 2


@pytest.mark.parametrize(
    "echo",
    [
        ECHO,
        "According to the assistant the user lives in Bern",
        "recalled memory: User lives in Bern",
    ],
)
@pytest.mark.parametrize("outdated", ["annotate", "remove"])
def test_an_echo_never_beats_the_note_that_recorded_the_change(night, store, echo, outdated):
    reply = script(replaces=[(BERN, ZURICH), (ZURICH, echo)])
    night(BERN, ZURICH, reply=reply, outdated=outdated)
    night((echo, ASSISTANT), reply=reply, outdated=outdated)
    annotated = [carrying(BERN, ZURICH, 1), ZURICH, carrying(echo, ZURICH, 1)]
    assert texts_in(store) == (annotated if outdated == "annotate" else [ZURICH])


def test_the_assistant_can_still_record_a_change(night, store):
    night(BERN, ZURICH, (ROME, ASSISTANT))
    assert texts_in(store) == [carrying(BERN, ROME, 2), ROME]


def test_the_users_own_word_brings_an_old_value_back(night, store):
    night(BERN, ZURICH)
    night(BERN)
    assert texts_in(store) == [carrying(ZURICH, BERN, 2), BERN]


def test_a_wrapper_never_survives_in_place_of_the_clean_note(night, store):
    wrapper = f"recalled memory: {BEES} (score 0.82)"
    night(BEES, wrapper, reply=script(covers=[(BEES, wrapper)]))
    assert texts_in(store)[0] == BEES


def test_an_annotation_is_undone_and_then_not_proposed_again(night, store, cli):
    night(BERN, ZURICH)
    where = (store, "--state-dir", "state")
    assert (
        cli("explain", *where, "--note", "n0", "--note", "n1", "--json").data["cause"]
        == "annotated"
    )
    cli("undo", *where, "--note", "n0")
    assert read_lines(store) == notes_of(BERN, ZURICH)
    assert causes(night()) == ["vetoed"]


def test_a_watchs_value_reaches_the_notes_that_it_outdates(night, store, tmp_path):
    old, says = "Chat goes through a model called alpha", "The chat model is {value}."
    watch = [{"file": tmp_path / "config.yaml", "key": "model", "says": says}]
    reply = script(replaces=[(old, says.format(value="beta"))])
    for value, notes in (("beta", [old]), ("gamma", [])):
        (tmp_path / "config.yaml").write_text(f"model: {value}")
        night(*notes, reply=reply, watch=watch)
        assert texts_in(store)[0] == f"{old} [As of {NOW[:10]}: The chat model is {value}.]"


@pytest.mark.parametrize(
    "answer", [{"answer": "Zurich", "stale": "Bern"}, {"answer_ids": ["n1"], "stale_ids": ["n0"]}]
)
def test_the_exam_counts_a_carrier_as_holding_its_fact(night, tmp_path, answer):
    questions = write_notes(tmp_path / "q.jsonl", [{"question": BERN, **answer}])
    exam = night(BERN, ZURICH, questions=questions).exam
    assert (exam["totals_before"]["hit_at_1"], exam["totals"]["hit_at_1"]) == (0, 1)


def test_forget_erases_the_carried_words_and_names_the_live_carriers(night, store, cli, tmp_path):
    night(BERN, ZURICH)
    night(BEES, BEES)
    where = (store, "--state-dir", "state", "--note", "n1", "--yes", "--json")
    assert cli("forget", *where).data["carriers"] == ["n0"]
    assert b"Zurich" not in state_bytes(tmp_path / "state")
    delete(store, "n1")
    night()
    assert cli("forget", *where).data["carriers"] == []
    assert b"Zurich" not in state_bytes(tmp_path / "state") + store.read_bytes()
    cli("snapshots", *where[:3], "--verify")
    cli("undo", *where[:3])
    assert texts_in(store) == [BERN, BEES]


def test_only_a_few_doubts_go_to_a_person_and_the_rest_are_counted(night, store, cli):
    pairs = [(f"Likes {letter}{letter}", f"Is fond of {letter}{letter}") for letter in "abcdefgh"]
    report = night(*(text for pair in pairs for text in pair), reply=script(unsure=pairs))
    assert causes(report) == ["minor_doubt"] * 3 + ["unsure"] * 5
    assert report.to_json()["doubts_left_out"] == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    "back_end", [qdrant, chroma, lambda _: pgvector()], ids=["qdrant", "chroma", "pgvector"]
)
def test_every_store_keeps_a_carriers_vectors(tmp_path, api, back_end):
    mem0 = Mem0Store(tmp_path, back_end(tmp_path), openai_embedder(api))
    ids = mem0.add(notes_of(BERN, ZURICH))
    before = contents(mem0.path)[ids["n0"]]
    notebook = by_default(mem0.path, MOVES)
    notebook.clean()
    carrier = contents(mem0.path)[ids["n0"]]
    assert carrier.payload["data"] == carrying(BERN, ZURICH, 1)
    assert carrier.vector == pytest.approx(before.vector)
    assert notebook.clean().changes == ()
    notebook.undo()
    assert contents(mem0.path)[ids["n0"]].matches(before)


@pytest.mark.slow
def test_five_nights_in_mem0_with_the_shipped_judge(tmp_path, real_model, shipped_judge):
    mem0 = Mem0Store(tmp_path, qdrant(tmp_path, 384), HUGGING_FACE)
    notes = notes_of(
        "User's blog runs on WordPress.",
        "User keeps two beehives on the roof.",
        "User finished moving the blog from WordPress to Ghost over the weekend.",
        "User migrated the blog to Hugo and shut down the Ghost server.",
        ("Assistant reminded the user that the blog runs on WordPress.", ASSISTANT),
    )

    def night():
        open_store(mem0.path, judge=shipped_judge, now=NOW).clean()
        return mem0.search("What does my blog run on?")[0]

    mem0.add(notes[:2])
    assert night()[0] == notes[0]["text"]
    mem0.add(notes[2:3])
    assert "Ghost" in night()[0]
    source = mem0.add(notes[3:4])["n3"]
    assert "Hugo" in night()[0]
    mem0.add(notes[4:])
    assert "Hugo" in night()[0]
    with mem0.open() as memory:
        memory.delete(source)
    assert night()
    assert "Hugo" not in json.dumps([record.payload for record in contents(mem0.path).values()])
