"""A context engine for Hermes. Only Hermes imports this, through the package's entry point."""

import logging
from dataclasses import replace
from typing import Any

from agent.context_engine import ContextEngine

from memclean.app.conversations import limits_of
from memclean.app.settings import configure
from memclean.conversations.compaction import Compaction, NoRoomError, compact
from memclean.conversations.messages import Raw
from memclean.core.errors import MemcleanError

logger = logging.getLogger(__name__)


class Engine(ContextEngine):  # type: ignore[misc]
    """Picks sentences, whatever the `judge` setting says: a chat cannot wait for a model."""

    name = "memclean"
    compression_count = 0

    def __init__(self) -> None:
        self._limits = limits_of(configure(None, {}).settings)
        self.threshold_percent = self._limits.compact_at
        self.protect_first_n = self._limits.keep_first
        self.protect_last_n = self._limits.keep_last

    def update_from_response(self, usage: dict[str, Any]) -> None:
        self.last_prompt_tokens = usage.get("prompt_tokens", 0)
        self.last_completion_tokens = usage.get("completion_tokens", 0)
        self.last_total_tokens = usage.get("total_tokens", 0)

    def should_compress(self, prompt_tokens: int | None = None) -> bool:
        used = self.last_prompt_tokens if prompt_tokens is None else prompt_tokens
        return bool(used > self.threshold_tokens)

    def compress(self, messages: list[Raw], *_: Any, **__: Any) -> list[Raw]:
        # Hermes reads these two, and shows the error to the user.
        self._last_compress_aborted, self._last_summary_error = False, ""
        try:
            result = self._compact(messages, self._limits.keep_last)
        except MemcleanError as error:
            self._last_compress_aborted, self._last_summary_error = True, f"memclean: {error}"
            return messages
        logger.info("memclean: %s, in a window of %s tokens", result, self.context_length)
        if not result.compacted:
            return messages
        self.compression_count += 1
        # A message that keeps this mark would not be stored again in the compacted session.
        return [{k: v for k, v in m.items() if k != "_db_persisted"} for m in result.messages]

    def _compact(self, messages: list[Raw], keep_last: int) -> Compaction:
        if not self.context_length:
            raise MemcleanError("the window is unknown; set model.context_length in config.yaml")
        # Hermes has decided that it is time, by a count that includes its tools and prompt.
        limits = replace(self._limits, keep_last=keep_last, compact_messages=0)
        try:
            return compact(messages, limits, self.context_length)
        except NoRoomError:
            if keep_last == 1:
                raise
            # Nobody is there to change a setting, and the session would stay stuck.
            logger.warning("memclean: the last %s messages leave no room; keeping half", keep_last)
            return self._compact(messages, keep_last // 2)


def register(context: Any) -> None:
    context.register_context_engine(Engine())
