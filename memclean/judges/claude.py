"""Claude, through Anthropic's SDK: one request at a time, or a Message Batch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from memclean.core.errors import MemcleanError
from memclean.core.verdicts import Answer, Request
from memclean.judges import dialogue
from memclean.judges.base import JudgeOptions
from memclean.judges.remote import RemoteJudge, Written, endpoint_of

if TYPE_CHECKING:
    from anthropic import Anthropic
    from anthropic.types import Message

DEFAULT_MODEL = "claude-sonnet-5-6"


class ClaudeJudge(RemoteJudge):
    def __init__(self, options: JudgeOptions) -> None:
        endpoint = endpoint_of(options, "ANTHROPIC", options.model or DEFAULT_MODEL)
        super().__init__("claude", endpoint, needs_key=True)
        self.batch_service = self

    @cached_property
    def _client(self) -> Anthropic:
        from anthropic import Anthropic

        endpoint = self.endpoint
        return Anthropic(api_key=endpoint.key, base_url=endpoint.url, timeout=endpoint.timeout)

    def _parameters(self, request: Request) -> Any:
        from anthropic import transform_schema

        cached = {"type": "ephemeral"}
        schema = transform_schema(dialogue.reply_form(request.questions))
        instructions = dialogue.instructions(request.questions)
        return {
            "model": self.endpoint.model,
            "max_tokens": dialogue.MAX_OUTPUT_TOKENS,
            "system": [{"type": "text", "text": instructions, "cache_control": cached}],
            "messages": [{"role": "user", "content": dialogue.message(request)}],
            "output_config": {"format": {"type": "json_schema", "schema": schema}},
        }

    def ask(self, request: Request) -> Answer:
        from anthropic import APIError

        try:
            reply = self._client.messages.create(**self._parameters(request))
        except (APIError, ValueError) as error:
            return self.failed(request, error)
        return _read(request, reply)

    def write(self, instructions: str, text: str, max_tokens: int) -> Written:
        from anthropic import APIError

        try:
            reply = self._client.messages.create(
                model=self.endpoint.model,
                max_tokens=max_tokens,
                system=instructions,
                messages=[{"role": "user", "content": text}],
            )
        except (APIError, ValueError) as error:
            return Written(failure=self.explain(error))
        if not getattr(reply, "usage", None):
            return Written(failure="the reply is not a message")
        if reply.stop_reason != "end_turn":
            return Written(failure=f"the reply stopped with {reply.stop_reason}")
        texts = [block.text for block in reply.content if block.type == "text"]
        read = reply.usage.input_tokens + (reply.usage.cache_read_input_tokens or 0)
        return Written("".join(texts), tokens_read=read)

    @contextmanager
    def _batch_errors(self) -> Iterator[None]:
        from anthropic import APIError

        try:
            yield
        except APIError as error:
            raise MemcleanError(f"{self.name}, Message Batches: {self.explain(error)}") from error

    def submit(self, requests: Sequence[Request]) -> str:
        entries: Any = [
            {"custom_id": f"group-{index}", "params": self._parameters(request)}
            for index, request in enumerate(requests)
        ]
        with self._batch_errors():
            return self._client.messages.batches.create(requests=entries).id

    def collect(self, batch: str, requests: Sequence[Request]) -> list[Answer] | None:
        from anthropic import NotFoundError

        batches = self._client.messages.batches
        with self._batch_errors():
            try:
                if batches.retrieve(batch).processing_status != "ended":
                    return None
                results = {entry.custom_id: entry.result for entry in batches.results(batch)}
            except NotFoundError:  # results are kept for 29 days
                results = {}
        answers = []
        for index, request in enumerate(requests):
            result = results.get(f"group-{index}")
            if result and result.type == "succeeded":
                answers.append(_read(request, result.message))
            else:
                ending = result.type if result else "is gone"
                answers.append(Answer(request, failure=f"the batch request {ending}"))
        return answers


def _read(request: Request, reply: Message) -> Answer:
    if not getattr(reply, "usage", None):
        return Answer(request, failure="the reply is not a message")
    usage = reply.usage
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    tokens = usage.input_tokens + cached + usage.output_tokens
    texts = [block.text for block in reply.content if block.type == "text"]
    if reply.stop_reason != "end_turn" or not texts:
        return Answer(request, failure=f"the reply stopped with {reply.stop_reason}", tokens=tokens)
    return dialogue.read_reply(request, texts[-1], tokens)
