"""Going back when the state folder is damaged, or after a command was cut short."""

import json
import os
import signal
import sqlite3
from contextlib import closing

import pytest

from benchmarks.sets import read_lines
from memclean import MemcleanError
from memclean.core.records import Record
from tests.support import (
    BEES,
    BERN,
    CAT,
    GREY,
    MERGED,
    NOTEBOOK,
    causes,
    notes_of,
    outcome,
    script,
    scripted,
    texts_in,
    write_notes,
)


def overwrite_the_middle(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 8] + b"\xff" * (len(data) // 2) + data[len(data) // 2 :])


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "garbage": lambda path: path.write_bytes(b"\xffnonsense\n" * 500),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "overwritten": overwrite_the_middle,
}


def interrupted(monkeypatch, where, command):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"memclean.{where}", interrupt)
        command()


BEFORE_WRITING, AFTER_WRITING = "stores.json_files._JsonFile.write", "vault.writer.Writer._close"


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", ["archive.jsonl", "state.sqlite", "store.json"])
def test_a_sound_snapshot_is_enough(store, file, damage):
    notebook, before = scripted(store), store.read_bytes()
    notebook.clean()
    DAMAGE[damage](notebook.state_dir / file)

    scripted(store).restore()

    assert store.read_bytes() == before
    assert scripted(store).clean().changes == ()


@pytest.mark.parametrize("lost", [["archive.jsonl"], ["archive.jsonl", "state.sqlite"]])
def test_a_snapshot_is_enough_after_an_interrupted_run(store, monkeypatch, lost):
    notebook = scripted(store)
    interrupted(monkeypatch, AFTER_WRITING, notebook.clean)
    for file in lost:
        DAMAGE["garbage"](notebook.state_dir / file)
    scripted(store).restore()
    assert texts_in(store) == NOTEBOOK


def test_an_interrupted_run_removes_nothing_that_the_archive_has_lost(store, monkeypatch):
    notebook = scripted(store)
    interrupted(monkeypatch, BEFORE_WRITING, notebook.clean)
    (notebook.state_dir / "archive.jsonl").unlink()
    assert "cancelled" in notebook.clean().warnings[0]
    notebook.undo()
    assert texts_in(store) == NOTEBOOK


def test_a_lost_journal_is_rebuilt_from_the_archive(cli, llm, store):
    state = scripted(store).state_dir
    cli("clean", store)
    cli("undo", store, "--note", "n0")
    DAMAGE["garbage"](state / "state.sqlite")
    assert "move it away" in cli("clean", store, code=1).stderr

    assert "rebuilt" in cli("undo", store).stderr

    assert texts_in(store) == NOTEBOOK
    assert cli("clean", store, "--json").data["changes"] == []
    assert (state / "state.sqlite.damaged").exists()
    cli("forget", store, "--note", "n0", "--yes")
    assert not (state / "state.sqlite.damaged").exists()


def reword(entry):
    entry["before"]["payload"]["text"] = "User lives in Basel"
    del entry["checksum"]  # as in the first format


def give_a_vector(entry):
    entry["before"]["vector"] = "AACAPw=="
    assert Record.from_json(entry["before"]).vector.tolist() == [1]


@pytest.mark.parametrize("alter", [reword, give_a_vector, dict.clear])
def test_undo_refuses_an_altered_record(store, alter):
    notebook = scripted(store)
    run, cleaned = notebook.clean().run, store.read_bytes()
    entries = read_lines(notebook.state_dir / "archive.jsonl")
    alter(next(entry for entry in entries if entry["id"] == "n0"))
    write_notes(notebook.state_dir / "archive.jsonl", entries)

    with pytest.raises(MemcleanError, match=f"n0 is missing or altered.*--snapshot {run}"):
        notebook.undo()

    assert store.read_bytes() == cleaned
    assert outcome(notebook.undo(note="n1")) == {"n1": ("restored", None)}
    notebook.restore(run)
    assert sorted(texts_in(store)) == sorted(NOTEBOOK)


def test_restore_names_an_absorbed_note_that_only_the_lost_archive_held(store):
    notes = notes_of(CAT, GREY, "Pixel is grey")
    write_notes(store, notes[:2])
    reply = script(merges=[(CAT, GREY, MERGED)], covers=[("Pixel is grey", MERGED)])
    notebook = scripted(store, reply)
    first = notebook.clean()
    write_notes(store, notes[2:], "a")
    notebook.clean()
    (notebook.state_dir / "archive.jsonl").unlink()
    assert causes(notebook.restore(first.run)) == ["damaged"]
    assert texts_in(store) == [CAT, GREY]


@pytest.fixture
def two_nights(store):
    """The second night removes `n6`, an older copy of the note `late`."""
    notebook = scripted(store)
    notebook.clean()
    write_notes(store, [notes_of(*NOTEBOOK, BEES)[-1] | {"id": "late"}], "a")
    return notebook


@pytest.mark.parametrize("asked", [(), ("--note", "n6")])
def test_repeating_an_interrupted_undo_takes_back_no_more(cli, llm, store, two_nights, asked):
    before = store.read_bytes()
    cli("clean", store)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEMCLEAN_AFTER_APPLY", f"[ -e once ] || (touch once; kill {os.getpid()})")
        cli("undo", store, *asked, code=130)
        assert cli("undo", store, *asked, "--dry-run", "--json").data["changes"] == []
        cli("undo", store, *asked)
    assert store.read_bytes() == before
    cli("undo", store)
    assert BERN in texts_in(store)


@pytest.mark.parametrize("where", [BEFORE_WRITING, AFTER_WRITING])
@pytest.mark.parametrize("command", ["clean", "undo", "restore"])
def test_after_a_crash_a_dry_undo_shows_what_undo_does(two_nights, monkeypatch, command, where):
    if command != "clean":
        two_nights.clean()
    interrupted(monkeypatch, where, getattr(two_nights, command))

    preview, made = two_nights.undo(dry_run=True), two_nights.undo()

    assert preview.changes == made.changes
    assert preview.notes_after == made.notes_after
    assert bool(made.changes) == ((command == "undo") == (where == BEFORE_WRITING))
    assert set(outcome(made)) <= {"n6"}


def test_an_undo_cut_short_after_cancelling_a_run_is_repeated_on_it(two_nights, monkeypatch):
    interrupted(monkeypatch, BEFORE_WRITING, two_nights.clean)
    interrupted(monkeypatch, "vault.writer.Writer.commit", two_nights.undo)
    assert two_nights.undo().changes == ()


def test_a_damaged_row_does_not_block_a_restore(store):
    notebook = scripted(store)
    notebook.clean()
    with closing(sqlite3.connect(notebook.state_dir / "state.sqlite")) as database, database:
        database.execute("UPDATE edits SET detail = ?", [json.dumps({"text": ""})[:-3]])
    notebook.restore()
    assert texts_in(store) == NOTEBOOK
