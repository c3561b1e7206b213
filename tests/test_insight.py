"""explain, review, status, candidates, and what the terminal shows."""

import os
import shlex
import sys
from dataclasses import astuple
from itertools import combinations

import pexpect
import pytest

from benchmarks.sets import read_lines
from memclean.core.plans import Cause
from memclean.vault.journal import run_time
from tests.loopback import hashed_vector
from tests.support import (
    BEES,
    BERN,
    CELLO,
    NOTEBOOK,
    QUARTET,
    ZURICH,
    by_default,
    day,
    notes_of,
    script,
    texts_in,
    write_notes,
)

SLY = "<script>alert(1)</script> [bold red]x[/] \x1b[2J\x1b]0;title\x07 \u202e"
TEA, COFFEE, SWIM, SWAM = "Drinks tea", "Drinks coffee", "Swims daily", "Stopped swimming"
DOUBTS = [(BERN, ZURICH), (TEA, COFFEE), (SWIM, SWAM), (CELLO, QUARTET)]


def test_explain_one_note_by_id_or_words(cli, llm, store):
    run = cli("clean", store, "--json").data["run"]
    undo = cli("undo", store, "--note", "n0", "--json").data["run"]
    history = cli("explain", store, "--note", "lives bern", "--json").data["history"]
    assert [(e["run"], e["kind"], e["status"]) for e in history] == [
        (run, "superseded", "undone"),
        (undo, "restored", "done"),
    ]
    assert "n3: archived" in cli("explain", store, "--note", "n3").stdout
    assert "took the place of n1" in cli("explain", store, "--note", "n5").stdout
    assert "2 notes match" in cli("explain", store, "--note", "cello", code=1).stderr


@pytest.mark.slow
def test_explain_names_the_cause_for_every_close_pair_that_stays(cli, llm, store):
    def frame(word):
        return f"the user has for many years now kept {word}"

    texts = [frame(f"thing{n}") for n in range(30)]
    held = [(frame("hens"), {"pinned": True})] * 3 + [(frame("owls"), {"shed": n}) for n in (1, 2)]
    write_notes(store, notes_of(*texts, *held, (texts[0], {"agent_id": "other"})))
    llm.reply = script(unsure=[(texts[0], texts[1])])
    cli("clean", store)
    notes = read_lines(store)
    named = {}
    for a, b in combinations([*notes[:3], *notes[28:]], 2):
        assert hashed_vector(a["text"]) @ hashed_vector(b["text"]) >= 0.8
        answer = cli("explain", store, "--note", a["id"], "--note", b["id"], "--json").data
        assert answer["cause"] in (*Cause, "not_neighbours") and answer["reason"]
        named[a["id"], b["id"]] = answer["cause"]
    expected = {
        ("n31", "n32"): "pinned",
        ("n30", "n31"): "pinned",
        ("n33", "n34"): "metadata",
        ("n0", "n35"): "other_scope",
    }
    assert named.items() >= expected.items()
    assert "both_stand" in named.values()
    assert "Cosine:  1.000" in cli("explain", store, "--note", "n33", "--note", "n34").stdout


def test_explain_a_question(cli, store):
    ranking = cli("explain", store, "--question", "cello quartet", "--json").data["ranking"]
    assert [hit["text"] for hit in ranking[:2]] == [QUARTET, CELLO]


def mend(cli, found, number=0):
    cli(*shlex.split(found["fixes"][number]["command"])[1:])


def test_from_a_wrong_answer_to_the_archived_note(cli, llm, store):
    cli("clean", store)
    ask = ("explain", store, "--question", "User lives in")

    unknown = cli(*ask, "--json").data
    assert (unknown["archived"][0]["id"], unknown["archived"][0]["rank"]) == ("n0", 1)
    assert unknown["fixes"][0]["command"].endswith("--note n0")
    shown = cli(*ask).stdout
    assert "n4  2026-01-05" in shown and "Archived" in shown

    found = cli(*ask, "--answer", "Bern", "--json").data
    assert (found["diagnosis"], [hit["id"] for hit in found["archived"]]) == ("archived", ["n0"])
    mend(cli, found)
    mended = cli(*ask, "--answer", "Bern", "--json").data
    assert (mended["ranking"][0]["right"], mended["fixes"]) == (True, [])


@pytest.mark.parametrize(("answer", "fix"), [("Zurich", -1), ("Basel", 0)])
def test_a_wrong_note_is_retired_or_the_answer_stated(cli, llm, store, answer, fix):
    write_notes(store, notes_of(BERN, ZURICH))
    ask = ("explain", store, "--question", "User lives in", "--answer", answer, "--json")
    assert not cli(*ask).data["ranking"][0]["right"]
    mend(cli, cli(*ask).data, fix)
    assert any(hit["right"] for hit in cli(*ask).data["ranking"][: 1 if fix else 2])


@pytest.fixture
def doubts(cli, llm, store):
    write_notes(store, notes_of(*(text for pair in DOUBTS for text in pair)))
    llm.reply = script(unsure=DOUBTS)
    cli("clean", store)
    return {item["texts"][0]: item["item"] for item in cli("review", store, "--json").data["items"]}


