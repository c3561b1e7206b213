"""Files as people have them, bad input, and settings."""

import json
import subprocess
import sys

import pytest

from memclean.core.files import locked
from memclean.core.secrets import without_secrets
from memclean.stores.json_files import MAX_LINE_BYTES
from tests.support import BEES, BERN, NOTEBOOK, ZURICH, notes_of, scripted, texts_in, write_notes

GOOD = json.dumps(notes_of(BEES)[0])
FORMS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no last newline": str.rstrip,
    "tight": lambda text: text.replace('": ', '":'),
    "integer ids": lambda text: text.replace('"id": "n', '"id": ').replace('", "text"', ', "text"'),
    "camel case": lambda text: text.replace("created_at", "createdAt").replace("user_id", "userId"),
    "no zone": lambda text: text.replace("+00:00", ""),
    "memory": lambda text: text.replace('"text"', '"memory"'),
    "line separator": lambda text: text.replace('"user_id"', '"mark": "a\u2028b", "user_id"'),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_result_and_keeps_its_bytes(store, form):
    original = FORMS[form](store.read_text()).encode()
    store.write_bytes(original)
    store.chmod(0o640)
    notebook = scripted(store)

    report = notebook.clean()

    assert sorted(change.text for change in report.changes) == sorted(NOTEBOOK[:4])
    kept = [line for line in store.read_bytes().splitlines(keepends=True) if b"{" in line]
    assert len(kept) == 3
    assert all(line.removeprefix(b"\xef\xbb\xbf") in original for line in kept)
    assert store.stat().st_mode & 0o777 == 0o640
    notebook.undo()
    assert store.read_bytes() == original


@pytest.mark.parametrize(
    ("line", "told"),
    [
        (b'{"id": "a", "text": ', "line 2: is not valid JSON"),
        (b"[1]", "line 2: is not a JSON object"),
        (b'{"text": "x"}', 'line 2: has no "id"'),
        (b'{"id": "a", "text": 5}', "line 2: has no text"),
        (GOOD.encode(), "line 2: repeats the id 'n0' of line 1"),
        ('{"id": "a", "text": "año"}'.encode("cp1252"), "line 2: is not UTF-8"),
        (b"[" * 100_000, "line 2: is not valid JSON"),
        (b"x" * MAX_LINE_BYTES, "line 2: is longer than the limit"),
        (
            b'{"id":"a","text":"x","vector":[1,2]}\n{"id":"b","text":"y","vector":[1]}',
            "mixes vector",
        ),
    ],
    ids=range(9),
)
def test_a_bad_line_is_named_and_nothing_changes(cli, llm, store, line, told):
    store.write_bytes(content := GOOD.encode() + b"\n" + line + b"\n")
    message = cli("clean", store, code=1).stderr
    assert told in message
    assert (message.count("\n"), store.read_bytes()) == (1, content)


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("missing.jsonl", None, "does not exist"),
        ("notes.txt", "", "is not a store"),
        ("other.json", '{"a": 1}', "neither a Mem0 export"),
        ("broken.json", "{", "not valid JSON"),
        (
            "config.yaml",
            "vector_store: {provider: milvus}",
            "'milvus' is not supported; these are: qdrant",
        ),
        ("config.yaml", "vector_store: {config: {path: nowhere}}", "nowhere does not exist"),
        ("mem0.json", '{"mode": "platform"}', "hosted Mem0"),
        ("mem0.json", '{"mode": "oss", "oss": "x"}', "of the wrong type"),
        ("~nobody-at-all/notes.jsonl", None, "does not exist"),
        ("vectors.db", "", "not a Mem0 vector store"),
    ],
)
def test_a_wrong_store_creates_nothing(cli, tmp_path, name, content, told):
    if content is not None:
        (tmp_path / name).write_text(content)
    before = set(tmp_path.rglob("*"))
    assert told in cli("clean", name, code=1).stderr
    assert {path for path in tmp_path.rglob("*") if "xdg-" not in str(path)} == before


def test_a_folder_that_is_no_store(cli, tmp_path):
    assert "is not a Qdrant folder" in cli("clean", tmp_path, "--json", code=1).data["error"]
    assert list(tmp_path.iterdir()) == []


def test_an_empty_store_is_a_success(cli, store):
    store.write_text("")
    report = cli("clean", store, "--json").data
    assert (report["notes_after"], report["snapshot"], report["judge"]) == (0, None, "embedded")


def test_half_an_emoji_survives_a_clean_and_a_restore(store):
    lines = [
        json.dumps(note) + "\n" for note in notes_of("cut \ud83d", (BEES, {"tag": "\ud83d"}), BEES)
    ]
    store.write_text("".join(lines))
    notebook = scripted(store)
    assert len(notebook.clean().changes) == 1
    notebook.restore()
    assert store.read_text() == "".join(lines)


