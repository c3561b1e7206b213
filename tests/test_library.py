"""memclean inside a program: config dicts, runs limited by metadata, and the docs' service."""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.sets import read_lines
from memclean import MemcleanError, open_store
from tests.mem0_stores import Mem0Store, openai_embedder, pgvector, qdrant
from tests.support import (
    BEES,
    BERN,
    ROOT,
    ZURICH,
    by_default,
    notes_of,
    outcome,
    script,
    texts_in,
    write_notes,
)

ACME, GLOBEX = {"tenant": "acme"}, {"tenant": "globex"}
NOTES = notes_of(*((text, keys) for keys in (ACME, GLOBEX) for text in (BERN, ZURICH, BEES, BEES)))


@pytest.mark.slow
def test_the_service_in_the_docs(api, tmp_path):
    mem0 = Mem0Store(tmp_path, pgvector(), openai_embedder(api))
    mem0.add(NOTES)
    llm = {"model": "local", "api_key": "llm-secret", "openai_base_url": f"{api.url}/v1"}
    page = (ROOT / "docs" / "library.md").read_text()
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    service = {"MEM0_CONFIG": mem0.config | {"llm": {"provider": "openai", "config": llm}}}
    exec(code, service)

    def recalled(tenant):
        with mem0.open() as memory:
            found = memory.get_all(filters={"user_id": "ana", "tenant": tenant})["results"]
        return sorted(hit["memory"] for hit in found)

    digests = service["nightly"](["acme", "globex"])
    assert all("1 annotated, 1 duplicate" in digests[tenant] for tenant in ("acme", "globex"))
    cleaned = recalled("globex")
    for tenant, day in (("acme", 2), ("globex", 6)):
        assert recalled(tenant) == [BEES, f"{BERN} [As of 2026-01-0{day}: {ZURICH}]", ZURICH]

    service["correct"]("acme", "ana", wrong="moved to Zurich", right="User moved to Basel")

    assert recalled("acme") == [BEES, BERN, "User moved to Basel"]
    assert recalled("globex") == cleaned
    assert service["notebook"]("acme").status().users["ana"].notes == 3


def test_a_config_dict_opens_the_store_and_its_commands_need_no_dict(cli, api, tmp_path):
    mem0 = Mem0Store(tmp_path, qdrant(tmp_path), openai_embedder(api))
    mem0.add(notes_of(BEES, BEES))
    notebook = by_default(mem0.config, now=None, junk_days=0)
    report = notebook.remember(BERN)
    assert "secret" not in str(report.to_json())

    undo = re.search("Undo the run: memclean (.*)", notebook.digest(report))[1]
    cli(*shlex.split(undo))

    assert notebook.status().notes == 2


@pytest.mark.parametrize(
    ("config", "told"),
    [
        ({}, 'no "vector_store"'),
        ({"vector_store": "qdrant"}, "must hold"),
        ({"vector_store": {"provider": "qdrant", "config": {"client": object()}}}, "address"),
    ],
)
def test_a_bad_config_dict(config, told):
    with pytest.raises(MemcleanError, match=told):
        open_store(config)


def test_a_run_limited_by_metadata_sees_and_undoes_only_those_notes(cli, store):
    write_notes(store, NOTES)
    acme, globex = (by_default(store, where=keys) for keys in (ACME, GLOBEX))

    assert outcome(acme.clean()) == {"n0": ("annotated", "n1"), "n2": ("duplicate", "n3")}
    assert read_lines(store)[3:] == NOTES[4:]
    assert "--where tenant=globex" in globex.digest(globex.clean())
    assert acme.clean().usage.judge_calls == 0
    assert (acme.status().notes, acme.explain("bern").id) == (3, "n0")

    cli("undo", store, "--where", "tenant=acme")

    assert [note for note in read_lines(store) if note["tenant"] == "acme"] == NOTES[:4]
    assert len(texts_in(store)) == 7
    assert "no note has tenant=x" in cli("status", store, "--where", "tenant=x").stderr
    assert "--where: write it as KEY=VALUE" in cli("status", store, "--where", "x", code=2).stderr


def test_questions_reach_only_the_notes_with_that_metadata(store):
    write_notes(store, [*NOTES, *notes_of(("Owns a canoe", GLOBEX | {"id": "x", "user_id": "bo"}))])
    by_default(store, where=GLOBEX).retire("zurich")
    acme = by_default(store, where=ACME)
    acme.retire("zurich")

    found = acme.explain_question("User moved to Zurich", answer="Zurich")

    assert {hit.id for hit in found.ranking} <= {"n0", "n2", "n3"}
    assert [hit.id for hit in found.archived] == ["n1"]
    assert "--where tenant=acme --note n1" in found.fixes[0].command
    (row,) = acme.exam([{"question": "Which boat?", "answer": "canoe"}]).questions
    assert row.diagnosis == "never_stored"


def test_a_limited_plan_is_applied_from_the_command_line(cli, store):
    by_default(write_notes(store, NOTES), where=ACME).plan().save("plan.json")
    assert cli("apply", "plan.json", "--json").data["notes_after"] == 3


@pytest.mark.parametrize("settings", [{}, {"scope": "user_id,tenant"}])
def test_remember_takes_metadata(store, settings):
    write_notes(store, notes_of((BERN, ACME), (BERN, GLOBEX)))
    notebook = by_default(store, script(replaces=[(BERN, ZURICH)]), **settings)

    notebook.remember(ZURICH, metadata=GLOBEX)

    acme, globex, added = read_lines(store)
    assert (acme["text"], ZURICH in globex["text"], added["tenant"]) == (BERN, True, "globex")


@pytest.mark.parametrize("metadata", [{"hash": "x"}, {"user_id": "bo"}, {"a": {}}, GLOBEX])
def test_metadata_that_cannot_be_remembered(store, metadata):
    with pytest.raises(MemcleanError, match="metadata"):
        by_default(store, where=ACME).remember(BEES, metadata=metadata)


@pytest.mark.parametrize(
    "call",
    [
        lambda store: open_store(store, twins=88),
        lambda store: open_store(store, language="es").clean(),
        lambda store: open_store(store, batch=True).clean(),
        lambda store: open_store(store).exam(),
        lambda store: open_store(store).forget(),
        lambda store: open_store(store).undo("a", note="b"),
        lambda store: by_default(store).remember(BEES),
        lambda store: open_store(store).explain_question("Who?"),
    ],
)
def test_the_librarys_errors_name_no_flag(store, call):
    write_notes(store, notes_of(BERN, (BEES, {"user_id": "bo"})))
    with pytest.raises(MemcleanError, match=r"`\w+`") as raised:
        call(store)
    assert " --" not in f" {raised.value}"


def test_a_notebook_may_pass_from_thread_to_thread(store):
    notebook = by_default(store)
    assert notebook.status().notes == 7
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(notebook.clean).result().notes_after == 4
