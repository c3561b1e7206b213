"""Runs cut short at every write, killed at random, starved of disk, or raced by the agent."""

import errno
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import pytest

from memclean import MemcleanError
from memclean.core.records import Table
from memclean.stores import json_files
from memclean.vault import archive
from tests.mem0_stores import (
    Mem0Store,
    assert_same_records,
    contents,
    openai_embedder,
    pgvector,
    qdrant,
)
from tests.support import (
    BEES,
    BERN,
    CELLO,
    NOTEBOOK,
    ZURICH,
    notes_of,
    scripted,
    texts_in,
    write_notes,
)

KILLS = int(os.environ.get("TEST_KILLS", "12"))
NOTES = notes_of(BERN, (CELLO, {"shelf": "music"}), *NOTEBOOK[2:])
_FORK = multiprocessing.get_context("fork")


def _first_change(plan):
    return replace(plan, changes=plan.changes[:1])


class Bench:
    """A store and its state, which can be reset to the moment before an operation."""

    def __init__(self, tmp_path, api, kind, operation):
        self.folder, self._saved = tmp_path / "bench", tmp_path / "saved"
        self.folder.mkdir()
        if kind == "jsonl":
            self.store = write_notes(self.folder / "notes.jsonl", NOTES)
        else:
            mem0 = Mem0Store(self.folder, qdrant(self.folder), openai_embedder(api))
            mem0.add(NOTES, entity=["Bern", "Dentist"])
            self.store = mem0.path
        self.original = contents(self.store)
        self.operation = operation
        if operation == "undo":  # with an earlier run, which a repeat must not take back too
            self.notebook().apply(_first_change(self.notebook().plan()))
        self.notebook().clean(dry_run=operation == "clean")
        shutil.copytree(self.folder, self._saved)
        self.run()
        self.finished = [contents(self.store, table) for table in Table]

    def notebook(self):
        return scripted(self.store, state_dir=self.folder / "state")

    def run(self):
        getattr(self.notebook(), self.operation)()

    def start(self, sabotage):
        shutil.rmtree(self.folder)
        shutil.copytree(self._saved, self.folder)
        child = _FORK.Process(target=self._child, args=(sabotage,))
        child.start()
        return child

    def _child(self, sabotage):
        import faiss

        faiss.omp_set_num_threads(1)  # the parent's threads did not come along
        sabotage()
        try:
            self.run()
        except (MemcleanError, OSError, sqlite3.Error):
            os._exit(1)
        os._exit(0)

    def check(self, child):
        """Nothing is lost, and repeating a command that was cut short ends where it would have."""
        stored = contents(self.store)
        entries = archive.entries(self.folder / "state" / "archive.jsonl")
        archived = {entry["id"]: entry["before"]["payload"] for entry in entries if entry["before"]}
        for note_id, record in self.original.items():
            assert note_id in stored or archived[note_id] == record.payload
        if child.exitcode or self.operation != "undo":
            self.run()
        for table, expected in zip(Table, self.finished, strict=True):
            assert_same_records(contents(self.store, table), expected)
        if self.operation == "clean":
            self.notebook().undo()
            assert_same_records(contents(self.store), self.original)


BENCHES = [f"{k}-{o}" for k in ("jsonl", "qdrant") for o in ("clean", "restore", "undo")]


@pytest.fixture
def bench(request, tmp_path, api):
    return Bench(tmp_path, api, *request.param.split("-"))


def at_write(step, fault):
    """Call `fault` before the given fsync, rename or SQLite commit."""

    def sabotage():
        steps = iter(range(10_000))

        def tick():
            if next(steps) == step:
                fault()

        def guarded(function):
            return lambda *arguments, **keywords: tick() or function(*arguments, **keywords)

        def connect(*arguments, opened=sqlite3.connect, **keywords):
            database = opened(*arguments, **keywords)
            database.set_trace_callback(lambda statement: statement == "COMMIT" and tick())
            return database

        os.fsync, os.rename, os.replace = map(guarded, (os.fsync, os.rename, os.replace))
        sqlite3.connect = connect

    return sabotage


def die():
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("bench", BENCHES, indirect=True)
@pytest.mark.slow
def test_killed_at_every_write(bench):
    for step in range(200):
        child = bench.start(at_write(step, die))
        child.join()
        bench.check(child)
        if child.exitcode == 0:
            break
        assert child.exitcode == -signal.SIGKILL
    assert 12 < step < 199


