"""Local Qdrant folders as real Mem0 writes them, and Mem0's own search afterwards."""

import json
import os
import pickle
import shutil
import sqlite3
import sys
import uuid
from contextlib import closing

import pytest

from benchmarks.sets import read_lines
from memclean import open_store
from memclean.exam.questions import read_questions
from tests.loopback import DIMENSIONS
from tests.mem0_stores import (
    HUGGING_FACE,
    Mem0Store,
    assert_same_records,
    contents,
    openai_embedder,
    qdrant,
)
from tests.support import (
    BEES,
    BERN,
    CAT,
    CELLO,
    DATA,
    DENTIST,
    GREY,
    HERMES,
    MERGED,
    NOTEBOOK,
    QUARTET,
    ZURICH,
    causes,
    hermes_labels,
    notes_of,
    script,
    scripted,
)

MERGING = script(
    merges=[(CAT, GREY, MERGED)],
    covers=[(CELLO, QUARTET)],
    replaces=[(BERN, ZURICH)],
    passing=[DENTIST],
)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def mem0(tmp_path, api, bm25):
    made = Mem0Store(tmp_path, qdrant(tmp_path), openai_embedder(api))
    made.ids = made.add(notes_of(*NOTEBOOK, CAT, GREY))
    return made


@pytest.mark.slow
def test_clean_search_and_restore(tmp_path, cli, llm, bm25):
    mem0 = Mem0Store(tmp_path, qdrant(tmp_path, 384), HUGGING_FACE)
    ids = mem0.add(notes_of(*NOTEBOOK, CAT, GREY))
    llm.reply = MERGING
    original, on_disk = contents(mem0.path), files_in(tmp_path / "qdrant")
    assert all(record.sparse for record in original.values())

    cli("clean", mem0.path, "--dry-run")
    assert files_in(tmp_path / "qdrant") == on_disk
    cli("clean", mem0.path)
    assert cli("clean", mem0.path, "--json").data["snapshot"] is None

    home, pet = mem0.search("Where does the user live?", "grey cat Pixel")
    assert (home[0], pet[0]) == (ZURICH, MERGED)
    assert sorted(home) == sorted([ZURICH, QUARTET, BEES, MERGED])
    with mem0.open() as memory:
        assert {row["event"] for row in memory.history(ids["n0"])} == {"ADD", "DELETE"}
        assert MERGED in {row["new_memory"] for row in memory.history(ids["n7"])}
    twin = mem0.add([notes_of(MERGED)[0]])["n0"]
    written, fresh = (contents(mem0.path)[note] for note in (ids["n7"], twin))
    assert written.vector == pytest.approx(
        fresh.vector * (written.vector[0] / fresh.vector[0]), abs=1e-4
    )
    assert sorted(written.sparse["bm25"]["indices"]) == sorted(fresh.sparse["bm25"]["indices"])
    assert written.payload["hash"] == fresh.payload["hash"]

    cli("restore", mem0.path, "--snapshot", "latest", "--yes")

    restored = contents(mem0.path)
    assert restored.pop(twin)
    assert_same_records(restored, original)
    assert (tmp_path / "qdrant" / "meta.json").read_bytes() == on_disk[
        tmp_path / "qdrant" / "meta.json"
    ]


@pytest.mark.parametrize("version", ["0.1.118", "1.0.11"])
def test_folders_of_older_mem0(version, tmp_path, api):
    shutil.copytree(DATA / f"mem0-{version}", tmp_path / "qdrant")
    mem0 = Mem0Store(tmp_path, qdrant(tmp_path), openai_embedder(api))
    original, meta = contents(mem0.path), (tmp_path / "qdrant" / "meta.json").read_bytes()
    notebook = scripted(mem0.path, MERGING, now="2027-02-01")

    notebook.clean()

    assert (tmp_path / "qdrant" / "meta.json").read_bytes() == meta
    assert sorted(mem0.search("User")[0]) == sorted([ZURICH, QUARTET, BEES, MERGED])
    assert not any(r.sparse or "text_lemmatized" in r.payload for r in contents(mem0.path).values())
    notebook.undo()
    assert_same_records(contents(mem0.path), original)


def test_a_hermes_home_with_ollama_and_its_env_file(tmp_path, api):
    embedder = {"provider": "ollama", "config": {"model": "hashed", "ollama_base_url": api.url}}
    mem0 = Mem0Store(tmp_path, qdrant(tmp_path), embedder)
    mem0.add(notes_of(CAT, GREY, BERN, BEES))
    home = tmp_path / "hermes"
    home.mkdir()
    (home / ".env").write_text("OPENAI_API_KEY=embedder-secret\n")
    openai = {"provider": "openai", "config": {"model": "hashed", "api_base": f"{api.url}/v1"}}
    for named, text in ((embedder, "User rows"), (openai, "User sails")):
        oss = {"embedder": named, "vector_store": mem0.config["vector_store"]}
        (home / "mem0.json").write_text(json.dumps({"mode": "oss", "oss": oss}))
        scripted(home, MERGING).remember(text)
        assert mem0.search(text)[0][0] == text
    assert "OPENAI_API_KEY" not in os.environ


@pytest.mark.parametrize("lacking", ["config", "embedder", "bm25"])
def test_without_proof_only_changes_that_need_no_text_go_ahead(mem0, api, lacking, monkeypatch):
    store = mem0.path.parent / "qdrant" if lacking == "config" else mem0.path
    if lacking == "embedder":
        mem0.path.write_text(json.dumps(mem0.config | {"embedder": openai_embedder(api, "other")}))
    if lacking == "bm25":
        monkeypatch.setitem(sys.modules, "fastembed", None)

    report = scripted(store, MERGING).clean()

    assert causes(report) == ["no_embedder"]
    assert {r.payload["data"] for r in contents(store).values()} == {
        ZURICH,
        QUARTET,
        BEES,
        CAT,
        GREY,
    }


