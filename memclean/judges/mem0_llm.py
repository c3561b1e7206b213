"""The language model that the store's Mem0 config names, through Mem0's own classes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from memclean.core.documents import keys_beside
from memclean.core.environment import added_environment, quiet_mem0
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.files import user_path
from memclean.core.secrets import without_secrets
from memclean.core.verdicts import Answer, Request
from memclean.judges.base import JudgeOptions
from memclean.judges.openai_style import reasons
from memclean.judges.remote import (
    OLLAMA_CONTEXT,
    Endpoint,
    Questions,
    RemoteJudge,
    Written,
    usual_context,
)
from memclean.stores.configs import (
    CONFIG_SUFFIXES,
    GIVEN,
    config_in,
    given_config,
    language_model,
    read_config,
)


class Mem0Judge(RemoteJudge):
    """Mem0 returns a reply's text alone, so tokens are estimated."""

    def __init__(self, options: JudgeOptions) -> None:
        given_whole = options.mem0 and given_config(options.mem0, options.environment)
        file = GIVEN if given_whole else _config_file(options.store)
        config = given_whole or (file and read_config(file, options.environment))
        if not (file and config):
            raise UsageError(
                "the mem0 judge needs a Mem0 config, or a Hermes or OpenClaw home, as the store"
            )
        provider, given = language_model(config, file)
        self._environment = config.environment
        with added_environment(self._environment):
            self._model = _built(provider, given, file)
        client = getattr(self._model, "client", None)
        # Ollama's client keeps its address one level down.
        url = getattr(client, "base_url", None) or getattr(
            getattr(client, "_client", None), "base_url", ""
        )
        name = f"{provider.upper()}_API_KEY"
        key = str(getattr(client, "api_key", None) or "")
        endpoint = Endpoint(f"{provider}/{self._model.config.model}", str(url) or None, key, name)
        context = OLLAMA_CONTEXT if provider == "ollama" else usual_context(endpoint.url)
        super().__init__("mem0", endpoint, options, context, needs_key=provider == "anthropic")
        if given.get("api_key") or name in keys_beside(file):
            self.key_name = None  # cron will find it where the agent does

    @property
    def destination(self) -> str:
        """Say where notes go."""
        url = self.endpoint.url
        return self.endpoint.model + (f" at {without_secrets(url).rstrip('/')}" if url else "")

    def connect(self) -> None:
        """The SDK loaded with the model's class."""

    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        with added_environment(self._environment):  # some providers read their key on each call
            yield from super().answer(requests)

    def complete(self, instructions: str, text: str, limit: int, form: Questions | None) -> Written:
        model = copy(self._model)
        model.config = copy(model.config)
        model.config.max_tokens = limit
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        as_json = None if form is None else {"type": "json_object"}
        reply = model.generate_response(messages=messages, response_format=as_json)
        if isinstance(reply, str) and reply:
            return Written(reply)
        return Written(failure="the reply has no text")


def _config_file(store: str | None) -> Path | None:
    if not store or "://" in store:
        return None
    path = user_path(store)
    if path.is_dir():
        return config_in(path)
    return path if path.suffix.lower() in CONFIG_SUFFIXES else None


def _built(provider: str, given: dict[str, Any], file: Path) -> Any:
    quiet_mem0()
    from mem0.utils.factory import LlmFactory

    try:
        model = LlmFactory.create(provider, given)
    except Exception as error:  # an unknown provider or option, a missing SDK or key
        cause = " ".join(str(error).split())
        raise MemcleanError(f"cannot use the {provider} model of {file}: {cause}") from error
    config = model.config
    config.temperature = 0
    if provider == "anthropic":  # its SDK takes no sampling parameters
        config.temperature = config.top_p = None
    elif reasons(str(config.model)) and getattr(config, "is_reasoning_model", None) is None:
        config.is_reasoning_model = True
    return model
