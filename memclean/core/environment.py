"""The process's environment, as Mem0's classes expect to find it."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


def quiet_mem0() -> None:
    """Call this before importing mem0."""
    os.environ["MEM0_TELEMETRY"] = "False"
    logger = logging.getLogger("mem0")  # it warns of every optional part that is not installed
    if not logger.handlers:
        logger.addHandler(logging.NullHandler())


@contextmanager
def added_environment(extra: Mapping[str, str]) -> Iterator[None]:
    """Mem0's classes look for keys in the environment, which an env file does not reach."""
    added = {name: value for name, value in extra.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]