def test_a_held_folder_is_planned_and_applied_later(mem0, cli, llm, monkeypatch):
    monkeypatch.setenv("MEMCLEAN_LOCK_WAIT", "0")
    with mem0.open() as agent:
        assert len(cli("clean", mem0.path, "--dry-run", "--json").data["changes"]) == 4
        assert "Set before_apply" in cli("doctor", mem0.path, code=1).stdout
        message = cli("clean", mem0.path, code=11).stderr
        agent.update(mem0.ids["n4"], "User moved to Zug")
    assert message.count("\n") == 1
    assert len(contents(mem0.path)) == 9

    applied = cli("apply", message.split("memclean apply ")[1].split("`")[0], "--json").data

    assert len(applied["changes"]) == 3
    assert [s["ids"] for s in applied["skipped"] if s["cause"] == "moved"] == [[mem0.ids["n0"]]]


def test_a_lost_folder_is_restored_once_mem0_has_made_the_collection(mem0, cli):
    original = contents(mem0.path)
    cli("snapshot", mem0.path)
    shutil.rmtree(mem0.path.parent / "qdrant")
    restore = ("restore", mem0.path, "--snapshot", "latest", "--yes")
    assert "let Mem0 create the collection first" in cli(*restore, code=1).stderr
    mem0.add([])
    assert cli("clean", mem0.path, "--json").data["notes_before"] == 0

    cli(*restore)

    assert_same_records(contents(mem0.path), original)


def insert_point(mem0, blob):
    file = mem0.path.parent / "qdrant" / "collection" / "mem0" / "storage.sqlite"
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("INSERT INTO points VALUES ('x', ?)", [blob])


def test_bad_folders_get_one_line(mem0, cli):
    from qdrant_client.models import PointStruct

    folder = mem0.path.parent / "qdrant"
    assert (
        "no collection 'nope' (it has: mem0)"
        in cli("clean", folder, "--collection", "nope", code=1).stderr
    )
    assert "outside the store" in cli("clean", folder, "--state-dir", folder / "s", code=1).stderr
    point = PointStruct(
        id=str(uuid.uuid4()), vector=[1.0] * (DIMENSIONS + 1), payload={"data": "x"}
    )
    insert_point(mem0, pickle.dumps(point))
    before = files_in(folder)
    assert "mixes vector sizes" in cli("clean", folder, code=1).stderr
    assert files_in(folder) == before


def test_a_point_that_is_not_plain_data_is_not_loaded(mem0, cli):
    insert_point(mem0, pickle.dumps(uuid.uuid4))
    assert "uuid.uuid4, which is not plain JSON data" in cli("clean", mem0.path, code=1).stderr


@pytest.mark.slow
def test_hermes_notebook_exam_and_watch(tmp_path, cli):
    mem0 = Mem0Store(tmp_path, qdrant(tmp_path, 384), HUGGING_FACE)
    notes = read_lines(HERMES / "notes.jsonl")
    ids, text_of = mem0.add(notes), {note["id"]: note["text"] for note in notes}
    questions = read_questions(HERMES / "questions.jsonl")
    lines = (q.model_dump() | {"answer_ids": [ids[n] for n in q.answer_ids]} for q in questions)
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, lines)))

    exam = cli("exam", mem0.path, "--questions", "q.jsonl", "--json").data

    rankings = mem0.search(*(q.question for q in questions), user="hermes-user")
    assert [row["rank"] for row in exam["questions"]] == [
        min(ranking.index(text_of[note]) for note in q.answer_ids) + 1
        for q, ranking in zip(questions, rankings, strict=True)
    ]

    says = "El modelo principal del chat de Hermes es {value}."
    watched = shutil.copyfile(HERMES / "config.yaml", tmp_path / "config.yaml")
    config = tmp_path / "memclean.toml"
    config.write_text(f'[[watch]]\nfile = "config.yaml"\nkey = "model.default"\nsays = "{says}"\n')
    notebook = scripted(mem0.path, hermes_labels().reply, config)
    for model, kind in (("deepseek-flash", "added"), ("kimi-k3", "rewritten")):
        watched.write_text(watched.read_text().replace("deepseek-flash", model))
        assert notebook.clean().counts[kind] == 1
        (ranking,) = mem0.search(questions[0].question, user="hermes-user")
        assert ranking[0] == says.format(value=model)
    assert says.format(value="deepseek-flash") not in ranking


@pytest.mark.skipif("TEST_QDRANT_URL" not in os.environ, reason="set TEST_QDRANT_URL to a server")
def test_live_qdrant_server(tmp_path, api):
    options = {
        "url": os.environ["TEST_QDRANT_URL"],
        "api_key": os.environ.get("TEST_QDRANT_KEY", "none"),
        "collection_name": f"memclean_test_{uuid.uuid4().hex}",
        "embedding_model_dims": DIMENSIONS,
    }
    mem0 = Mem0Store(tmp_path, {"provider": "qdrant", "config": options}, openai_embedder(api))
    mem0.add(notes_of(*NOTEBOOK, CAT, GREY))
    original = contents(mem0.path)
    scripted(mem0.path, MERGING).clean()
    assert sorted(mem0.search("User")[0]) == sorted([ZURICH, QUARTET, BEES, MERGED])
    open_store(mem0.path).restore()
    assert_same_records(contents(mem0.path), original)
    with mem0.open() as memory:
        memory.vector_store.delete_col()
