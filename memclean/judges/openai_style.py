"""Any OpenAI-style chat endpoint: Ollama, llama.cpp, vLLM, DeepSeek."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from memclean.core.errors import UsageError
from memclean.judges.base import JudgeOptions
from memclean.judges.remote import Questions, RemoteJudge, Written, endpoint_of, usual_context
from memclean.judges.replies import reply_schema

if TYPE_CHECKING:
    from openai import OpenAI

_REASONING_MODEL = re.compile(r"(?:.*/)?(?:o\d|gpt-[5-9])")


def reasons(model: str) -> bool:
    """Tell OpenAI's reasoning models, which refuse a temperature and `max_tokens`."""
    return bool(_REASONING_MODEL.match(model.lower()))


class OpenAIJudge(RemoteJudge):
    def __init__(self, options: JudgeOptions) -> None:
        endpoint = endpoint_of(options, "OPENAI", options.model or "")
        needs_key = bool(options.api_key_env or not endpoint.url)
        context = usual_context(endpoint.url)
        super().__init__("openai", endpoint, options, context, needs_key=needs_key)
        if not options.model:
            raise UsageError(
                "the openai judge needs `model`, and `base_url` unless it is OpenAI's own"
            )
        self._json_schema = options.json_schema

    @cached_property
    def _client(self) -> OpenAI:
        from openai import OpenAI

        key = self.endpoint.key or "none"  # local servers want no key, but the SDK does
        return OpenAI(api_key=key, base_url=self.endpoint.url, timeout=self.timeout)

    def connect(self) -> None:
        _ = self._client.chat.completions

    def _parameters(self, limit: int, form: Questions | None) -> dict[str, Any]:
        url, reasoning = self.endpoint.url, reasons(self.endpoint.model)
        # OpenAI itself has renamed the limit; the servers that imitate it have not.
        renamed = reasoning or not url or urlsplit(url).hostname == "api.openai.com"
        parameters: dict[str, Any] = {"max_completion_tokens" if renamed else "max_tokens": limit}
        if not reasoning:
            parameters["temperature"] = 0
        if form is not None and self._json_schema:
            schema = {"name": "findings", "strict": True, "schema": reply_schema(form)}
            parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif form is not None:
            parameters["response_format"] = {"type": "json_object"}
        return parameters

    def complete(self, instructions: str, text: str, limit: int, form: Questions | None) -> Written:
        reply = self._client.chat.completions.create(
            model=self.endpoint.model,
            messages=[
                {"role": "system", "content": instructions},
                {"role": "user", "content": text},
            ],
            **self._parameters(limit, form),
        )
        read, spent = (
            getattr(reply.usage, count, None) or 0
            for count in ("prompt_tokens", "completion_tokens")
        )
        choice = reply.choices[0]
        ending = "refusal" if choice.message.refusal else choice.finish_reason
        if ending != "stop":
            return Written(failure=f"the reply stopped with {ending}", tokens_written=read + spent)
        return Written(choice.message.content or "", tokens_read=read, tokens_written=spent)
