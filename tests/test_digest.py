"""The morning's message."""

import shlex
from pathlib import Path

import pytest

from benchmarks.label_judge import ReplyingJudge, empty_reply
from benchmarks.mornings import mornings
from benchmarks.sets import read_lines
from memclean import MemcleanError
from tests.support import (
    BEES,
    BERN,
    CELLO,
    HERMES,
    NOTEBOOK,
    ZURICH,
    by_default,
    hermes_labels,
    notes_of,
    script,
    texts_in,
    write_notes,
)

NOTIFY = "cat >> message; echo END >> message"


def messages():
    return Path("message").read_text().split("END\n")[:-1] if Path("message").exists() else []


def test_the_digest_says_what_happened_and_its_commands_run(cli, store):
    doubts = [(f"Keeps thing{n} in the shed", f"Gave thing{n} away") for n in range(7)]
    write_notes(store, notes_of(BERN, ZURICH, BEES, BEES, *(t for pair in doubts for t in pair)))
    by_default(store, script(replaces=[(BERN, ZURICH)], unsure=doubts), notify=NOTIFY).clean()

    (message,) = messages()

    assert message.startswith("memclean: Went from 18 notes to 17: 1 annotated, 1 duplicate.\n")
    assert f"n0: annotated\n  note: {BERN}\n  added: [As of 2026-01-02: {ZURICH}]" in message
    assert "5 decisions to make. 2 smaller doubts left out" in message
    assert cli("report", store, "--digest").stdout == message
    commands = [line.partition(": memclean ")[2] for line in message.splitlines()]
    assert len([cli(*shlex.split(command)) for command in commands if command]) == 4
    assert texts_in(store)[:4] == [BERN, ZURICH, BEES, BEES]


@pytest.mark.slow
def test_fed_a_fortnight_at_a_time_no_morning_has_more_than_five_decisions(tmp_path):
    labels = hermes_labels()

    def never_sure(notes):
        reply = labels.reply(notes)
        pairs = [[each["note"], each["replaced_by"][-1]] for each in reply["outdated"]]
        return empty_reply() | {"unsure": [{"reason": "Hard to say.", "notes": p} for p in pairs]}

    notes = read_lines(HERMES / "notes.jsonl")
    *earlier, last = mornings(notes, tmp_path, judge=ReplyingJudge(never_sure))

    assert max(morning["decisions"] for morning in (*earlier, last)) == 5
    assert earlier and last["doubts_left_out"] > 5
    assert f"{last['doubts_left_out']} smaller doubts left out" in last["digest"]


def test_a_quiet_night_and_a_dry_run_send_nothing(store):
    notebook = by_default(store, notify=NOTIFY)
    notebook.clean(dry_run=True)
    assert messages() == []
    report = notebook.clean()
    notebook.clean()
    with pytest.raises(MemcleanError):
        notebook.undo(note="no such note")
    assert len(messages()) == 1
    assert report.settings["notify"]["value"] == "(set)"


def test_each_kind_of_bad_night_is_told(cli, llm, store, monkeypatch):
    monkeypatch.setenv("MEMCLEAN_NOTIFY", NOTIFY)
    write_notes(store, notes_of(BERN, CELLO, ZURICH))
    cli("clean", store, "--max-calls", 0, code=3)
    llm.fault = lambda notes: (401, {})
    cli("clean", store, code=1)
    store.unlink()
    cli("clean", store, code=1)

    unfinished, refused, missing = messages()

    assert unfinished.startswith("memclean: Unfinished: 3 notes not yet judged.")
    assert refused.startswith("memclean: The clean failed.\nCause: ") and "key" in refused
    assert "does not exist" in missing


def test_a_failing_notify_is_a_warning(store):
    report = by_default(store, notify="echo no route; exit 7").clean()
    assert (report.exit_code, report.warnings) == (0, ("notify failed with status 7: no route",))
    assert texts_in(store) != NOTEBOOK


def test_the_terminal_does_not_say_nothing_to_change_of_an_unfinished_run(cli, llm, store):
    write_notes(store, notes_of(BERN, ZURICH))
    shown = cli("clean", store, "--max-calls", 0, code=3).stdout
    assert "Unfinished: 2 notes" in shown and "Nothing to change" not in shown
