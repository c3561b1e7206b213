"""From what a user calls STORE to a back end. Nothing here creates anything."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from memclean.core.documents import dig, read_document
from memclean.core.errors import MemcleanError
from memclean.core.files import read_keys, user_path
from memclean.core.secrets import without_secrets
from memclean.stores.base import Store
from memclean.stores.json_files import JsonFileStore
from memclean.stores.qdrant_local import QdrantFolder
from memclean.stores.qdrant_server import QdrantServer
from memclean.stores.typescript_sqlite import TypeScriptSqlite

Config = Mapping[str, Any]
HERMES_CONFIG = "mem0.json"
OPENCLAW_CONFIG = "openclaw.json"
_OPENCLAW_PLUGIN = "plugins.entries.openclaw-mem0.config"
_POSTGRES_OPTIONS = ("dbname", "user", "password", "host", "port", "sslmode")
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
class Location:
    """A store, with what its Mem0 config says about it. `name` finds it again from anywhere."""

    name: str
    store: Store
    embedder: Embedder | None = None
    history: Path | None = None
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)


def locate(name: str, collection: str | None, environment: Mapping[str, str]) -> Location:
    if "://" in name:
        return Location(without_secrets(name), _server(name, collection, environment))
    path = user_path(name)
    if not path.exists():
        raise MemcleanError(f"the store {without_secrets(str(path))} does not exist")
    if path.is_dir():
        return _folder(path, collection, environment)
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        return Location(str(path), JsonFileStore(path))
    if suffix in (".db", ".sqlite", ".sqlite3"):
        return Location(str(path), TypeScriptSqlite(path))
    if suffix not in (".json", ".yaml", ".yml", ".toml"):
        raise MemcleanError(f"{path} is not a store: expected .jsonl, .json, .db or a Mem0 config")
    try:
        if (config := _mem0_config(read_document(path), path)) is not None:
            return _configured(config, path, collection, environment)
    except (AttributeError, TypeError, ValueError) as error:
        raise MemcleanError(f"{path} has a setting of the wrong type or form") from error
    if suffix != ".json":
        raise MemcleanError(f'{path} is not a Mem0 config: it has no "vector_store"')
    return Location(str(path), JsonFileStore(path))


def _server(url: str, collection: str | None, environment: Mapping[str, str]) -> Store:
    scheme = url.partition("://")[0].lower()
    try:
        if scheme in ("http", "https"):
            return QdrantServer(url, environment.get("QDRANT_API_KEY"), collection)
    except ValueError:
        raise MemcleanError(f"{without_secrets(url)} is not a valid URL") from None
    if scheme in ("postgres", "postgresql"):
        return _pgvector({"connection_string": url}, Path(), collection, environment)
    raise MemcleanError(f"{scheme}:// is not supported; use http(s):// or postgresql://")


def _folder(path: Path, collection: str | None, environment: Mapping[str, str]) -> Location:
    for config in (path / HERMES_CONFIG, path / OPENCLAW_CONFIG):
        if config.is_file():
            return replace(locate(str(config), collection, environment), name=str(path))
    if (path / "chroma.sqlite3").is_file():
        return Location(str(path), _chroma({"path": str(path)}, path, collection, environment))
    return Location(str(path), QdrantFolder(path, collection))


def _mem0_config(document: Any, path: Path) -> Config | None:
    """Return the Mem0 config within a plain, Hermes or OpenClaw file; None if there is none."""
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


def _configured(
    config: Config, path: Path, collection: str | None, environment: Mapping[str, str]
) -> Location:
    if path.name in (HERMES_CONFIG, OPENCLAW_CONFIG) and (path.parent / ".env").is_file():
        environment = {**read_keys(path.parent / ".env"), **environment}
    provider, options = _section(config, "vector_store", "qdrant", path)
    if provider not in _PROVIDERS:
        raise MemcleanError(
            f"the Mem0 provider {provider!r} is not supported; these are: qdrant, pgvector, chroma "
            "and memory (the TypeScript SDK's SQLite file)"
        )
    collection = collection or options.get("collection_name") or "mem0"
    history = config.get("history_db_path")
    return Location(
        name=str(path),
        store=_PROVIDERS[provider](options, path.parent, collection, environment),
        embedder=_embedder(config, path, environment) if config.get("embedder") else None,
        history=user_path(history, path.parent) if history else None,
        environment=environment,
    )


def _embedder(config: Config, path: Path, environment: Mapping[str, str]) -> Embedder:
    provider, options = _section(config, "embedder", "openai", path)
    if base_url := options.pop("api_base", None) or options.pop("url", None):
        options.setdefault(f"{provider}_base_url", base_url)
    if reference := str(options.get("api_key", "")).partition("${")[2].removesuffix("}"):
        options["api_key"] = environment.get(reference)
    return Embedder(provider, options)


def _existing(options: Config, base: Path) -> Path:
    if not options.get("path"):
        raise MemcleanError('the Mem0 config gives its vector store no "path" or server address')
    # Relative paths start at the config file, since cron's working directory is arbitrary.
    path = user_path(options["path"], base)
    if not path.exists():
        raise MemcleanError(
            f"the store {path} does not exist; if it was lost, let Mem0 create the collection first"
        )
    return path


def _qdrant(options: Config, base: Path, collection: str | None, env: Mapping[str, str]) -> Store:
    url, key = options.get("url"), options.get("api_key") or env.get("QDRANT_API_KEY")
    if not url and options.get("host") and options.get("port"):
        secure = options.get("https", bool(options.get("api_key")))
        url = f"http{'s' if secure else ''}://{options['host']}:{options['port']}"
    if url:
        return QdrantServer(url, key, collection)
    return QdrantFolder(_existing(options, base), collection)


def _pgvector(options: Config, base: Path, collection: str | None, env: Mapping[str, str]) -> Store:
    try:
        from memclean.stores.pgvector import PgVector
    except ImportError as error:
        raise _needs_extra("pgvector") from error
    conninfo = options.get("connection_string") or ""
    given = {} if conninfo else {"dbname": "postgres"} | dict(options)
    if "PGPASSWORD" in env and "PGPASSWORD" not in os.environ:
        given.setdefault("password", env["PGPASSWORD"])
    return PgVector(conninfo, {k: given[k] for k in _POSTGRES_OPTIONS if k in given}, collection)


def _chroma(options: Config, base: Path, collection: str | None, env: Mapping[str, str]) -> Store:
    try:
        from memclean.stores.chroma import Chroma
    except ImportError as error:
        raise _needs_extra("chroma") from error
    if options.get("host") and options.get("port"):
        return Chroma((options["host"], int(options["port"])), collection)
    return Chroma(_existing(options, base), collection)


def _memory(options: Config, base: Path, collection: str | None, env: Mapping[str, str]) -> Store:
    return TypeScriptSqlite(_existing({"path": "~/.mem0/vector_store.db", **options}, base))


def _needs_extra(extra: str) -> MemcleanError:
    return MemcleanError(f"this store needs a driver: reinstall memclean with the [{extra}] extra")


_PROVIDERS: dict[str, Callable[[Config, Path, str | None, Mapping[str, str]], Store]] = {
    "qdrant": _qdrant,
    "pgvector": _pgvector,
    "chroma": _chroma,
    "memory": _memory,
}
