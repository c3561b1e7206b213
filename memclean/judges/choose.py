"""The judge that the settings name."""

from collections.abc import Mapping

from memclean.app.settings import Settings
from memclean.core.errors import MemcleanError, UsageError
from memclean.judges.base import Judge
from memclean.judges.claude import DEFAULT_MODEL, ClaudeJudge
from memclean.judges.openai_style import OpenAIJudge
from memclean.judges.remote import Endpoint


def choose_judge(settings: Settings, environment: Mapping[str, str]) -> Judge:
    if settings.batch and settings.judge != "claude":
        raise UsageError("--batch needs --judge claude")
    if settings.judge == "embedded":
        from memclean.judges.embedded import EmbeddedJudge

        if settings.language:
            raise UsageError("--language needs a judge that writes: --judge claude or openai")
        return EmbeddedJudge(settings.model_dir)
    vendor = "ANTHROPIC" if settings.judge == "claude" else "OPENAI"
    key_name = settings.api_key_env or f"{vendor}_API_KEY"
    key = environment.get(key_name, "").strip()
    url = settings.base_url or environment.get(f"{vendor}_BASE_URL")
    if not key and (settings.judge == "claude" or settings.api_key_env or not url):
        raise MemcleanError(f"the {settings.judge} judge needs a key: set {key_name}")
    model = settings.model or (DEFAULT_MODEL if settings.judge == "claude" else None)
    if not model:
        raise UsageError("the openai judge needs --model, and --base-url unless it is OpenAI's own")
    endpoint = Endpoint(model, url, key, key_name, settings.timeout, settings.concurrency)
    if settings.judge == "claude":
        return ClaudeJudge(endpoint)
    return OpenAIJudge(endpoint, json_schema=settings.json_schema)
