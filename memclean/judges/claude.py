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
from memclean.judges.remote import (
    HOSTED_CONTEXT,
    NO_CREDIT,
    Questions,
    RemoteJudge,
    Written,
    endpoint_of,
)
from memclean.judges.replies import reply_schema

if TYPE_CHECKING:
    from anthropic import Anthropic
    from anthropic.types import Message

DEFAULT_MODEL = "claude-sonnet-5-6"


class ClaudeJudge(RemoteJudge):
    longest_reply = 16_000  # thinking counts towards it

    def __init__(self, options: JudgeOptions) -> None:
        endpoint = endpoint_of(options, "ANTHROPIC", options.model or DEFAULT_MODEL)
        super().__init__("claude", endpoint, options, HOSTED_CONTEXT, needs_key=True)
        self.batch_service = self

    @property
    def fingerprint(self) -> str:
        return dialogue.fingerprint(self.name)

    @cached_property
    def _client(self) -> Anthropic:
        from anthropic import Anthropic

        return Anthropic(
            api_key=self.endpoint.key, base_url=self.endpoint.url, timeout=self.timeout
        )

    def connect(self) -> None:
        _ = self._client.messages

    def _parameters(self, instructions: str, text: str, limit: int, form: Questions | None) -> Any:
        from anthropic import transform_schema

        parameters = {
            "model": self.endpoint.model,
            "max_tokens": limit,
            "system": instructions,
            "messages": [{"role": "user", "content": text}],
        }
        if form is None:
            return parameters
        cached = {"type": "ephemeral"}
        schema = transform_schema(reply_schema(form))
        return parameters | {
            "system": [{"type": "text", "text": instructions, "cache_control": cached}],
            "output_config": {"format": {"type": "json_schema", "schema": schema}},
        }

    def complete(self, instructions: str, text: str, limit: int, form: Questions | None) -> Written:
        parameters = self._parameters(instructions, text, limit, form)
        return _written(self._client.messages.create(**parameters))

    @contextmanager
    def _batch_errors(self) -> Iterator[None]:
        from anthropic import APIError

        try:
            yield
        except APIError as error:
            raise MemcleanError(f"{self.name}, Message Batches: {self.explain(error)}") from error

    def submit(self, requests: Sequence[Request]) -> str:
        asked = (
            (
                self.instructions(each),
                dialogue.message(each),
                self.reply_limit(each),
                each.questions,
            )
            for each in requests
        )
        entries: Any = [
            {"custom_id": f"group-{index}", "params": self._parameters(*each)}
            for index, each in enumerate(asked)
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
                answers.append(self.read(request, _written(result.message)))
            else:
                ending = result.type if result else "is gone"
                failure = f"the batch request {ending}"
                answers.append(Answer(request, failure=failure, busy=not _is_invalid(result)))
        return answers


def _written(reply: Message) -> Written:
    read = spent = 0
    if usage := reply.usage:
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        read, spent = usage.input_tokens + cached, usage.output_tokens
    texts = [block.text for block in reply.content if block.type == "text"]
    if reply.stop_reason != "end_turn" or not texts:
        failure = f"the reply stopped with {reply.stop_reason}"
        return Written(failure=failure, tokens_written=read + spent)
    return Written("".join(texts), tokens_read=read, tokens_written=spent)


def _is_invalid(result: Any) -> bool:
    """Tell a batch request that was turned down for what it held."""
    error = result and result.type == "errored" and result.error.error
    return bool(
        error and error.type == "invalid_request_error" and not NO_CREDIT.search(str(error))
    )