# An undo that is killed after it has reported is complete, and the next one goes further back.
@pytest.mark.parametrize("bench", [name for name in BENCHES if "undo" not in name], indirect=True)
@pytest.mark.slow
def test_killed_at_random_moments(bench):
    child, began = bench.start(lambda: None), time.perf_counter()
    child.join()
    whole, chance = time.perf_counter() - began, random.Random(7)
    for _ in range(KILLS // 4):
        child = bench.start(lambda: None)
        time.sleep(chance.uniform(0, whole))
        child.kill()
        child.join()
        bench.check(child)


@pytest.mark.parametrize("bench", BENCHES, indirect=True)
@pytest.mark.slow
def test_out_of_room_midway_through_a_write(bench):
    for room in (0, 600, 4000, 30_000):
        child = bench.start(partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room)))
        child.join()
        assert child.exitcode == 1
        bench.check(child)


@pytest.mark.parametrize("full_at", ["snapshots.replacing", "archive.sync"])
def test_a_full_disk_is_one_line_and_no_change(cli, llm, store, monkeypatch, full_at):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(f"memclean.vault.{full_at}", full)
        assert cli("clean", store, code=1).stderr == "memclean: No space left on device\n"
    assert texts_in(store) == NOTEBOOK
    assert cli("clean", store, "--json").data["notes_after"] == 3


def test_undo_cancels_an_interrupted_run(store, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    for dying in (
        "memclean.stores.json_files._JsonFile.write",
        "memclean.vault.writer.Writer._close",
    ):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(dying, interrupt)
            scripted(store).clean()
        assert "cancelled" in scripted(store).undo().warnings[0]
        assert texts_in(store) == NOTEBOOK


def test_finishing_an_interrupted_run_checks_the_notes_again(store, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("memclean.stores.json_files._JsonFile.write", lambda *_: 1 / 0)
        scripted(store).clean()
    write_notes(store, [note for note in notes_of(*NOTEBOOK) if note["text"] != ZURICH])
    assert "finished the interrupted run" in scripted(store).clean().warnings[0]
    assert texts_in(store)[0] == BERN


@pytest.mark.parametrize("moment", ["while judging", "before the rename", "at the rename"])
def test_a_line_appended_during_a_run_is_kept(cli, llm, store, monkeypatch, moment):
    appender = store.open("a")

    def append(*_):
        print('{"id": "new", "text": "User rows"}', file=appender, flush=True)

    @contextmanager
    def replacing(path, real=json_files.replacing):
        with real(path) as file:
            if moment == "before the rename":
                append()
            yield file
            if moment == "at the rename":
                append()

    llm.fault = append if moment == "while judging" else llm.fault
    with appender, monkeypatch.context() as patch:
        patch.setattr(json_files, "replacing", replacing)
        cli("clean", store, code=11 if moment == "before the rename" else 0)
    llm.fault = lambda notes: None
    cli("clean", store)
    assert texts_in(store)[2:] == [BEES, "User rows"]


def _agent(mem0, editable, running, stop, written):
    with mem0.open() as memory:
        for turn in range(2000):
            text = f"Turn {turn}"
            added = memory.add(text, user_id=f"guest{turn}", infer=False)["results"][0]["id"]
            written.put((added, text))
            if editable:
                note_id, text = editable.pop(), f"Edited {turn} {turn} {turn}"
                if memory.get(note_id):
                    try:
                        memory.update(note_id, text)
                    except ValueError:  # removed in between, which Mem0 reports
                        continue
                    written.put((note_id, text) if memory.get(note_id) else (added, f"Turn {turn}"))
            running.set()
            if stop.is_set():
                break
    written.put(None)


@pytest.mark.slow
def test_a_live_agent_on_pgvector_loses_no_write(tmp_path, api):
    mem0 = Mem0Store(tmp_path, pgvector(), openai_embedder(api))
    pairs = [(text, {"user_id": f"u{n}"}) for n in range(60) for text in (BERN, ZURICH)]
    ids = list(mem0.add(notes_of(*pairs)).values())
    running, stop, written = _FORK.Event(), _FORK.Event(), _FORK.Queue()
    agent = _FORK.Process(target=_agent, args=(mem0, ids[:80:3], running, stop, written))
    notebook = scripted(mem0.path)
    plan = notebook.plan()
    agent.start()
    assert running.wait(60)

    report = notebook.apply(plan)
    stop.set()

    writes = dict(iter(lambda: written.get(timeout=60), None))
    agent.join()
    stored = {note_id: record.payload["data"] for note_id, record in contents(mem0.path).items()}
    assert writes.items() <= stored.items()
    assert 30 <= len(report.changes) < 60
