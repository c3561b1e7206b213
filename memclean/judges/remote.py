"""What the judges behind an HTTP API share."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field

from memclean.core.errors import MemcleanError
from memclean.core.verdicts import Answer, Request
from memclean.judges import dialogue
from memclean.judges.base import Judge, JudgeOptions
from memclean.judges.packing import groups

_REPLY_ALLOWANCE = 600
_HOPELESS = {
    401: "the key was rejected",
    402: "the account has no credit",
    403: "the key may not use this model",
    404: "no such model or address",
}


@dataclass(frozen=True)
class Endpoint:
    model: str
    url: str | None
    key: str = field(repr=False)
    key_name: str
    timeout: float
    concurrency: int


def endpoint_of(options: JudgeOptions, vendor: str, model: str) -> Endpoint:
    """Complete the options from the vendor's own variables."""
    key_name = options.api_key_env or f"{vendor}_API_KEY"
    key = options.environment.get(key_name, "").strip()
    url = options.base_url or options.environment.get(f"{vendor}_BASE_URL")
    return Endpoint(model, url, key, key_name, options.timeout, options.concurrency)


@dataclass(frozen=True)
class Written:
    """A model's free text, or why there is none."""

    text: str = ""
    failure: str = ""
    tokens_read: int = 0  # as the server counted the request; 0 if it did not say


class LanguageModelJudge(Judge):
    """Reads one small cluster to a request, through the prompt in `dialogue`."""

    writes = trusted = True

    def pack(self, work: Sequence[Request], failures: int, *, whole: bool) -> list[Request]:
        return groups(work, failures, whole=whole)

    def cost(self, request: Request) -> int:
        return dialogue.estimate_tokens(request) + _REPLY_ALLOWANCE

    def write(self, instructions: str, text: str, max_tokens: int) -> Written:
        """Have the model follow the instructions on a text, in one call. No failure is raised."""
        return Written(failure=f"{self.name} writes no free text")


class RemoteJudge(LanguageModelJudge):
    def __init__(self, kind: str, endpoint: Endpoint, *, needs_key: bool) -> None:
        if needs_key and not endpoint.key:
            raise MemcleanError(f"the {kind} judge needs a key: set {endpoint.key_name}")
        self.endpoint = endpoint
        self.name = f"{kind}:{endpoint.model}"
        self.key_name = endpoint.key_name if endpoint.key else None

    @property
    def fingerprint(self) -> str:
        return dialogue.fingerprint(self.name)

    @abstractmethod
    def ask(self, request: Request) -> Answer:
        """Make one call."""

    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        pool = ThreadPoolExecutor(self.endpoint.concurrency)
        try:
            for done in as_completed([pool.submit(self.ask, request) for request in requests]):
                yield done.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def failed(self, request: Request, error: Exception) -> Answer:
        """Fail this request, once the SDK's retries are spent; or the run, if none can succeed."""
        if getattr(error, "status_code", None) in _HOPELESS:
            raise MemcleanError(f"{self.name}: {self.explain(error)}") from None
        return Answer(request, failure=self.explain(error))

    def explain(self, error: Exception) -> str:
        status = getattr(error, "status_code", None)
        if status in _HOPELESS:
            check = "model and base_url" if status == 404 else self.endpoint.key_name
            return f"{_HOPELESS[status]} (HTTP {status}); check {check}"
        text = " ".join(str(error).split())
        return text.replace(self.endpoint.key, "[key]") if self.endpoint.key else text
