"""Keys inside notes: hidden from the screen, the reports and the judge, and whole in the vault."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from memclean import Change
from memclean.core.masking import masked, masked_data
from memclean.core.plans import Cause, Kind, Skip
from memclean.core.secrets import PLACEHOLDER, states_a_secret, without_secrets
from tests.support import (
    BEES,
    by_default,
    causes,
    notes_of,
    outcome,
    script,
    scripted,
    texts_in,
    write_notes,
)

KEY, OTHER_KEY = "sk-ant-api03-Zq7Lw2Rt9Yb4Nc6Vx1", "sk-ant-api03-Hd5Jf8Km3Pg0Ts2Ua7"
OLD, NEW = (f"User calls the model with {key}" for key in (KEY, OTHER_KEY))


@pytest.mark.parametrize(
    "text",
    [
        f"Use <{KEY}>.",
        "Pushes with <ghp_abcdefghijklmnopqrstuvwx> and <AKIAQ3W5E7R9T1Y2U4I6>",
        "用户的密钥是<sk-Zq7Lw2Rt9Yb4Nc6Vx1Aa>，请记住",
        "Send Authorization: Bearer <Zq7Lw2Rt9Yb4Nc6Vx1==> each time",
        "It is <-----BEGIN RSA PRIVATE KEY-----\nMIIEow\nAB+/\n-----END RSA PRIVATE KEY-----> now",
        "The database is at postgresql://me:<p@ss/w0rd>@db:5432/mem",
        "Cannot reach http://<TOKEN>@host/v1, nor https://host/a?b=1&access_token=<abc>&c=2",
        "User's wifi password is <sunflower>.",
        "The password for the NAS is <Tr0ub4dor&3>, and it is in the attic",
        'Her passphrase is "<correct horse battery>"',
        "The door code changed from <4821> to <9034> on 2026-03-01",
        "La contraseña del router es <gato2024>",
        "密码是<abc12345>。",
        "DB_PASSWORD=<hunter22> and GITEA_TOKEN=<9f8e7d6c5b4a>",
        'It sets {"api_key": "<9f8e7d6c5b4a3210>"}',
        "User keeps passwords in 1Password",
        "User's password was changed to something long on 2026-03-01",
        "The password is expired.",
        "The model's token limit is 4096, and the key is in ~/.config/keys1.env",
        "User maintains hf-transformers-for-audio and sk-learn-pipeline-notes",
        "The wiki is at https://wiki.example:8443/a?page=2, run by ana@example.org",
    ],
)
def test_keys_are_masked_and_nothing_else(text):
    whole = re.sub("[<>]", "", text)
    shown = masked(whole)
    assert PLACEHOLDER.sub("<>", shown) == re.sub("<[^>]*>", "<>", text)
    assert masked(shown) == shown
    assert shown == whole or states_a_secret(whole)


def test_each_key_has_a_placeholder_that_cannot_be_worked_out():
    pins = [f"The PIN is {pin}" for pin in range(4800, 4900)]
    assert len({*map(masked, pins), *map(masked, pins)}) == len(pins)
    program = f"from memclean.core.masking import masked; print(masked({pins[0]!r}))"
    assert subprocess.check_output([sys.executable, "-c", program]).decode().strip() not in (
        pins[0],
        masked(pins[0]),
    )


def test_a_reason_that_quotes_part_of_a_key_is_masked():
    reason = "only one of them gives the figure 4821, in room 1207"
    skip = Skip(("a", "b"), Cause.UNSURE, reason, ("The PIN is 4821", "The PIN is 4822"))
    shown = masked_data(skip).reason
    assert "4821" not in shown and "1207" in shown


@pytest.mark.slow
def test_a_key_reaches_no_screen_report_or_judge_and_stays_in_the_vault(cli, llm, store, tmp_path):
    write_notes(store, notes_of(OLD, OLD, NEW, BEES))
    before, sent = store.read_bytes(), []
    llm.reply = lambda notes: sent.extend(notes) or script()(notes)
    where = (store, "--state-dir", "state")
    commands = [
        ("candidates", *where),
        ("clean", *where, "--dry-run"),
        ("clean", *where, "--plan", "plan.json"),
        ("apply", "plan.json"),
        ("explain", *where, "--note", "n0"),
        ("explain", *where, "--note", "n1", "--note", "n2"),
        ("explain", *where, "--question", "What does the user call the model with?"),
        ("report", *where),
    ]
    said = [cli(*command, *form).output for command in commands for form in ((), ("--json",))]
    said += [cli("explain", *where, "--note", "model", "--json", code=1).output]
    assert texts_in(store) == [OLD, NEW, BEES]
    said += [cli("undo", *where).output, cli("vetoes", *where).output]

    assert store.read_bytes() == before
    reports = [path.read_text() for path in tmp_path.glob("state/reports/*")]
    for text in (*said, *reports, json.dumps(sent)):
        assert KEY[-8:] not in text and OTHER_KEY[-8:] not in text
    assert {masked(OLD), masked(NEW), BEES} == {note["text"] for note in sent}
    assert re.search(r"hold a password or key.*: n0, n1, n2\n", said[2])
    for path in (tmp_path / "state" / "archive.jsonl", *tmp_path.glob("state/snapshots/*/rec*")):
        assert KEY in path.read_text()


def test_a_judge_that_quotes_a_masked_note_whole_has_it_replaced(store):
    write_notes(store, notes_of(OLD, NEW))
    reply = script(trims=[(masked(OLD), masked(NEW), masked(OLD), "")])
    assert outcome(scripted(store, reply).clean()) == {"n0": ("superseded", "n1")}


def test_an_annotated_note_with_a_key_is_reported_without_its_hashes(store):
    old, new = "User banks at Alpha, where the PIN is 4821", "User moved the account to Beta"
    write_notes(store, notes_of(old, new))
    notebook = by_default(store, script(replaces=[(masked(old), new)]))
    (made,) = notebook.clean().changes
    (stored,) = notebook.report().changes
    assert texts_in(store)[0] == f"{old} [As of 2026-01-02: {new}]"
    assert stored.new_parts[0] == masked(old)
    assert json.loads(*made.fields.values())["hash"] not in str(stored)


@pytest.mark.parametrize("kept", ["is [hidden-0123abcd]", "is set"])
def test_a_note_with_a_key_is_never_reworded_by_a_judge(store, kept):
    first, second = "User has a grey router whose password is sunflower", "User has a fast router"
    write_notes(store, notes_of(first, second))
    merged = f"User has a fast grey router whose password {kept}"
    report = scripted(store, script(merges=[(masked(first), second, merged)])).clean()
    assert causes(report) == ["rewrite_refused"]
    assert texts_in(store) == [first, second]


def test_a_placeholder_is_never_written(cli, llm, store):
    write_notes(store, notes_of(OLD, OLD))
    assert "placeholder" in cli("remember", store, "--text", masked(NEW), code=2).stderr
    plan = scripted(store).plan()
    change = Change(Kind.REWRITTEN, "n0", None, "Edited.", OLD, new_text=masked(OLD))
    assert causes(scripted(store).apply(replace(plan, changes=(change,)))) == ["secret"]
    assert texts_in(store) == [OLD, OLD]


def test_review_finds_its_items_in_a_later_process(cli, llm, store, monkeypatch):
    write_notes(store, notes_of(OLD, NEW))
    llm.reply = script(unsure=[(masked(OLD), masked(NEW))])
    cli("clean", store)
    monkeypatch.setattr("memclean.core.masking._SALT", b"another")
    (item,) = cli("review", store, "--json").data["items"]
    assert KEY not in cli("review", store, "--list").output
    cli("review", store, "--edit", f"{item['item']}={item['texts'][1]}", code=2)
    cli("review", store, "--keep", f"{item['item']}=second")
    assert texts_in(store) == [NEW]


@pytest.mark.parametrize("login", ["T0KEN", "T0KEN:", "T0KEN:x-oauth", "me:T0KEN"])
def test_a_login_in_the_base_url_is_not_printed(cli, llm, store, login):
    url = f"{llm.url}/v1"
    given = url.replace("//", f"//{login}@")
    assert without_secrets(given) == url
    for form in ((), ("--json",)):
        assert "T0KEN" not in cli("clean", store, "--dry-run", "--base-url", given, *form).output
