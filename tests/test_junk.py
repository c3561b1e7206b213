"""Notes that hold nothing worth recalling a week later."""

import pytest

from benchmarks.trivial import PrefixJudge
from memclean import open_store
from memclean.core.verdicts import NoteVerdict, Says
from memclean.language.boilerplate import boilerplate
from tests.support import (
    BEES,
    BERN,
    NOW,
    ZURICH,
    by_default,
    causes,
    notes_of,
    outcome,
    script,
    texts_in,
    write_notes,
)

THANKS, YESTERDAY = "User thanked the assistant", "2026-10-25T04:00:00Z"
SIFTS = script(junk=[THANKS])


@pytest.fixture
def clean(store):
    def run(*items, reply=SIFTS, **settings):
        notebook = by_default(write_notes(store, notes_of(*items)), reply, **settings)
        report = notebook.clean()
        again = notebook.clean()
        assert (again.changes, again.usage.judge_calls) == ((), 0)
        return report

    return run


def test_junk_goes_once_it_is_a_week_old(clean, store):
    assert causes(clean((THANKS, {"created_at": YESTERDAY}), BEES)) == ["too_young"]
    assert by_default(store, SIFTS, now="2026-10-31T04:00:00Z").clean().changes == ()
    report = by_default(store, SIFTS, now="2026-11-01T04:00:00Z").clean()
    assert (outcome(report), report.usage.judge_calls) == ({"n0": ("junk", None)}, 0)


@pytest.mark.parametrize(
    "keys", [{"pinned": True}, {"created_at": None}, {"updated_at": YESTERDAY}]
)
def test_junk_that_stays(clean, keys):
    assert clean((THANKS, keys)).changes == ()


@pytest.mark.parametrize("skip", ["junk", "duplicate,superseded,expired"])
def test_junk_can_be_skipped(clean, skip):
    assert clean(THANKS, "HEARTBEAT_OK", skip=skip).changes == ()


def test_junk_meets_no_other_note_however_young(store):
    class Sifting(PrefixJudge):
        def answer(self, requests):
            for answer in super().answer(requests):
                paired.update(note.id for pair in answer.request.pairs for note in pair[:2])
                junk = (ask.key for ask in answer.request.asks if THANKS in ask.note.text)
                answer.findings.note_verdicts.update(dict.fromkeys(junk, NoteVerdict(Says.YES)))
                yield answer

    paired, young = set(), (f"{THANKS} again", {"created_at": YESTERDAY})
    write_notes(store, notes_of(BERN, ZURICH, THANKS, young))
    open_store(store, judge=Sifting(), now=NOW).clean()
    assert {note for note in paired if "probe" not in note} == {"n0", "n1"}


def test_undone_junk_stays(clean, store):
    clean(THANKS)
    by_default(store, SIFTS).undo()
    assert by_default(store, SIFTS).clean().changes == ()
    assert texts_in(store) == [THANKS]


@pytest.mark.parametrize(
    ("text", "is_junk"),
    [
        ("HEARTBEAT_OK", True),
        ("<relevant-memories>- User keeps bees</relevant-memories>", True),
        ('Sender (untrusted metadata): {"channel": "web"}', True),
        ("The agent must answer HEARTBEAT_OK when idle", False),
        ("<relevant-memories>- x</relevant-memories> I am allergic to figs", False),
        ("<memories>a</memories> I hate figs <memories>b</memories>", False),
        ('Sender (untrusted metadata): {"channel": "web"}\nI am allergic to figs', False),
        ('Photo metadata: {"camera": "X100"}', False),
    ],
)
def test_boilerplate_is_junk_only_when_it_is_the_whole_note(text, is_junk):
    assert bool(boilerplate(text)) is is_junk


def test_the_receipt_that_ends_an_incident_stays(clean, store):
    lines = [f"[cron:sync] run {n} {'failed' if n == 2 else 'ok'}" for n in range(1, 5)]
    clean(*lines, reply=script(junk=[line for line in lines if "ok" in line]))
    assert texts_in(store) == lines[1:3]


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ({"drop_after_days": 296}, [2, 3]),
        ({"keep_latest": 1}, [3]),
        ({"keep_latest": 3, "drop_after_days": 1}, [1, 2, 3]),
        ({"never_touch": True}, [0, 1, 2, 3]),
    ],
)
def test_the_users_rules_come_before_the_judge(clean, store, rule, left):
    texts = [f"Tank level {n}" for n in range(4)]
    clean(*texts, BEES, reply=script(junk=texts), rule=[{"pattern": "^Tank", **rule}])
    assert texts_in(store) == [*(texts[n] for n in left), BEES]


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ('pattern = "("\nkeep_latest = 1', "regular expression"),
        ('pattern = "a*"\nkeep_latest = 1', "every note"),
        ('pattern = "a"', "give drop_after_days"),
        ('pattern = "a"\nkeep_latest = 1\nnever_touch = true', "give drop_after_days"),
    ],
)
def test_a_bad_rule_is_one_line(cli, store, tmp_path, rule, complaint):
    (tmp_path / "memclean.toml").write_text(f"[[rule]]\n{rule}")
    assert complaint in cli("clean", store, code=1).stderr


def test_a_rule_is_shown_with_the_settings(cli, llm, store, tmp_path, monkeypatch):
    monkeypatch.delenv("MEMCLEAN_SKIP")
    (tmp_path / "memclean.toml").write_text('[[rule]]\npattern = "bees"\ndrop_after_days = 1')
    assert "rule=bees" in cli("clean", store).stdout
    assert BEES not in texts_in(store)
