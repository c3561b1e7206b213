"""What a Mem0, Hermes or OpenClaw config says about its store."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memclean.core.documents import dig, expanded, keys_beside, read_document
from memclean.core.errors import MemcleanError
from memclean.core.files import read_text, user_path
from memclean.core.secrets import without_secrets

Config = Mapping[str, Any]
CONFIG_SUFFIXES = (".json", ".yaml", ".yml", ".toml")
HERMES_CONFIG = "mem0.json"
OPENCLAW_CONFIG = "openclaw.json"
GIVEN = Path("the Mem0 config")  # stands for a dict's file, in messages and for relative paths
_OPENCLAW_PLUGIN = "plugins.entries.openclaw-mem0.config"
# The TypeScript SDK's names for the options that are read here.
_PYTHON_NAMES = {
    "vectorStore": "vector_store", "historyDbPath": "history_db_path", "dbPath": "path",
    "collectionName": "collection_name", "apiKey": "api_key", "embeddingDims": "embedding_dims",
    "connectionString": "connection_string", "baseURL": "api_base",
}  # fmt: skip
_TYPESCRIPT_DEFAULTS = {
    "vector_store": ("memory", {"collection_name": "memories", "dbname": "vector_store"}),
    "embedder": ("openai", {"model": "text-embedding-3-small"}),
}
_TYPESCRIPT_TUNING = ("maxTokens", "topP", "timeout")
_OWN_STORE = ("oss", "open-source")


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
    llm: Any = field(default=None, repr=False)  # as written: only the mem0 judge reads it


def config_in(folder: Path) -> Path | None:
    """Return the config of a Hermes or OpenClaw home."""
    files = (folder / name for name in (HERMES_CONFIG, OPENCLAW_CONFIG))
    return next((file for file in files if file.is_file()), None)


def read_config(path: Path, environment: Mapping[str, str]) -> Mem0Config | None:
    """Return the Mem0 config within a plain, Hermes or OpenClaw file; None if there is none."""
    document = _json5(path) if path.name == OPENCLAW_CONFIG else read_document(path)
    return _config_of(document, path, environment)


def _config_of(document: Any, path: Path, environment: Mapping[str, str]) -> Mem0Config | None:
    if not isinstance(document, dict):
        return None
    if path.name in (HERMES_CONFIG, OPENCLAW_CONFIG):
        environment = {**keys_beside(path), **environment}
    if plugin := dig(document, _OPENCLAW_PLUGIN):
        config = _openclaw(plugin, path, environment)
    elif "vector_store" in document:
        config = _python_names(document)
    elif "vectorStore" in document:
        config = _typescript(document, path)
    elif path.name == HERMES_CONFIG or "oss" in document:
        config = _hermes(document, path, environment)
    elif path.name == OPENCLAW_CONFIG:
        raise MemcleanError(f"{path} has no {_OPENCLAW_PLUGIN}")
    else:
        return None
    provider, options = _section(config, "vector_store", "qdrant", path)
    history = config.get("history_db_path")
    return Mem0Config(
        provider=provider,
        options=options,
        collection=options.get("collection_name") or "mem0",
        embedder=_embedder(config, path, environment) if config.get("embedder") else None,
        history=user_path(history, path.parent) if history else None,
        environment=environment,
        llm=config.get("llm"),
    )


def given_config(document: Config, environment: Mapping[str, str]) -> Mem0Config:
    """Read the dict that a program gives to `Memory.from_config`."""
    config = _config_of(dict(document), GIVEN, environment)
    if config is None:
        raise MemcleanError(f'{GIVEN} has no "vector_store"')
    if live := [name for name in ("client", "connection_pool") if config.options.get(name)]:
        raise MemcleanError(f"{GIVEN} must give the store's address, and not a {live[0]!r}")
    return config


def language_model(config: Mem0Config, path: Path) -> tuple[str, dict[str, Any]]:
    """Return the provider and options of the config's model, as Mem0's factory takes them."""
    provider, written = _section({"llm": config.llm}, "llm", "openai", path)
    provider = provider.lower()
    options = {
        name: expanded(value, config.environment) if isinstance(value, str) else value
        for name, value in written.items()
        if value != "" and name not in _TYPESCRIPT_TUNING
    }
    if urls := [options.pop(name) for name in ("api_base", "url", "host") if name in options]:
        options.setdefault(f"{provider}_base_url", urls[0])
    return provider, options


def _json5(path: Path) -> Any:
    import json5

    try:
        return json5.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise MemcleanError(f"{path} is not valid JSON5: {error}") from error


def _hermes(document: Config, path: Path, environment: Mapping[str, str]) -> Config:
    mode, server = (
        document.get(key) or environment.get(f"MEM0_{key.upper()}") for key in ("mode", "host")
    )
    if mode not in _OWN_STORE and server:
        raise MemcleanError(
            f"{path} uses the self-hosted Mem0 server at {without_secrets(server)}, whose API "
            "cannot put a note back; give its database as STORE: postgresql://HOST/DB "
            "--collection memories"
        )
    if mode not in _OWN_STORE:
        raise _hosted(path)
    config = _python_names(document.get("oss") or {})
    provider, options = _section(config, "vector_store", "qdrant", path)
    options = {"path": str(path.parent / "mem0_qdrant"), **options}
    # Hermes leaves the history at Mem0's default.
    default = user_path(environment.get("MEM0_DIR") or "~/.mem0") / "history.db"
    history = config.get("history_db_path") or (default if default.is_file() else None)
    store = {"provider": provider, "config": options}
    return {**config, "vector_store": store, "history_db_path": history}


def _openclaw(plugin: Config, path: Path, environment: Mapping[str, str]) -> Config:
    if plugin.get("mode") not in _OWN_STORE:
        raise _hosted(path)
    config = _typescript(plugin.get("oss") or {}, path)
    for key in ("vector_store", "embedder"):
        options = config[key]["config"]
        for name, value in options.items():
            options[name] = expanded(value, environment) if isinstance(value, str) else value
    embedder = config["embedder"]["config"]
    if "host" in embedder:
        embedder.setdefault("url", embedder.pop("host"))
    return config


def _typescript(document: Config, path: Path) -> Config:
    """Fill in that SDK's defaults. Its history has another form, which memclean leaves alone."""
    config = _python_names(document)
    sections: dict[str, Any] = {}
    for key, (default, defaults) in _TYPESCRIPT_DEFAULTS.items():
        provider, options = _section(config, key, default, path)
        given = {name: value for name, value in options.items() if value != ""}
        sections[key] = {"provider": provider.lower(), "config": defaults | given}
    return sections | {"llm": config.get("llm")}


def _hosted(path: Path) -> MemcleanError:
    return MemcleanError(f"{path} uses hosted Mem0; only self-hosted stores can be cleaned")


def _python_names(options: Config) -> dict[str, Any]:
    return {_PYTHON_NAMES.get(key, key): value for key, value in options.items()}


def _section(config: Config, key: str, provider: str, path: Path) -> tuple[str, dict[str, Any]]:
    section = config.get(key) or {}
    if not isinstance(section, dict) or not isinstance(section.get("config") or {}, dict):
        raise MemcleanError(f'{path}: "{key}" must hold a "provider" and a "config" table')
    return str(section.get("provider", provider)), _python_names(section.get("config") or {})


def _embedder(config: Config, path: Path, environment: Mapping[str, str]) -> Embedder:
    provider, options = _section(config, "embedder", "openai", path)
    url = options.pop("url", None)
    if base_url := options.pop("api_base", None) or url:
        options.setdefault(f"{provider}_base_url", base_url)
    if reference := str(options.get("api_key", "")).partition("${")[2].removesuffix("}"):
        options["api_key"] = environment.get(reference)
    return Embedder(provider, options)
