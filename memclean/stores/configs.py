"""What a Mem0, Hermes or OpenClaw config says about its store."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memclean.core.documents import dig, read_document
from memclean.core.errors import MemcleanError
from memclean.core.files import read_keys, user_path

Config = Mapping[str, Any]
CONFIG_SUFFIXES = (".json", ".yaml", ".yml", ".toml")
HERMES_CONFIG = "mem0.json"
OPENCLAW_CONFIG = "openclaw.json"
_OPENCLAW_PLUGIN = "plugins.entries.openclaw-mem0.config"
# The TypeScript SDK's names for the options that are read here.
_PYTHON_NAMES = {
    "vectorStore": "vector_store", "historyDbPath": "history_db_path", "dbPath": "path",
    "collectionName": "collection_name", "apiKey": "api_key", "embeddingDims": "embedding_dims",
    "connectionString": "connection_string", "baseURL": "api_base",
}  # fmt: skip


@dataclass(frozen=True)
class Embedder:
    """The embedder that a Mem0 config names, in the form Mem0's factory takes."""

    provider: str
    config: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class Mem0Config:
    provider: str
    options: Config = field(repr=False)
    collection: str
    embedder: Embedder | None
    history: Path | None
    environment: Mapping[str, str] = field(repr=False)


def config_in(folder: Path) -> Path | None:
    """Return the config of a Hermes or OpenClaw home."""
    files = (folder / name for name in (HERMES_CONFIG, OPENCLAW_CONFIG))
    return next((file for file in files if file.is_file()), None)


def read_config(path: Path, environment: Mapping[str, str]) -> Mem0Config | None:
    """Return the Mem0 config within a plain, Hermes or OpenClaw file; None if there is none."""
    config = _unwrapped(read_document(path), path)
    if config is None:
        return None
    if path.name in (HERMES_CONFIG, OPENCLAW_CONFIG) and (path.parent / ".env").is_file():
        environment = {**read_keys(path.parent / ".env"), **environment}
    provider, options = _section(config, "vector_store", "qdrant", path)
    history = config.get("history_db_path")
    return Mem0Config(
        provider=provider,
        options=options,
        collection=options.get("collection_name") or "mem0",
        embedder=_embedder(config, path, environment) if config.get("embedder") else None,
        history=user_path(history, path.parent) if history else None,
        environment=environment,
    )


def _unwrapped(document: Any, path: Path) -> Config | None:
    if not isinstance(document, dict):
        return None
    host = dig(document, _OPENCLAW_PLUGIN) or document
    if host is document and path.name != HERMES_CONFIG and "oss" not in document:
        config = _python_names(document)
        return config if "vector_store" in config else None
    if "vector_store" in host:
        return _python_names(host)
    if host.get("mode", "platform") not in ("oss", "open-source"):
        raise MemcleanError(f"{path} uses hosted Mem0; only self-hosted stores can be cleaned")
    config = _python_names(host.get("oss") or {})
    if host is not document:
        # TypeScript keeps its history in another form, which memclean leaves alone.
        return {"vector_store": {"provider": "memory"}, **config, "history_db_path": None}
    provider, options = _section(config, "vector_store", "qdrant", path)
    options = {"path": str(path.parent / "mem0_qdrant"), **options}
    return {**config, "vector_store": {"provider": provider, "config": options}}


def _python_names(options: Config) -> dict[str, Any]:
    return {_PYTHON_NAMES.get(key, key): value for key, value in options.items()}


def _section(config: Config, key: str, provider: str, path: Path) -> tuple[str, dict[str, Any]]:
    section = config.get(key) or {}
    if not isinstance(section, dict) or not isinstance(section.get("config") or {}, dict):
        raise MemcleanError(f'{path}: "{key}" must hold a "provider" and a "config" table')
    return str(section.get("provider", provider)), _python_names(section.get("config") or {})


def _embedder(config: Config, path: Path, environment: Mapping[str, str]) -> Embedder:
    provider, options = _section(config, "embedder", "openai", path)
    if base_url := options.pop("api_base", None) or options.pop("url", None):
        options.setdefault(f"{provider}_base_url", base_url)
    if reference := str(options.get("api_key", "")).partition("${")[2].removesuffix("}"):
        options["api_key"] = environment.get(reference)
    return Embedder(provider, options)
