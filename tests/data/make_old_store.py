"""Write a small Qdrant folder with whichever Mem0 is installed: make_old_store.py FOLDER.

mem0-0.1.118 was written with qdrant-client 1.12.1, and mem0-1.0.11 with 1.16.1.
"""

import os
import sys
from pathlib import Path

os.environ["MEM0_TELEMETRY"] = "False"

from mem0 import Memory

from tests.loopback import DIMENSIONS, hashed_vector
from tests.support import NOTEBOOK

unused = {"provider": "openai", "config": {"api_key": "unused"}}
store = {"path": sys.argv[1], "collection_name": "mem0", "embedding_model_dims": DIMENSIONS}
memory = Memory.from_config(
    {
        "vector_store": {"config": store},
        "llm": unused,
        "embedder": unused,
        "history_db_path": ":memory:",
    }
)
memory.embedding_model.embed = lambda text, *_, **__: (3 * hashed_vector(text)).tolist()
for text in (*NOTEBOOK, "User has a cat named Pixel", "User has a grey cat"):
    memory.add(text, user_id="ana", infer=False)
Path(sys.argv[1], ".lock").unlink()
