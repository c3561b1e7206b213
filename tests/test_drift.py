"""Telling drift from a fact that the agent was never sent."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memclean import compact, drift
from tests.transcripts import agent_session, chat, in_shape

PREFERENCE = "I prefer morning classes, since I work late."
LOOK_ALIKE = "My friend loves the evening yoga."
QUESTION = "When do I prefer my classes?"


def gym(**changed):
    turns = {18: PREFERENCE, 30: LOOK_ALIKE, 40: "Good morning!", 42: QUESTION}
    turns |= {int(name[1:]): text for name, text in changed.items()}
    asked = (turns.get(n, f"Is locker {n} free?") for n in range(1, 43))
    return chat(*(text for each in asked for text in (each, "Let me check that for you.")))


@pytest.mark.parametrize("answer", ["morning", "Mornings", "prefers morning classes"])
def test_a_preference_in_view_is_drift_and_beyond_it_is_outside_the_window(answer):
    near, far = (drift(gym(), QUESTION, answer, window=window) for window in (50, 5))
    assert (near.diagnosis, near.said.interaction, near.depth) == ("drift", 18, 24)
    assert near.tokens_above == -(-sum(len(m["content"]) for m in gym()[35:]) // 4)
    assert [(each.interaction, each.text) for each in near.look_alikes] == [(30, LOOK_ALIKE)]
    assert (far.diagnosis, far.said.text) == ("outside_window", PREFERENCE)
    assert "at least 25" in far.cure


def test_the_windows_edge():
    found = [drift(gym(), QUESTION, "morning", window=n).diagnosis for n in (24, 25)]
    assert found == ["outside_window", "drift"]


def test_a_stray_use_of_the_answer_does_not_bring_the_fact_into_view():
    messages = gym(t41="The bus was late this morning.")
    assert drift(messages, QUESTION, "morning", window=5).diagnosis == "outside_window"


def test_a_short_reply_takes_its_topic_from_the_question_before_it():
    messages = chat("Hi.", "Which classes do you prefer?", "Mornings. Never later.", "Noted.")
    for answer in ("morning classes", "Mornings. Never later."):
        found = drift(messages, QUESTION, answer)
        assert (found.diagnosis, found.certain, found.said.message) == ("drift", True, 3)


def test_the_system_prompt_is_always_in_view():
    messages = [{"role": "system", "content": "The user prefers morning classes."}, *gym()]
    assert drift(messages, QUESTION, "morning", window=5).said.speaker == "System"


def test_a_tools_result_opens_no_interaction():
    session = in_shape(agent_session(10), "anthropic")
    assert drift(session, "In which sprint?", "sprint 3").said.interaction == 4


@pytest.mark.parametrize("answer", ["afternoon", "locker 180", "morning at 7", "evening classes"])
def test_what_was_never_said_points_to_explain(answer):
    found = drift(gym(), QUESTION, answer)
    assert (found.diagnosis, found.said) == ("never_said", None)
    assert f"memclean explain --question '{QUESTION}'" in found.cure


def test_a_summary_is_read_and_what_it_lacks_may_have_been_lost():
    after = compact(gym(), ratio=0.5).messages
    assert drift(after, QUESTION, "morning").diagnosis == "drift"
    lost = drift(after, "Which towel?", "the blue one")
    assert (lost.diagnosis, lost.certain) == ("lost_in_compaction", False)


def test_hermess_database_shows_what_a_compaction_lost(cli):
    undone, summary = chat("My towel is blue.", "[CONTEXT SUMMARY]: Lockers were discussed.")
    blocks = "\0json:" + json.dumps([{"type": "text", "text": "My shoes are size 44."}])
    live = [*gym()[:3], summary, {"role": "user", "content": blocks}, *gym()[-19:]]
    rows = [(undone, 0, 0), *((m, 0, 1) for m in gym()), *((m, 1, 0) for m in live)]
    with closing(sqlite3.connect("state.db")) as database, database:
        database.execute(
            "CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, "
            "tool_call_id, tool_calls, active, compacted)"
        )
        database.executemany(
            "INSERT INTO messages VALUES (NULL, 's', ?, ?, NULL, NULL, ?, ?)",
            [(m["role"], m["content"], *state) for m, *state in rows],
        )
    before = Path("state.db").read_bytes()

    def run(answer, *flags, session="s", code=0):
        options = ["--session", session, "--question", QUESTION, "--answer", answer]
        return cli("drift", "state.db", *options, *flags, code=code)

    found = [run(answer, "--json").data for answer in ("morning", "blue", "size 44")]
    assert [each["diagnosis"] for each in found] == ["lost_in_compaction", "never_said", "drift"]
    assert (found[0]["certain"], found[0]["said"]["text"]) == (True, PREFERENCE)
    assert run("morning").stdout.startswith("Lost in a compaction\n")
    assert "has no session 'other'" in run("morning", session="other", code=1).stderr
    assert Path("state.db").read_bytes() == before
