"""How a back end says which names and Mem0 configs are its own."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memclean.core.errors import MemcleanError
from memclean.core.files import user_path
from memclean.stores.base import Store


@dataclass(frozen=True)
class Address:
    """Where a store is, in the options of a Mem0 config. A STORE gives just `path` or `url`."""

    options: Mapping[str, Any] = field(repr=False)
    collection: str | None
    environment: Mapping[str, str] = field(repr=False)
    # Relative paths start at the config file, since cron's working directory is arbitrary.
    base: Path | None = None

    def path(self, default: str | None = None) -> Path:
        if not (given := self.options.get("path") or default):
            raise MemcleanError(
                'the Mem0 config gives its vector store no "path" or server address'
            )
        path = user_path(given, self.base)
        if not path.exists():
            raise MemcleanError(
                f"the store {path} does not exist; if it was lost, let Mem0 create the collection "
                "first"
            )
        return path


@dataclass(frozen=True)
class Backend:
    """`open` is called for a Mem0 provider, URL scheme, file suffix or folder that it claims."""

    open: Callable[[Address], Store]
    provider: str | None = None
    schemes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    folder_holds: str | None = None
    # Tells apart back ends that share a provider.
    takes: Callable[[Mapping[str, Any]], bool] = lambda options: True


@contextmanager
def driver_of(extra: str) -> Iterator[None]:
    """Wrap the first import of an optional driver."""
    try:
        yield
    except ImportError as error:
        raise MemcleanError(
            f"this store needs a driver: reinstall memclean with the [{extra}] extra"
        ) from error
