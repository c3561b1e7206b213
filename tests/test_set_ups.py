"""OpenClaw's configs, strict Qdrant servers, old Chroma folders, and stores that others own."""

import json
import multiprocessing
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from memclean import MemcleanError
from memclean.core.files import replacing
from memclean.core.records import Table
from memclean.stores.configs import Embedder, read_config
from memclean.stores.json_files import JsonFileStore
from memclean.stores.locate import locate
from memclean.stores.qdrant_local import QdrantFolder
from tests.mem0_stores import assert_same_records, contents
from tests.support import DATA, NOTEBOOK, notes_of, scripted, write_notes
from tests.test_conformance import ServerStore

as_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can act as several users")
AGENT, MEMBER, GROUP = 60001, 60002, 60003


def openclaw(folder, oss):
    path = folder / "openclaw.json"
    plugin = f"{{mode: 'open-source', oss: {oss},}}"
    path.write_text(f"// mine\n{{plugins: {{entries: {{'openclaw-mem0': {{config: {plugin}}}}}}}}}")
    return read_config(path, {"DB_PASSWORD": "hush"})


def test_openclaw_is_json5_with_typescripts_defaults(tmp_path):
    config = openclaw(tmp_path, "{}")
    assert (config.provider, config.history) == ("memory", None)
    assert config.embedder == Embedder("openai", {"model": "text-embedding-3-small"})

    store = "{provider: 'pgvector', config: {password: '${DB_PASSWORD}'}}"
    embedder = "{provider: 'ollama', config: {model: 'm', host: 'http://127.0.0.1:1', apiKey: ''}}"
    config = openclaw(tmp_path, f"{{vectorStore: {store}, embedder: {embedder}}}")
    assert config.collection == "memories"
    assert config.options.items() >= {"dbname": "vector_store", "password": "hush"}.items()
    assert config.embedder.config == {"model": "m", "ollama_base_url": "http://127.0.0.1:1"}


def test_an_openclaw_home_leads_to_its_sqlite_file(tmp_path):
    (tmp_path / "vectors.db").touch()
    openclaw(tmp_path, "{vectorStore: {config: {dbPath: 'vectors.db'}}}")
    assert locate(str(tmp_path), None, {}).store.identity == str(tmp_path / "vectors.db")


def test_a_typescript_config_has_that_sdks_collection(tmp_path):
    (path := tmp_path / "ts.json").write_text(json.dumps({"vectorStore": {"provider": "qdrant"}}))
    assert read_config(path, {}).collection == "memories"


@pytest.fixture
def qdrant_server(tmp_path, api):
    store = ServerStore(tmp_path, api)
    store.add(notes_of(*NOTEBOOK))
    yield store
    store.server.close()


@pytest.mark.parametrize("status", [400, 413])
def test_a_batch_that_qdrant_refuses_is_shrunk(qdrant_server, status):
    server, before = qdrant_server.server, contents(qdrant_server.path)
    route = server.route

    def strict(method, path, body, headers):
        batch = (body or {}).get("points") or (body or {}).get("ids") or ()
        return (status, {}) if len(batch) > 1 else route(method, path, body, headers)

    server.route = strict
    assert scripted(qdrant_server.path).clean().changes
    scripted(qdrant_server.path).undo()
    assert_same_records(contents(qdrant_server.path), before)


def test_qdrants_rate_limit_is_waited_out_or_named(qdrant_server, cli):
    server, limited = qdrant_server.server, (429, {"status": {"error": "Slow down"}})
    route = server.route
    server.route = lambda *request: limited if len(server.requests) % 2 else route(*request)
    assert scripted(qdrant_server.path).clean().changes
    server.route = lambda *request: limited
    assert "429, too many requests" in cli("status", qdrant_server.path, code=1).stderr


def test_an_older_chromas_folder_is_read_and_never_upgraded(cli, tmp_path):
    folder = shutil.copytree(DATA / "chroma-1.0.0", tmp_path / "chroma")  # two exact copies
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert cli("status", folder, "--json").data["notes"] == 2
    with pytest.raises(MemcleanError, match="older Chroma"):
        scripted(folder).clean()
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@as_root
def test_root_leaves_a_lock_that_the_agent_can_open(tmp_path):
    folder = shutil.copytree(DATA / "mem0-1.0.11", tmp_path / "qdrant")
    os.chown(folder / "meta.json", AGENT, GROUP)
    with QdrantFolder(folder, None).edit(0):
        lock = (folder / ".lock").stat()
    assert (lock.st_uid, lock.st_gid) == (AGENT, GROUP)


def _write_as_a_member(store, other):
    os.setgroups([GROUP])
    os.setgid(MEMBER)
    os.setuid(MEMBER)
    with JsonFileStore(store).edit(0) as session:
        session.write(Table.NOTES, [], ["n0"])
    with replacing(other):
        pass


@as_root
def test_a_group_members_write_keeps_the_owner_and_group():
    with tempfile.TemporaryDirectory() as name:
        files = [write_notes(Path(name, f), notes_of(*NOTEBOOK)) for f in ("a.jsonl", "other")]
        for path in (Path(name), *files):
            os.chown(path, AGENT, GROUP)
            path.chmod(0o770)
        child = multiprocessing.get_context("fork").Process(target=_write_as_a_member, args=files)
        child.start()
        child.join()
        store, other = (path.stat() for path in files)
    assert (child.exitcode, store.st_uid, store.st_gid, other.st_gid) == (0, AGENT, GROUP, GROUP)
