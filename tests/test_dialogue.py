"""What a language model is sent, and what is made of its reply."""

from datetime import UTC, datetime

import pytest

from benchmarks.label_judge import echo, empty_reply
from memclean.cleaning.planning.holds import Rules
from memclean.cleaning.probe import probe_request
from memclean.cleaning.questions.registry import questions_under
from memclean.judges import dialogue
from memclean.judges.replies import read_reply, reply_form, without_clause
from tests.support import BERN, ZURICH, by_default, day, notes_of, outcome, script, write_notes


def test_the_prompts_example_is_a_valid_reply():
    questions = questions_under(Rules(datetime.now(UTC), language="es"))
    example = dialogue.instructions(questions).splitlines()[-1]
    reply = reply_form(questions).model_validate_json(example)
    assert all(len(found) == 1 for _, found in reply)


@pytest.mark.parametrize("text", ["{}", "```json\n{}\n```", "<think>\n{ hm\n</think>\n{}"])
def test_a_reply_may_be_wrapped_and_leave_out_empty_lists(text):
    assert not read_reply(probe_request(), text, 1).failure


@pytest.mark.parametrize(
    ("text", "clause", "rest"),
    [
        ("Stop it. Wait 5 s. Start it.", "Wait 5 s.", "Stop it. Start it."),
        ("Stop it, wait 5 s, start it.", "wait 5 s", "Stop it, start it."),
        ("Stop it, wait 5 s. Start it.", "wait 5 s", "Stop it. Start it."),
        ("先停机，等5秒，再启动。", "等5秒", "先停机，再启动。"),
        ("Stop it and wait 5 s.", "5 s", ""),
        ("The rent is 1,200 euros.", "200 euros", ""),
    ],
)
def test_code_cuts_out_only_a_whole_clause(text, clause, rest):
    assert without_clause(text, clause) == rest


def test_a_model_is_told_who_spoke_and_can_name_an_echo(store):
    stale = "Suggested a bakery close to the flat in Bern"
    write_notes(store, notes_of(ZURICH, (stale, {"role": "assistant"})))

    def reply(notes):
        assert [note["speaker"] for note in notes] == ["user", "assistant"]
        return empty_reply() | {"echoes": [echo(2, 1)]}

    assert outcome(by_default(store, reply).clean()) == {"n1": ("annotated", "n0")}


@pytest.mark.parametrize(("last", "gone"), [("2026-01-02", ["n0"]), ("2025-01-02", []), ("", [])])
def test_a_model_gives_the_last_day_in_a_language_that_code_cannot_read(store, last, gone):
    write_notes(store, notes_of("Завтра в пять часов стрижка у парикмахера"))
    reply = empty_reply() | {"passing": [{"note": 1, "text": last}]}
    assert list(outcome(by_default(store, lambda notes: reply).clean())) == gone


def test_a_night_sends_a_new_note_once_with_its_partners(store):
    others = [f"User owns {word}{n} and {n}{word}" for n in range(40) for word in ("red", "tall")]
    write_notes(store, notes_of(BERN, *others))
    sent = []

    def reply(notes):
        sent.append(notes)
        return script(replaces=[(BERN, moved)])(notes)

    moved = "Having left Bern for good, User lives in Zurich"
    by_default(store, reply).clean()
    assert max(map(len, sent)) == 60
    assert sum("sift" in note for notes in sent for note in notes) == 81
    sent.clear()
    write_notes(store, [notes_of(moved)[0] | {"id": "new", "created_at": day(99)}], "a")
    assert outcome(by_default(store, reply).clean()) == {"n0": ("annotated", "new")}
    assert not by_default(store, reply).clean().changes
    assert len(sent) == 1
