"""Input that could mix users or be misread in silence."""

import json
import re
import tomllib

import pytest

from memclean import MemcleanError
from memclean.app.settings import Settings
from memclean.core.times import parse_time
from memclean.exam.questions import read_questions
from tests.support import (
    BEES,
    BERN,
    NOTEBOOK,
    ROOT,
    ZURICH,
    day,
    notes_of,
    outcome,
    scripted,
    texts_in,
    write_notes,
)

OWNERS = {
    "metadata as JSON text": lambda user: {"metadata": json.dumps({"user_id": user})},
    "encoded twice": lambda user: {"metadata": json.dumps(json.dumps({"userId": user}))},
    "metadata that is not JSON": lambda user: {"metadata": str({"user_id": user})},
    "null beside camel case": lambda user: {"user_id": None, "userId": user},
    "empty beside nested": lambda user: {"user_id": "", "metadata": {"user_id": user}},
    "two that disagree": lambda user: {"user_id": "default", "userId": user},
    "null above a nested tenant": lambda user: {"tenant": None, "metadata": {"tenant": user}},
}


@pytest.mark.parametrize("form", OWNERS)
def test_users_stay_apart_however_they_are_written(store, form):
    owners = enumerate(map(OWNERS[form], ("ana", "ana", "bo")))
    write_notes(store, [{"id": n, "text": BEES, "created_at": day(n), **o} for n, o in owners])
    assert outcome(scripted(store).clean()) == {"0": ("duplicate", "1")}


def test_a_scope_without_user_id_counts_the_changes_that_cross_users(store):
    notes = [(BEES, "ana"), (BEES, "bo"), (BERN, "ana"), (BERN, "ana")]
    write_notes(store, notes_of(*((t, {"user_id": user, "project": "p"}) for t, user in notes)))
    report = scripted(store, scope="project").clean()
    assert len(report.changes) == 2
    (warning,) = report.warnings
    assert "user_id" in warning and warning.endswith("cross users: 1")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2026-06-01 10:00:00+00", "2026-06-01T10:00:00+00:00"),
        ("2026-06-01 10:00:00.5-03", "2026-06-01T10:00:00.500000-03:00"),
        ("2026-06-01 10:00:00 UTC", "2026-06-01T10:00:00+00:00"),
        ("2026-06-01 10:00:00 +0200 CEST", "2026-06-01T10:00:00+02:00"),
        ("2026/01/05", "2026-01-05T00:00:00+00:00"),
        ("Jan 5, 2026", "2026-01-05T00:00:00+00:00"),
        ("5 January 2026 3:30 PM", "2026-01-05T15:30:00+00:00"),
        ("25.01.2026", "2026-01-25T00:00:00+00:00"),
        ("Mon, 05 Jan 2026 10:00:00 +0100", "2026-01-05T10:00:00+01:00"),
        ("Mon, 05 Jan 2026 10:00:00 EST", "2026-01-05T10:00:00-05:00"),
        ("Mon Jan 05 2026 10:00:00 GMT+0100 (Central Europe)", "2026-01-05T10:00:00+01:00"),
        (20260310, "2026-03-10T00:00:00+00:00"),
        ("20260310103000", "2026-03-10T10:30:00+00:00"),
        (1767607200, "2026-01-05T10:00:00+00:00"),
        ("1767607200000", "2026-01-05T10:00:00+00:00"),
        *((junk, None) for junk in ("2026", 46027, "01/02/2026", "1/2/26", "Jan 2026", "Jan 5")),
        *((junk, None) for junk in ("10:00", "2026-01-05 10:00 IST", "2026-13-45", True, 1e99)),
    ],
)
def test_a_time_is_read_if_it_can_mean_only_one_thing(written, meant):
    moment = parse_time(written)
    assert (moment and moment.isoformat()) == meant


def test_unread_dates_are_counted_by_clean_and_doctor(cli, llm, store):
    write_notes(store, notes_of(BEES, *[(t, {"created_at": "01/02/2026"}) for t in (BERN, ZURICH)]))
    (warning,) = cli("clean", store, "--json").data["warnings"]
    assert warning.startswith("2 of 3 notes") and "'01/02/2026' in n1" in warning
    assert warning in [check["detail"] for check in cli("doctor", store, "--json").data["checks"]]


def test_an_export_with_content_and_timestamp(store):
    written = store.read_text().replace('"text"', '"content"').replace("created_at", "timestamp")
    store.write_text(written)
    assert sorted(change.text for change in scripted(store).clean().changes) == sorted(NOTEBOOK[:4])
    assert all(line in written for line in store.read_text().splitlines())


@pytest.mark.parametrize("command", ["clean", "status", "candidates", "snapshot"])
def test_a_user_that_names_nothing_is_a_warning(cli, llm, store, command):
    assert "no note has the user_id 'anna'" in cli(command, store, "--user", "anna").stderr
    assert "warning" not in cli(command, store, "--user", "ana").stderr


def test_a_pin_that_names_nothing_is_a_warning(store):
    (warning,) = scripted(store, pinned="n0,n99").clean().warnings
    assert "`pinned`" in warning and warning.endswith(": 'n99'")


def test_an_unknown_key_in_a_question_is_a_warning(cli, store, tmp_path):
    file = write_notes(tmp_path / "q.jsonl", [{"question": "Home?", "answer": "x", "stail": "y"}])
    said = " ".join(cli("exam", store, "--questions", file).stderr.split())
    assert "line 1: the key 'stail' is unknown" in said


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_the_docs_examples_are_read(page, tmp_path):
    text, warnings = page.read_text(), []
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        Settings.model_validate(tomllib.loads(example))
    for example in re.findall(r"```yaml\n(- question.*?)```", text, re.DOTALL):
        (tmp_path / "q.yaml").write_text(example)
        assert read_questions(tmp_path / "q.yaml", warnings.append)
    for example in re.findall(r'^    (\{"id".*\})$', text, re.MULTILINE):
        (tmp_path / "notes.jsonl").write_text(example)
        warnings += scripted(tmp_path / "notes.jsonl").clean().warnings
    assert warnings == []


@pytest.mark.parametrize(
    ("name", "start", "words"),
    [
        ("memclean.toml", "scope = ", ("status", "notes.jsonl")),
        ("config.toml", "a = ", ("status", "config.toml")),
        ("config.yaml", "a: ", ("status", "config.yaml")),
        ("q.yaml", "- question: ", ("exam", "notes.jsonl", "--questions", "q.yaml")),
        ("q.jsonl", "", ("exam", "notes.jsonl", "--questions", "q.jsonl")),
        ("plan.json", "", ("apply", "plan.json")),
    ],
)
@pytest.mark.slow
def test_a_deeply_nested_file_is_one_line(cli, store, tmp_path, name, start, words):
    (tmp_path / name).write_text(start + "[" * 1500 + "]" * 1500)
    message = cli(*words, code=1).stderr
    assert name in message and message.count("\n") == 1


def test_an_openmemory_store_is_refused(cli, llm, store):
    plan = scripted(store).plan()
    write_notes(store, [{"id": "om", "text": "User rows", "source_app": "openmemory"}], "a")
    for words in (["clean"], ["clean", "--dry-run"], ["remember", "--text", BEES], ["doctor"]):
        assert "OpenMemory" in cli(*words, store, code=1).output
    with pytest.raises(MemcleanError, match="OpenMemory"):
        scripted(store).apply(plan)
    cli("snapshot", store)
    assert texts_in(store) == [*NOTEBOOK, "User rows"]
