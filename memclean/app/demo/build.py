"""A real Mem0 store, with its settings, built from the bundled model-written notebook."""

import json
import os
from importlib.resources import files
from pathlib import Path

import tomlkit

from memclean.app.settings import CONFIG_NAME
from memclean.core.files import write_json
from memclean.core.paging import Progress
from memclean.embedding.scratch import scratch_memory
from memclean.embedding.sentences import DEFAULT_EMBEDDER

_BUNDLE = files(__package__)
_SETTINGS = {
    "store": "mem0_config.json",
    "state_dir": "state",
    "now": "2026-12-20T04:00:00Z",  # ten days after the notebook's last note
    "questions": "questions.jsonl",
}


def build_demo(folder: Path, progress: Progress) -> Path:
    """Fill an empty folder, and return its memclean.toml."""
    os.environ.setdefault("MEM0_DIR", str(folder / "mem0"))  # keeps ~/.mem0 out of the demo
    store = {"path": str(folder / "qdrant"), "collection_name": "mem0", "embedding_model_dims": 384}
    config = {
        "vector_store": {"provider": "qdrant", "config": store},
        "embedder": {"provider": "huggingface", "config": {"model": DEFAULT_EMBEDDER}},
        "history_db_path": str(folder / "history.db"),
    }
    write_json(folder / "mem0_config.json", config)
    progress("Loading Mem0", 0, 1)
    memory = scratch_memory(config)
    notes = [json.loads(line) for line in (_BUNDLE / "notes.jsonl").read_text("utf-8").splitlines()]
    for done, note in enumerate(notes):
        progress("Writing notes with Mem0", done, len(notes))
        metadata = {key: note[key] for key in ("created_at", "attributed_to")}
        memory.add(note["text"], user_id=note["user_id"], metadata=metadata, infer=False)
    memory.vector_store.client.close()
    memory.close()
    (folder / "questions.jsonl").write_bytes((_BUNDLE / "questions.jsonl").read_bytes())
    (folder / CONFIG_NAME).write_text(tomlkit.dumps(_SETTINGS), "utf-8")
    return folder / CONFIG_NAME
