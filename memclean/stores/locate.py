"""From what a user calls STORE to a back end. Nothing here creates anything."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from memclean.core.errors import MemcleanError
from memclean.core.files import user_path
from memclean.core.secrets import without_secrets
from memclean.stores import qdrant_local
from memclean.stores.backend import Address, Backend
from memclean.stores.base import Store
from memclean.stores.configs import (
    CONFIG_SUFFIXES,
    GIVEN,
    Config,
    Embedder,
    Mem0Config,
    config_in,
    given_config,
    read_config,
)
from memclean.stores.registry import BACKENDS

__all__ = ["Embedder", "Location", "locate", "locate_given"]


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
        store = _for_url(name).open(Address({"url": name}, collection, environment))
        return Location(without_secrets(name), store)
    path = user_path(name)
    if not path.exists():
        raise MemcleanError(f"the store {without_secrets(str(path))} does not exist")
    if path.is_dir() and (config := config_in(path)):
        return replace(locate(str(config), collection, environment), name=str(path))
    read = partial(read_config, path, environment)
    may_be_config = path.suffix.lower() in CONFIG_SUFFIXES and not path.is_dir()
    if may_be_config and (location := _configured(path, collection, read)):
        return location
    backend = _for_folder(path) if path.is_dir() else _for_file(path)
    return Location(str(path), backend.open(Address({"path": path}, collection, environment)))


def locate_given(
    document: Config, collection: str | None, environment: Mapping[str, str]
) -> Location:
    found = _configured(GIVEN, collection, lambda: given_config(document, environment))
    assert found
    return replace(found, name=found.store.identity.rpartition("#")[0] or found.store.identity)


def _for_url(url: str) -> Backend:
    scheme = url.partition("://")[0].lower()
    for backend in BACKENDS:
        if scheme in backend.schemes:
            return backend
    known = ", ".join(f"{each}://" for backend in BACKENDS for each in backend.schemes)
    raise MemcleanError(f"{scheme}:// is not supported; these are: {known}")


def _for_folder(folder: Path) -> Backend:
    claims = (b for b in BACKENDS if b.folder_holds and (folder / b.folder_holds).is_file())
    # Qdrant is Mem0's default, so it is the one to say what a folder lacks.
    return next(claims, qdrant_local.BACKEND)


def _for_file(path: Path) -> Backend:
    for backend in BACKENDS:
        if path.suffix.lower() in backend.suffixes:
            return backend
    if path.suffix.lower() in CONFIG_SUFFIXES:
        raise MemcleanError(f'{path} is not a Mem0 config: it has no "vector_store"')
    known = ", ".join(suffix for backend in BACKENDS for suffix in backend.suffixes)
    raise MemcleanError(f"{path} is not a store: expected {known} or a Mem0 config")


def _for_provider(provider: str, address: Address) -> Backend:
    for backend in BACKENDS:
        if backend.provider == provider and backend.takes(address.options):
            return backend
    known = ", ".join(dict.fromkeys(b.provider for b in BACKENDS if b.provider))
    raise MemcleanError(f"the Mem0 provider {provider!r} is not supported; these are: {known}")


def _configured(
    path: Path, collection: str | None, read: Callable[[], Mem0Config | None]
) -> Location | None:
    try:
        if (config := read()) is None:
            return None
        address = Address(
            config.options, collection or config.collection, config.environment, path.parent
        )
        store = _for_provider(config.provider, address).open(address)
    except (AttributeError, TypeError, ValueError) as error:
        raise MemcleanError(f"{path} has a setting of the wrong type or form") from error
    return Location(str(path), store, config.embedder, config.history, config.environment)
