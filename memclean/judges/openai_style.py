"""Any OpenAI-style chat endpoint: Ollama, llama.cpp, vLLM, DeepSeek."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from memclean.core.errors import UsageError
from memclean.core.verdicts import Answer, Request
from memclean.judges import dialogue
from memclean.judges.base import JudgeOptions
from memclean.judges.remote import RemoteJudge, Written, endpoint_of

if TYPE_CHECKING:
    from openai import OpenAI

_MAX_OUTPUT_TOKENS = 8000  # the most that some endpoints accept


class OpenAIJudge(RemoteJudge):
    def __init__(self, options: JudgeOptions) -> None:
        endpoint = endpoint_of(options, "OPENAI", options.model or "")
        super().__init__(
            "openai", endpoint, needs_key=bool(options.api_key_env or not endpoint.url)
        )
        if not options.model:
            raise UsageError(
                "the openai judge needs --model, and --base-url unless it is OpenAI's own"
            )
        self._json_schema = options.json_schema

    @property
    def fingerprint(self) -> str:
        # A local server may give any model any name.
        return dialogue.fingerprint(self.name, self.endpoint.url or "")

    @cached_property
    def _client(self) -> OpenAI:
        from openai import OpenAI

        endpoint = self.endpoint
        key = endpoint.key or "none"  # local servers want no key, but the SDK does
        return OpenAI(api_key=key, base_url=endpoint.url, timeout=endpoint.timeout)

    def _limit(self, tokens: int) -> Any:
        # OpenAI itself has renamed the limit; the servers that imitate it have not.
        return {"max_tokens" if self.endpoint.url else "max_completion_tokens": tokens}

    def ask(self, request: Request) -> Answer:
        from openai import APIError

        reply_schema = dialogue.reply_form(request.questions).model_json_schema()
        schema = {"name": "findings", "strict": True, "schema": reply_schema}
        form: Any = {"type": "json_schema", "json_schema": schema}
        try:
            reply = self._client.chat.completions.create(
                model=self.endpoint.model,
                messages=[
                    {"role": "system", "content": dialogue.instructions(request.questions)},
                    {"role": "user", "content": dialogue.message(request)},
                ],
                response_format=form if self._json_schema else {"type": "json_object"},
                **self._limit(_MAX_OUTPUT_TOKENS),
            )
        except (APIError, ValueError) as error:
            return self.failed(request, error)
        if not getattr(reply, "choices", None):
            return Answer(request, failure="the reply is not a chat completion")
        tokens = reply.usage.total_tokens if reply.usage else dialogue.estimate_tokens(request)
        choice = reply.choices[0]
        ending = "refusal" if choice.message.refusal else choice.finish_reason
        if ending != "stop":
            return Answer(request, failure=f"the reply stopped with {ending}", tokens=tokens)
        return dialogue.read_reply(request, choice.message.content or "", tokens)

    def write(self, instructions: str, text: str, max_tokens: int) -> Written:
        from openai import APIError

        try:
            reply = self._client.chat.completions.create(
                model=self.endpoint.model,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": text},
                ],
                **self._limit(min(max_tokens, _MAX_OUTPUT_TOKENS)),
            )
        except (APIError, ValueError) as error:
            return Written(failure=self.explain(error))
        if not getattr(reply, "choices", None):
            return Written(failure="the reply is not a chat completion")
        choice = reply.choices[0]
        ending = "refusal" if choice.message.refusal else choice.finish_reason
        if ending != "stop":
            return Written(failure=f"the reply stopped with {ending}")
        read = reply.usage.prompt_tokens if reply.usage else 0
        return Written(choice.message.content or "", tokens_read=read)
