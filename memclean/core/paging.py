"""Work done a page at a time, and word of how far it is."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # a label, how much is done, and of how much


def no_progress(label: str, done: int, total: int) -> None:
    """The `Progress` of a run that nobody watches."""


def pages(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while page := list(islice(remaining, size)):
        yield page
