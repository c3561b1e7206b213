"""Every back end reads, cleans, undoes and restores alike."""

import json
from contextlib import contextmanager

import pytest

from memclean.core.notes import custom_metadata, text_of
from memclean.core.records import Table
from memclean.vault.links import links
from tests.loopback import QdrantApi
from tests.mem0_stores import (
    Mem0Store,
    TypeScriptStore,
    assert_same_records,
    chroma,
    contents,
    openai_embedder,
    pgvector,
    qdrant,
)
from tests.support import (
    BEES,
    BERN,
    CAT,
    CELLO,
    DENTIST,
    GREY,
    MERGED,
    QUARTET,
    ZURICH,
    notes_of,
    outcome,
    script,
    scripted,
    write_notes,
)

NOTES = notes_of(
    BERN,
    (CELLO, {"shelf": "music"}),
    BEES,
    DENTIST,
    (CAT, {"odd key": 7}),
    ZURICH,
    QUARTET,
    BEES,
    GREY,
)
JUDGE = script(
    covers=[(CELLO, QUARTET)],
    replaces=[(BERN, ZURICH)],
    passing=[DENTIST],
    merges=[(CAT, GREY, MERGED)],
)


class LinesFile:
    def __init__(self, folder):
        self.path = folder / "notes.jsonl"

    def add(self, notes, entity=None):
        write_notes(self.path, notes, "a")
        return {note["id"]: note["id"] for note in notes}

    def search(self, query):
        return [[text_of(record.payload) for record in contents(self.path).values()]]


class ExportFile(LinesFile):
    """What `Memory.get_all` returns, saved."""

    def __init__(self, folder, api):
        self._source = Mem0Store(folder, qdrant(folder), openai_embedder(api))
        self.path = folder / "export.json"
        self.path.write_text('{"results": []}')

    def add(self, notes, entity=None):
        ids = self._source.add(notes)
        with self._source.open() as memory:
            exported = memory.get_all(filters={"user_id": "ana"}, top_k=100)["results"]
        document = json.loads(self.path.read_text())
        document["results"] += [note for note in exported if note["id"] in ids.values()]
        self.path.write_text(json.dumps(document))
        return ids


class ServerStore(Mem0Store):
    def __init__(self, folder, api):
        super().__init__(folder, qdrant(folder), openai_embedder(api))
        self._opened = super().open()
        self._memory = self._opened.__enter__()
        self.server = QdrantApi(self._memory.vector_store.client)
        options = {"url": self.server.url, "api_key": QdrantApi.key, "collection_name": "mem0"}
        self.path.write_text(json.dumps(self.config | {"vector_store": {"config": options}}))

    @contextmanager
    def open(self):
        yield self._memory


BACK_ENDS = {
    "jsonl": lambda folder, api: LinesFile(folder),
    "export": ExportFile,
    "qdrant": lambda folder, api: Mem0Store(folder, qdrant(folder), openai_embedder(api)),
    "qdrant-rest": ServerStore,
    "pgvector": lambda folder, api: Mem0Store(folder, pgvector(), openai_embedder(api)),
    "chroma": lambda folder, api: Mem0Store(folder, chroma(folder), openai_embedder(api)),
    "typescript": TypeScriptStore,
}


@pytest.fixture(params=BACK_ENDS)
def back_end(request, tmp_path, api, bm25):
    made = BACK_ENDS[request.param](tmp_path, api)
    made.ids = made.add(NOTES, entity=["Bern", "cello", "Dentist"])
    yield made
    if hasattr(made, "server"):
        made.server.close()


def test_clean_then_undo(back_end):
    ids, notebook = back_end.ids, scripted(back_end.path, JUDGE)
    notes, entities = contents(back_end.path), contents(back_end.path, Table.ENTITIES)
    assert notebook.clean(dry_run=True).notes_after == 4
    assert_same_records(contents(back_end.path), notes)

    report = notebook.clean()

    assert outcome(report) == {
        ids["n0"]: ("superseded", ids["n5"]),
        ids["n1"]: ("duplicate", ids["n6"]),
        ids["n2"]: ("duplicate", ids["n7"]),
        ids["n3"]: ("expired", None),
        ids["n4"]: ("rewritten", None),
        ids["n8"]: ("duplicate", ids["n4"]),
    }
    assert sorted(back_end.search("User")[0]) == sorted([MERGED, ZURICH, QUARTET, BEES])
    after = contents(back_end.path)
    assert custom_metadata(after[ids["n6"]].payload)["shelf"] == "music"
    assert custom_metadata(after[ids["n4"]].payload)["odd key"] == 7
    assert after[ids["n4"]].payload.keys() - {"updatedAt"} == notes[ids["n4"]].payload.keys() - {
        "updatedAt"
    }
    assert after[ids["n4"]].sparse.keys() == notes[ids["n4"]].sparse.keys()
    linked = {
        text_of(e.payload): links(e) for e in contents(back_end.path, Table.ENTITIES).values()
    }
    assert linked == ({"Bern": [ids["n5"]], "cello": [ids["n6"]]} if entities else {})
    again = notebook.clean()
    assert (again.changes, again.snapshot, again.usage.judge_calls) == ((), None, 0)

    notebook.undo()

    assert_same_records(contents(back_end.path), notes)
    assert_same_records(contents(back_end.path, Table.ENTITIES), entities)
    assert notebook.clean().changes == ()


def test_restore_keeps_a_later_note_unless_exact(back_end):
    notebook = scripted(back_end.path, JUDGE)
    notes, entities = contents(back_end.path), contents(back_end.path, Table.ENTITIES)
    notebook.clean()
    (later,) = back_end.add([notes_of("User bought a canoe")[0] | {"id": "later"}]).values()

    notebook.restore()

    restored = contents(back_end.path)
    assert restored.pop(later)
    assert_same_records(restored, notes)
    assert_same_records(contents(back_end.path, Table.ENTITIES), entities)
    assert len(back_end.search("User Dentist")[0]) == len(NOTES) + 1

    notebook.restore(exact=True)

    assert_same_records(contents(back_end.path), notes)


def test_remembered_note_is_found_and_no_key_is_kept(back_end, tmp_path):
    geneva = "User settled in Geneva"
    notebook = scripted(back_end.path, script(replaces=[(ZURICH, geneva), (BERN, geneva)]))

    notebook.remember(geneva)

    (found,) = back_end.search(geneva)
    assert geneva in found
    assert not {ZURICH, BERN} & set(found)
    assert found.count(BEES) == 2
    for file in filter(lambda path: path.is_file(), notebook.state_dir.rglob("*")):
        assert b"-secret" not in file.read_bytes()
        assert file.stat().st_mode & 0o077 == 0
