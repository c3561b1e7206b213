"""What every judge offers, and what it is built from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from memclean.core.verdicts import Answer, Request
from memclean.judges.packing import batches


@dataclass(frozen=True)
class JudgeOptions:
    """The settings that concern judges. Keys are looked up in `environment`."""

    model: str | None = None
    model_dir: Path | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    json_schema: bool = True
    concurrency: int = 4
    timeout: float = 300
    context: int | None = None
    outdated: str = "annotate"
    store: str | None = None
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    mem0: Mapping[str, Any] | None = field(default=None, repr=False)  # if the store is a dict


class BatchService(Protocol):
    """Takes requests now, and answers them by a later run."""

    def submit(self, requests: Sequence[Request]) -> str:
        """Send the requests and return the batch's id."""

    def collect(self, batch: str, requests: Sequence[Request]) -> list[Answer] | None:
        """Return the answers, or None while the batch is still running."""


class Judge(ABC):
    """Says how notes relate. It never decides what is removed.

    Constructing a judge is cheap: models and SDKs load on the first request. The defaults suit
    one that reads pair by pair, for free.
    """

    name: str  # as reports give it
    writes = False  # whether it can answer with text
    trusted = False  # whether its word on a conflict is enough to remove a spare carrier
    reads_groups = False  # whether it compares all the notes of a request with each other
    reach = 1  # how many times the usual neighbours it wants, if it can turn them away cheaply
    key_name: str | None = None  # the variable that its key came from
    batch_service: BatchService | None = None

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Changes with the model, the prompt and the thresholds; verdicts are cached under it."""

    @abstractmethod
    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        """Yield an answer to each request, in any order.

        Raises:
            MemcleanError: The judge is unavailable, so no other request would do better.
        """

    def pack(self, work: Sequence[Request], failures: int, *, whole: bool) -> list[Request]:
        """Cut the next round's requests from each scope's work, which has failed so many times.

        Unless `whole`, some may be left for a later round, when answers have thinned it out.
        """
        return batches(work)

    def cost(self, request: Request) -> int:
        """Estimate the tokens that a request and its reply will be charged."""
        return 0
