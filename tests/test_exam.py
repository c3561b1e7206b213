"""The exam, its diagnoses, and the exam as a gate."""

import pytest
import yaml

from memclean.exam.questions import Question
from tests.support import (
    BEES,
    BERN,
    CELLO,
    QUARTET,
    ZURICH,
    by_default,
    notes_of,
    script,
    texts_in,
    write_notes,
)

HOME = {
    "question": "User lives in",
    "variants": ["moved to"],
    "answer": "zúrich",
    "stale": ["Bern"],
}


@pytest.fixture
def exam(cli, llm, store, tmp_path):
    def run(*questions, flags=()):
        (tmp_path / "q.yaml").write_text(yaml.safe_dump(list(questions)))
        return cli("exam", store, "--questions", "q.yaml", "--json", *flags).data

    return run


def test_ranks_before_and_after_a_plan_and_a_clean(exam, cli, store):
    write_notes(store, notes_of(BERN, ZURICH))
    now = exam(HOME)
    assert (
        now["questions"][0].items()
        >= {"rank": 2, "worst_rank": 2, "rank_before": None, "stale_above": 1, "tokens": 10}.items()
    )
    assert (
        now["totals"].items()
        >= {"hit_at_1": 0, "hit_at_5": 1, "mrr": 0.5, "stale_first": 1}.items()
    )

    cli("clean", store, "--plan", "plan.json")
    planned = exam(HOME, flags=["--plan", "plan.json"])
    assert texts_in(store) == [BERN, ZURICH]
    cli("clean", store)

    assert exam(HOME, flags=["--before", "latest"]) == planned
    assert (planned["questions"][0]["rank_before"], planned["questions"][0]["rank"]) == (2, 1)
    assert (
        "Right answer first"
        in cli("exam", store, "--questions", "q.yaml", "--before", "latest").stdout
    )


def test_a_merged_note_counts_as_its_survivor(exam, cli, store):
    cli("clean", store)
    (row,) = exam({"question": CELLO, "answer_ids": ["n1"]})["questions"]
    assert (row["rank"], row["right_ids"]) == (1, ["n5"])


@pytest.mark.parametrize(
    ("answer", "text", "right"),
    [
        ("DeepSeek V4 Flash", "The model is deepseek-v4-flash", True),
        ("deepseek_v4-flash", "The model is DeepSeek V4 Flash.", True),
        ("V4 Flash", "The model is v4 flashlight", False),
        ("-5", "It was 5 degrees", False),
        ("1.25", "Takes 1 25 mg pill", False),
        ("杭州", "用户搬到杭州了", True),
    ],
)
def test_an_answer_matches_however_its_words_are_joined(answer, text, right):
    assert Question(question="Which?", answer=answer).is_right("n0", text) is right


def test_fail_under_and_the_legend(exam, cli, store):
    write_notes(store, notes_of(BERN, ZURICH))
    exam(HOME, {"question": "Which car?", "answer": "Volvo"})
    ask = ("exam", store, "--questions", "q.yaml", "--fail-under")
    assert cli(*ask, 50, "--json").data["percent_in_top_k"] == 50
    shown = cli(*ask, 51, code=4).stdout
    assert "50% of the answers are in the top 5, under 51%" in shown
    assert shown.index("Which car?") < shown.index("User lives in")
    assert "Stale   notes above it" in shown
    cli(*ask, "nan", code=2)


def test_the_library_takes_a_list_and_names_the_notes(store):
    (row,) = by_default(write_notes(store, notes_of(BERN, ZURICH))).exam([HOME]).failing
    assert (row.right.text, row.right.rank) == (ZURICH, 2)
    assert [(note.text, note.stale) for note in row.above] == [(BERN, True)]


def test_each_diagnosis(exam, cli, store):
    crowd = [f"User keeps bees in hive {letter}" for letter in "abcdef"]
    others = [
        ("Owns a canoe", {"user_id": "bo"}),
        "Dentist appointment tomorrow",
        "User sells honey",
    ]
    write_notes(store, notes_of(BERN, ZURICH, QUARTET, *crowd, *others))
    cli("clean", store, "--skip", "superseded")
    asked = {
        "never_stored": {"question": "Which car?", "answer": "Volvo"},
        "other_scope": {"question": "Which boat?", "answer": "canoe"},
        "archived": {"question": "Which appointment?", "answer": "dentist"},
        "buried_under_stale": HOME | {"question": "User lives in Bern or moved to"},
        "buried_under_lookalikes": {"question": BEES, "answer": "honey"},
        "retrieved": {"question": CELLO, "answer": "quartet"},
    }
    rows = exam(*(question | {"user_id": "ana"} for question in asked.values()))["questions"]
    assert [row["diagnosis"] for row in rows] == list(asked)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "q.jsonl",
            '\ufeff\r\n{"question": "User moved to", "answerIds": [4], "userId": 7}\r\n\r\n',
        ),
        ("q.yml", "\ufeffquestions:\r\n- question: User moved to\r\n  answer_ids: 4\r\n"),
    ],
)
def test_questions_as_people_save_them(cli, store, tmp_path, name, content):
    write_notes(
        store, [{"id": 3, "text": BERN, "userId": 7}, {"id": 4, "text": ZURICH, "userId": 7}]
    )
    (tmp_path / name).write_bytes(content.encode())
    assert cli("exam", store, "--questions", name, "--json").data["questions"][0]["rank"] == 1


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ('\n{"question": "a"}', "line 2: has neither"),
        ("{", "line 1: is not valid"),
        ("", "no questions"),
    ],
)
def test_bad_questions(cli, store, tmp_path, content, told):
    (tmp_path / "q.jsonl").write_text(content)
    assert told in cli("exam", store, "--questions", "q.jsonl", code=1).stderr


def test_the_gate_holds_what_would_bury_an_answer(cli, llm, store, tmp_path):
    llm.reply = script(replaces=[(BERN, ZURICH)], covers=[(CELLO, QUARTET)])
    (tmp_path / "q.yaml").write_text("- {question: User lives where, answer: Bern}")
    (tmp_path / "memclean.toml").write_text('questions = "q.yaml"')

    report = cli("clean", store, "--json", code=4).data

    assert [change["id"] for change in report["held"]] == ["n0"]
    assert sorted(change["id"] for change in report["changes"]) == ["n1", "n2"]
    assert any('"User lives where"' in skip["reason"] for skip in report["skipped"])
    assert len(cli("review", store, "--json").data["items"]) == 1
    cli("apply", report["plan"])
    assert BERN not in texts_in(store)
