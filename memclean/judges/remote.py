"""What the judges behind an HTTP API share."""

import re
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlsplit

from memclean.core.errors import MemcleanError
from memclean.core.verdicts import Answer, NoteQuestion, Request
from memclean.judges import dialogue
from memclean.judges.base import Judge, JudgeOptions
from memclean.judges.grouping import groups
from memclean.judges.replies import read_reply

T = TypeVar("T")
Questions = tuple[NoteQuestion, ...]

HOSTED_CONTEXT = 32_000
OLLAMA_CONTEXT = 4096  # its default on a small machine, which no request here can raise
_LOCAL_CONTEXT = 8192
_OLLAMA_PORT = 11434
_SHARE_FOR_THE_REPLY = 0.25
_HOPELESS = {
    401: "the key was rejected",
    402: "the account has no credit",
    403: "the key may not use this model",
    404: "no such model or address",
}
# Anthropic says so with a 400, and OpenAI with a 429.
NO_CREDIT = re.compile(r"credit balance is too low|insufficient_quota")
_BUSY = (429, 502, 503, 529)


@dataclass(frozen=True)
class Endpoint:
    model: str
    url: str | None
    key: str = field(repr=False)
    key_name: str


def endpoint_of(options: JudgeOptions, vendor: str, model: str) -> Endpoint:
    """Complete the options from the vendor's own variables."""
    key_name = options.api_key_env or f"{vendor}_API_KEY"
    key = options.environment.get(key_name, "").strip()
    url = options.base_url or options.environment.get(f"{vendor}_BASE_URL")
    return Endpoint(model, url, key, key_name)


def usual_context(url: str | None) -> int:
    """Take a plain-HTTP address for a local server, as it comes."""
    address = urlsplit(url or "https:")
    if address.netloc.endswith(f":{_OLLAMA_PORT}"):
        return OLLAMA_CONTEXT
    return _LOCAL_CONTEXT if address.scheme == "http" else HOSTED_CONTEXT


def room_for_notes(context: int, questions: Questions) -> int:
    """Return the tokens that a request's notes may take."""
    prompt = dialogue.most_tokens_in(dialogue.instructions(questions, trims=True))
    return int(context * (1 - _SHARE_FOR_THE_REPLY)) - prompt


@dataclass(frozen=True)
class Written:
    """A model's text, or why there is none."""

    text: str = ""
    failure: str = ""
    tokens_read: int = 0  # as the server counted the request; 0 if it did not say
    tokens_written: int = field(default=0, compare=False)  # of a failure, all that was charged


class LanguageModelJudge(Judge):
    """Reads a group of notes to a request, through the prompt in `dialogue`."""

    writes = trusted = reads_groups = True
    context = HOSTED_CONTEXT  # the tokens of a request and its reply
    at_once = 1  # requests
    trims = False

    def instructions(self, request: Request) -> str:
        return dialogue.instructions(request.questions, trims=self.trims)

    def pack(self, work: Sequence[Request], failures: int, *, whole: bool) -> list[Request]:
        room = room_for_notes(self.context, work[0].questions)
        return groups(work, failures, room, whole=whole)

    def cost(self, request: Request) -> int:
        return dialogue.estimate_tokens(request)

    def write(self, instructions: str, text: str, max_tokens: int) -> Written:
        """Have the model follow the instructions on a text, in one call. No failure is raised."""
        return Written(failure=f"{self.name} writes no free text")


class RemoteJudge(LanguageModelJudge):
    longest_reply = 8000  # the most that some endpoints accept

    def __init__(
        self,
        kind: str,
        endpoint: Endpoint,
        options: JudgeOptions,
        context: int,
        *,
        needs_key: bool,
    ) -> None:
        if needs_key and not endpoint.key:
            raise MemcleanError(f"the {kind} judge needs a key: set {endpoint.key_name}")
        self.endpoint = endpoint
        self.name = f"{kind}:{endpoint.model}"
        self.key_name = endpoint.key_name if endpoint.key else None
        self.context = options.context or context
        self.trims = options.outdated == "remove"
        self.timeout = options.timeout
        # Ollama serves one request at a time, and the others would spend their time in its queue.
        self.at_once = 1 if context == OLLAMA_CONTEXT else options.concurrency

    @property
    def fingerprint(self) -> str:
        # A local server may give any model any name.
        return dialogue.fingerprint(self.name, self.endpoint.url or "")

    @abstractmethod
    def connect(self) -> None:
        """Load the SDK, which takes seconds that are not the server's."""

    @abstractmethod
    def complete(self, instructions: str, text: str, limit: int, form: Questions | None) -> Written:
        """Make one call, for a reply to these questions or for free text. SDK errors pass."""

    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        self.connect()
        pool = ThreadPoolExecutor(self.at_once)
        try:
            for done in as_completed([pool.submit(self._ask, request) for request in requests]):
                yield done.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def reply_limit(self, request: Request) -> int:
        """Some servers set the whole limit aside, and refuse a request if the rest is too small."""
        sent = dialogue.most_tokens_in(self.instructions(request), dialogue.message(request))
        return min(self.longest_reply, self.context - sent)

    def _ask(self, request: Request) -> Answer:
        asked = self.instructions(request), dialogue.message(request)
        if (limit := self.reply_limit(request)) < self.context * _SHARE_FOR_THE_REPLY / 2:
            return Answer(request, failure=f"the notes do not fit a context of {self.context}")
        try:
            written = self.in_time(lambda: self.complete(*asked, limit, request.questions))
        except Exception as error:  # each SDK has its own errors, and trips on odd replies
            if _hopeless(error):
                raise MemcleanError(f"{self.name}: {self.explain(error)}") from None
            busy = getattr(error, "status_code", None) in _BUSY
            return Answer(request, failure=self.explain(error), busy=busy)
        return self.read(request, written)

    def read(self, request: Request, written: Written) -> Answer:
        asked = self.instructions(request), dialogue.message(request)
        tokens = written.tokens_read + written.tokens_written
        tokens = tokens or dialogue.tokens_in(*asked, written.text)
        if written.failure:
            return Answer(request, failure=written.failure, tokens=tokens)
        return read_reply(request, written.text, tokens)

    def write(self, instructions: str, text: str, max_tokens: int) -> Written:
        limit = min(max_tokens, self.longest_reply)
        try:
            self.connect()
            return self.in_time(lambda: self.complete(instructions, text, limit, None))
        except Exception as error:
            return Written(failure=self.explain(error))

    def in_time(self, call: Callable[[], T]) -> T:
        """Bound a whole call. The SDKs time each read, which a dripping reply never exceeds."""
        outcome = Future[T]()

        def run() -> None:
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return outcome.result(self.timeout)

    def explain(self, error: Exception) -> str:
        if status := _hopeless(error):
            check = "model and base_url" if status == 404 else self.endpoint.key_name
            said = getattr(error, "status_code", status)
            return f"{_HOPELESS[status]} (HTTP {said}); check {check}"
        if isinstance(error, TimeoutError):
            return f"the request timed out after {self.timeout:g} seconds"
        text = " ".join(str(error).split())
        if isinstance(error, AttributeError | LookupError | TypeError):
            return f"the reply is not what this API should send ({text})"
        return text.replace(self.endpoint.key, "[key]") if self.endpoint.key else text


def _hopeless(error: Exception) -> int | None:
    """Return the status that names the trouble, if no other request would do better."""
    status = getattr(error, "status_code", None)
    if status and NO_CREDIT.search(str(error)):
        return 402
    return status if status in _HOPELESS else None
