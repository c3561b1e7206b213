"""A JSON Lines store that another program holds open."""

import errno
import json
import multiprocessing
import os
import signal
import subprocess
from pathlib import Path

import pytest

from memclean.core.errors import LockedError
from memclean.core.records import Record, Table
from memclean.stores.json_files import JsonFileStore
from tests.support import BEES, NOTEBOOK, QUARTET, ZURICH, scripted, texts_in
from tests.test_faults import at_write, die

CLEANED = [ZURICH, QUARTET, BEES]
LONG = "User rows " * 100
WRITES = {
    "shrinks": ([], ["n0", "n1"], NOTEBOOK[2:]),
    "grows": ([Record("n0", {"id": "n0", "text": LONG})], [], [LONG, *NOTEBOOK[1:]]),
    "gains a line": ([Record("x", {"id": "x", "text": LONG})], [], [*NOTEBOOK, LONG]),
}


def append(file, text):
    print(json.dumps({"id": text, "text": text}), file=file, flush=True)


def test_a_descriptor_opened_before_the_clean_still_reaches_the_store(store):
    with store.open("a") as agent:
        scripted(store).clean()
        append(agent, "After the clean")
        assert texts_in(store) == [*CLEANED, "After the clean"]
        scripted(store).undo()
        append(agent, "After the undo")
    assert texts_in(store) == [*NOTEBOOK, "After the clean", "After the undo"]
    assert not list(store.parent.glob(".notes*"))


def write(store, change, sabotage):
    sabotage()
    with JsonFileStore(store).edit(0) as session:
        session.write(Table.NOTES, *WRITES[change][:2])


@pytest.mark.parametrize("change", WRITES)
@pytest.mark.slow
def test_killed_at_every_step_the_store_is_whole_and_no_line_is_lost(store, change):
    original, fork = store.read_bytes(), multiprocessing.get_context("fork")
    for step in range(20):
        store.write_bytes(original)
        with store.open("a") as agent:
            child = fork.Process(target=write, args=(store, change, at_write(step, die)))
            child.start()
            child.join()
            left = texts_in(store)
            assert left in (NOTEBOOK, WRITES[change][2])
            append(agent, "Held open")
            with store.open("a") as newcomer:
                append(newcomer, "Opened anew")
            with JsonFileStore(store).edit(0):
                append(agent, "Next night")
        found = texts_in(store)
        assert found[:-3] == left
        assert set(found[-3:]) == {"Held open", "Opened anew", "Next night"}
        assert not list(store.parent.glob("*.held"))
        if child.exitcode != -signal.SIGKILL:
            break
    assert (child.exitcode, step > 5) == (0, True)


@pytest.mark.skipif(not Path("/proc/self/fdinfo").exists(), reason="needs Linux")
def test_a_writer_that_does_not_append_stops_the_clean(store):
    descriptor = os.open(store, os.O_WRONLY)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=descriptor) as agent:
        os.close(descriptor)
        with pytest.raises(LockedError, match=f"process {agent.pid} writes to"):
            scripted(store).clean()
    assert texts_in(store) == NOTEBOOK


def test_a_file_system_without_hard_links(store, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    scripted(store).clean()
    assert texts_in(store) == CLEANED
