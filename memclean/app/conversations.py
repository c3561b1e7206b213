"""Compacting a conversation, and telling why an agent missed something in it."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from memclean.app.settings import Configuration, Settings, configure
from memclean.conversations import compaction
from memclean.conversations.compaction import Compaction, Limits
from memclean.conversations.drift import Drift, diagnose
from memclean.conversations.messages import Raw
from memclean.conversations.sources import Conversation
from memclean.conversations.summarising import Summariser
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.files import replacing, user_path
from memclean.judges.registry import JUDGES
from memclean.judges.remote import LanguageModelJudge

LIMITS = tuple(field.name for field in fields(Limits))


def compact(
    messages: Sequence[Raw],
    *,
    window: int | None = None,
    config: str | Path | None = None,
    **settings: Any,
) -> Compaction:
    """Summarise the middle now, or if the messages are too long for a `window` of tokens.

    Other keyword arguments are settings, such as `ratio` and `judge`.
    """
    return _compact(messages, window, configure(config, settings))


def drift(
    messages: Sequence[Raw], question: str, answer: str, *, window: int | None = None
) -> Drift:
    """Tell why an agent that is sent the last `window` interactions may have missed the answer."""
    return diagnose(messages, question, answer, _checked(window))


def compact_into(
    output: Path, conversation: Conversation, window: int | None, configuration: Configuration
) -> Compaction:
    output = user_path(output)
    if conversation.path and output.exists() and output.samefile(conversation.path):
        raise UsageError("`output` names the conversation itself, which is never changed")
    if not output.parent.is_dir() or (output.exists() and not output.is_file()):
        raise MemcleanError(f"cannot write {output}: name a plain file in a folder that exists")
    result = _compact(conversation.messages, window, configuration)
    with replacing(output) as file:
        file.write(conversation.encode(result.messages))
    return result


def limits_of(settings: Settings) -> Limits:
    return Limits(**settings.model_dump(include=set(LIMITS)))


def _compact(
    messages: Sequence[Raw], window: int | None, configuration: Configuration
) -> Compaction:
    settings = configuration.settings
    judge = JUDGES[settings.judge](configuration.judge_options)
    model = Summariser(judge) if isinstance(judge, LanguageModelJudge) else None
    return compaction.compact(messages, limits_of(settings), _checked(window), model)


def _checked(window: int | None) -> int | None:
    if window is not None and not (isinstance(window, int) and window > 0):
        raise UsageError(f"the window must be a whole number above 0, not {window!r}")
    return window
