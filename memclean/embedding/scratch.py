"""A real `mem0.Memory` for stores that memclean makes itself. Never for a user's store."""

from typing import Any

from memclean.embedding.own import prepare_mem0_import

# Mem0 builds its default OpenAI clients even when nothing will call them.
_UNUSED = {"provider": "openai", "config": {"api_key": "unused"}}


def scratch_memory(config: dict[str, Any]) -> Any:
    prepare_mem0_import()
    from mem0 import Memory

    defaults = {"llm": _UNUSED, "embedder": _UNUSED, "history_db_path": ":memory:"}
    return Memory.from_config(defaults | config)