def test_review_by_flags_is_applied_remembered_and_undone(cli, store, doubts):
    keep = [
        f"--keep={doubts[text]}={which}"
        for text, which in ((BERN, "second"), (TEA, "both"), (SWIM, "first"))
    ]

    report = cli("review", store, *keep, f"--edit={doubts[CELLO]}=User plays viola", "--json").data

    assert texts_in(store) == [ZURICH, TEA, COFFEE, SWIM, "User plays viola"]
    assert report["snapshot"]
    cli("clean", store)
    assert cli("review", store, "--json").data["items"] == []
    cli("undo", store)
    assert len(texts_in(store)) == 8
    assert "no open item" in cli("review", store, "--keep", "nope=both", code=1).stderr


def test_review_never_removes_a_pinned_note(cli, store, doubts, monkeypatch):
    monkeypatch.setenv("MEMCLEAN_PINNED", "n0")
    assert "pinned" in cli("review", store, "--keep", f"{doubts[BERN]}=second", code=1).stderr


@pytest.mark.slow
def test_review_in_a_terminal(store, doubts):
    answers = {BERN: ["?", "2"], TEA: ["b"], SWIM: ["s"], CELLO: ["e", "User plays viola"]}
    session = pexpect.spawn(
        sys.executable,
        ["-m", "memclean", "review", str(store)],
        env=os.environ,
        encoding="utf-8",
        timeout=60,
    )
    for text in doubts:
        session.expect(rf"2026-01-0\d  {text}")
        for answer in answers[text]:
            session.expect(["> ", "New text: "])
            session.sendline(answer)
    session.expect("Went from 8 notes to 6")
    session.expect(pexpect.EOF)
    assert texts_in(store) == [ZURICH, TEA, COFFEE, SWIM, SWAM, "User plays viola"]


def test_status(cli, llm, store):
    cli("clean", store)
    found = cli("status", store, "--now", day(6), "--json").data
    assert [each["arrived"] for each in found["days"]] == [1] * 7
    assert (found["notes"], found["last_run"]["removed"], found["snapshots"]) == (3, 4, 1)
    today = cli("status", store, "--now", run_time(found["last_run"]["run"]), "--json").data
    assert today["days"][-1]["removed"] == 4
    llm.fault = lambda notes: (404, {})
    cli("remember", store, "--text", "User rows", code=1)
    assert "remember: failed" in cli("status", store).stdout


def test_status_has_figures_for_each_user(store):
    others = [(text, {"user_id": "bo"}) for text in (TEA, COFFEE)]
    write_notes(store, notes_of(BERN, ZURICH, *others))
    notebook = by_default(store, script(replaces=[(BERN, ZURICH)], unsure=[(TEA, COFFEE)]))
    notebook.clean()
    users = by_default(store, now=day(7)).status().users
    assert {user: astuple(each) for user, each in users.items()} == {
        "ana": (2, 1, 1, 0, 0),
        "bo": (2, 0, 2, 0, 1),
    }


def test_candidates_calls_no_judge(cli, llm, store):
    found = cli("candidates", store, "--json").data
    assert (found["groups"][0]["pass"], found["groups"][0]["ids"]) == ("exact", ["n2", "n6"])
    assert (found["requests"], llm.requests, texts_in(store)) == (1, [], NOTEBOOK)
    assert found["tokens"] > 1000


def test_note_text_stays_text_in_every_command(cli, llm, store, tmp_path):
    write_notes(store, notes_of(SLY, SLY + "!", (SLY + "?", {"id": "[/x]"}), BEES))
    llm.reply = script(covers=[(SLY, SLY + "!")], unsure=[(SLY + "?", BEES)])
    write_notes(tmp_path / "q.jsonl", [{"question": SLY, "answer": "bees"}])
    for command in (
        ["candidates"],
        ["clean", "--dry-run"],
        ["clean"],
        ["review"],
        ["explain", "--note", "n0"],
        ["explain", "--question", "script alert"],
        ["exam", "--questions", "q.jsonl"],
        ["undo"],
        ["vetoes"],
    ):
        shown = " ".join(cli(command[0], store, *command[1:]).stdout.split())
        assert "[bold red]x[/]" in shown, command
        assert not {"\x1b", "\x07", "\u202e"} & set(shown), command


def test_a_dry_run_is_a_diff_that_fits_80_columns(cli, llm, store):
    long = BERN + " with a very long tail" * 8
    write_notes(store, notes_of(long, ZURICH))
    llm.reply = script(replaces=[(long, ZURICH)])
    diff = cli("clean", store, "--dry-run").stdout.split("\n\n")[1].splitlines()
    assert diff[0] == "superseded n0  ? least certain"
    assert (diff[1][:22], diff[-2]) == (f"  - {BERN}", f"  = {ZURICH}")
    assert max(map(len, diff)) <= 80


def test_a_reason_shared_by_several_skips_is_said_once(cli, llm, store):
    write_notes(store, notes_of(*[(text, {"pinned": True}) for text in (BEES, BEES, BERN, BERN)]))
    first, second = cli("clean", store, "--json").data["skipped"]
    assert first["reason"] == second["reason"]
    assert " ".join(cli("clean", store).stdout.split()).count(first["reason"]) == 1
    examples = cli("clean", store, "--dry-run").stdout
    assert BEES in examples and BERN in examples
