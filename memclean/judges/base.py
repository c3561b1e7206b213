"""The interface that every judge meets."""

from collections.abc import Iterator, Sequence
from typing import Protocol, runtime_checkable

from memclean.core.verdicts import Answer, Request


class Judge(Protocol):
    """Says how notes relate. It never decides what is removed.

    Constructing a judge is cheap: models and SDKs load on the first request.
    """

    @property
    def name(self) -> str:
        """The judge as reports name it."""

    @property
    def fingerprint(self) -> str:
        """Changes with the model, the prompt and the thresholds; verdicts are cached under it."""

    @property
    def reads_groups(self) -> bool:
        """True if a request is one small cluster read whole, false if it is a batch of pairs."""

    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        """Yield an answer to each request, in any order.

        Raises:
            MemcleanError: The judge is unavailable, so no other request would do better.
        """


@runtime_checkable
class BatchJudge(Protocol):
    """A judge that can also take requests now and answer them by a later run."""

    def submit(self, requests: Sequence[Request]) -> str:
        """Send the requests and return the batch's id."""

    def collect(self, batch: str, requests: Sequence[Request]) -> list[Answer] | None:
        """Return the answers, or None while the batch is still running."""
