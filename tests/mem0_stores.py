"""Stores written, and searched afterwards, by real Mem0."""

import json
import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager

import pytest

from memclean.core.records import Table
from memclean.embedding.scratch import scratch_memory
from memclean.embedding.sentences import DEFAULT_EMBEDDER
from memclean.stores.locate import locate
from tests.loopback import DIMENSIONS
from tests.support import ROOT

HUGGING_FACE = {"provider": "huggingface", "config": {"model": DEFAULT_EMBEDDER}}


def openai_embedder(api, model="hashed"):
    options = {"model": model, "api_key": "embedder-secret", "openai_base_url": f"{api.url}/v1"}
    return {"provider": "openai", "config": options}


def qdrant(folder, size=DIMENSIONS):
    options = {
        "path": str(folder / "qdrant"),
        "collection_name": "mem0",
        "embedding_model_dims": size,
    }
    return {"provider": "qdrant", "config": options}


def chroma(folder):
    return {
        "provider": "chroma",
        "config": {"path": str(folder / "chroma"), "collection_name": "mem0"},
    }


def pgvector():
    url = os.environ.get("TEST_POSTGRES_URL")
    if not url:
        pytest.skip("TEST_POSTGRES_URL names no PostgreSQL with pgvector; .ci/run starts one")
    table = f"notes_{uuid.uuid4().hex}"
    options = {
        "connection_string": url,
        "collection_name": table,
        "embedding_model_dims": DIMENSIONS,
    }
    return {"provider": "pgvector", "config": options}


class Mem0Store:
    """`path` is the Mem0 config, which is what memclean is given."""

    def __init__(self, folder, vector_store, embedder):
        self.history = folder / "history.db"
        self.config = {
            "vector_store": vector_store,
            "embedder": embedder,
            "history_db_path": str(self.history),
        }
        self.path = folder / "mem0_config.json"
        self.path.write_text(json.dumps(self.config))

    @contextmanager
    def open(self):
        memory = scratch_memory(json.loads(json.dumps(self.config)))
        try:
            yield memory
        finally:
            for store in filter(None, (memory.vector_store, memory._entity_store)):
                (getattr(store, "connection_pool", None) or store.client).close()
            memory.close()

    def add(self, notes, entity=None):
        """Return Mem0's id for each note's. `entity` is linked to the notes that name it."""
        ids = {}
        with self.open() as memory:
            for note in notes:
                metadata = {k: v for k, v in note.items() if k not in ("id", "text", "user_id")}
                added = memory.add(
                    note["text"], user_id=note["user_id"], metadata=metadata, infer=False
                )
                ids[note["id"]] = added["results"][0]["id"]
                for name in (name for name in entity or () if name in note["text"]):
                    memory._upsert_entity(
                        name, "PROPER", ids[note["id"]], {"user_id": note["user_id"]}
                    )
        return ids

    def search(self, *queries, user="ana"):
        with self.open() as memory:
            found = (
                memory.search(q, filters={"user_id": user}, top_k=400, threshold=0) for q in queries
            )
            return [[hit["memory"] for hit in hits["results"]] for hits in found]


class TypeScriptStore:
    def __init__(self, folder, api):
        self._modules = os.environ.get("TEST_NODE_MODULES")
        if not self._modules or not shutil.which("node"):
            pytest.skip("TEST_NODE_MODULES has no mem0ai from npm; .ci/run installs it")
        self._folder = folder
        self._oss = {
            "vectorStore": {
                "provider": "memory",
                "config": {"dbPath": str(folder / "vectors.db"), "dimension": DIMENSIONS},
            },
            "embedder": {
                "provider": "openai",
                "config": {
                    "model": "hashed",
                    "apiKey": "embedder-secret",
                    "baseURL": f"{api.url}/v1",
                },
            },
        }
        plugin = {"config": {"mode": "open-source", "userId": "ana", "oss": self._oss}}
        self.path = folder / "openclaw.json"
        self.path.write_text(json.dumps({"plugins": {"entries": {"openclaw-mem0": plugin}}}))

    def _node(self, **work):
        variables = {"NODE_PATH": self._modules, "MEM0_DIR": str(self._folder)}
        printed = subprocess.check_output(
            ["node", ROOT / "tests" / "mem0_typescript.cjs"],
            input=json.dumps({"config": self._oss, **work}),
            env=os.environ | variables,
            text=True,
        )
        return json.loads(printed.splitlines()[-1])

    def add(self, notes, entity=None):
        return self._node(notes=notes)["ids"]

    def search(self, *queries):
        return self._node(queries=queries)["found"]


def contents(path, table=Table.NOTES):
    with locate(str(path), None, os.environ).store.read() as view:
        return {record.id: record for record in view.scan(table)}


def assert_same_records(found, expected):
    assert found.keys() == expected.keys()
    for note_id, record in expected.items():
        assert found[note_id].payload == record.payload
        assert found[note_id].sparse == record.sparse
        if record.vector is not None:
            assert found[note_id].vector == pytest.approx(record.vector, abs=1e-6)