def test_a_store_has_one_state_folder_however_it_is_named(store, tmp_path):
    (tmp_path / "link.jsonl").symlink_to(store)
    folder = scripted("notes.jsonl").state_dir
    scripted("link.jsonl").clean()
    assert folder.is_relative_to(tmp_path / "xdg-data")
    assert (folder / "archive.jsonl").exists()
    assert (tmp_path / "link.jsonl").is_symlink()
    assert folder.stat().st_mode & 0o777 == 0o700


def test_two_stores_never_share_a_state_folder(store, tmp_path):
    other = write_notes(tmp_path / "other.jsonl", notes_of(BERN, ZURICH))
    for each in (store, other):
        scripted(each, state_dir="state").clean()
    scripted(store, state_dir="state").restore()
    assert (texts_in(store), texts_in(other)) == (NOTEBOOK, [ZURICH])


def test_overlapping_runs_exit_11(cli, llm, store, tmp_path):
    cli("snapshot", store, "--state-dir", "state")
    with locked(tmp_path / "state" / "lock", 0, ""):
        assert "another memclean run" in cli("clean", store, "--state-dir", "state", code=11).stderr


def test_flag_then_variable_then_file_and_each_origin_is_shown(
    cli, llm, store, tmp_path, monkeypatch
):
    config = tmp_path / "elsewhere" / "memclean.toml"
    config.parent.mkdir()
    config.write_bytes(
        b'\xef\xbb\xbfstore = "../notes.jsonl"\r\ntwins = 0.9\r\nnear = 0.7\r\nmax_remove = 9\r\n'
    )
    monkeypatch.setenv("MEMCLEAN_NEAR", "0.75")
    monkeypatch.setenv("MEMCLEAN_TWINS", "0.91")

    settings = cli("clean", "--config", config, "--twins", 0.92, "--json").data["settings"]

    assert [
        tuple(settings[key].values()) for key in ("twins", "near", "max_remove", "neighbours")
    ] == [(0.92, "flag"), (0.75, "MEMCLEAN_NEAR"), (9, str(config)), (8, "default")]
    assert "Settings from MEMCLEAN_NEAR: near=0.75" in cli("clean", "--config", config).stdout


def test_bad_settings_name_their_source(cli, store, tmp_path, monkeypatch):
    assert "--twins: " in cli("clean", store, "--twins", 88, code=2).stderr
    assert "--skip: " in cli("clean", store, "--skip", "old", code=2).stderr
    assert "--shard: " in cli("clean", store, "--shard", "2/2", code=2).stderr
    assert "name a STORE" in cli("clean", code=2).stderr
    (tmp_path / "memclean.toml").write_text('api_key = "hunter2"')
    assert cli("clean", store, code=1).stderr.endswith("memclean.toml: unknown setting 'api_key'\n")
    (tmp_path / "memclean.toml").write_text("")
    monkeypatch.setenv("MEMCLEAN_TWIN", "0.9")
    assert "MEMCLEAN_TWIN: unknown setting" in cli("clean", store, code=1).stderr


def test_shards_together_equal_one_run_and_restore_only_their_own(store, tmp_path):
    notes = notes_of(*((text, {"user_id": f"u{user}"}) for user in range(8) for text in NOTEBOOK))
    whole = write_notes(tmp_path / "whole.jsonl", notes)
    write_notes(store, notes)
    scripted(whole).clean()

    first, second = (scripted(store, shard=f"{index}/2") for index in range(2))
    removed = [len(shard.clean().changes) for shard in (first, second)]

    assert store.read_bytes() == whole.read_bytes()
    assert all(removed) and first.state_dir != second.state_dir
    assert first.restore(exact=True).counts == {"restored": removed[0]}
    assert len(texts_in(store)) == len(notes) - removed[1]


def test_help_loads_no_heavy_library():
    traced = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "memclean", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {
        line.rpartition("|")[2].strip().partition(".")[0] for line in traced.stderr.splitlines()
    }
    assert "typer" in loaded
    assert not loaded & {"torch", "mem0", "qdrant_client", "anthropic", "openai", "faiss"}


def test_a_misspelt_scope_key_is_refused(cli, llm, store):
    assert "'userid'" in cli("clean", store, "--scope", "userid", code=1).stderr


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("postgresql://me:p@ss?w/d@db:5432/mem", "postgresql://me@db:5432/mem"),
        (
            "postgresql://db:5432/mem?password=x&user=me@corp",
            "postgresql://db:5432/mem?user=me@corp",
        ),
        (
            "postgresql://db/mem?sslmode=verify-full&password=x",
            "postgresql://db/mem?sslmode=verify-full",
        ),
        ("host=db password=x", "host=db"),
    ],
)
def test_addresses_lose_their_secrets_and_nothing_else(address, shown):
    assert without_secrets(address) == shown


def test_a_note_is_shown_on_a_terminal_that_lacks_its_characters(tmp_path, monkeypatch):
    store = write_notes(tmp_path / "notes.jsonl", notes_of("Vive en Zúrich"))
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [sys.executable, "-m", "memclean", "explain", store, "--note", "n0"]
    assert rb"Vive en Z\xfarich" in subprocess.check_output(command)
