"""The version that every stored format carries, and the dataclasses stored as JSON."""

import json
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from memclean.core.errors import MemcleanError
from memclean.core.files import read_text

FORMAT = 2  # the first has no annotations or junk, and reads as it is

T = TypeVar("T")


def check_format(version: object, path: Path) -> None:
    if isinstance(version, int) and version > FORMAT:
        raise MemcleanError(f"{path} has format {version}; upgrade memclean to read it")
    if version not in range(1, FORMAT + 1):
        raise MemcleanError(f"{path} is damaged, or not a file of memclean's")


def read_versioned(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise MemcleanError(f"{path} is damaged, or not a file of memclean's: {error}") from error
    check_format(document.get("format") if isinstance(document, dict) else None, path)
    return dict(document)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def load(kind: type[T], data: Any, source: object) -> T:
    """Build a dataclass from JSON data."""
    try:
        return cast(T, _adapter(cast(Any, kind)).validate_python(data))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise MemcleanError(f"{source} is damaged: {where}: {first['msg']}") from None
