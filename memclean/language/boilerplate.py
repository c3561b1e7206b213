"""Text that programs write around a conversation, and that never holds a fact of its own."""

import re

_WHOLE_NOTES = {
    "a heartbeat": r"\W*(?:HEARTBEAT_OK|NO_REPLY)\W*",
    "a block of recalled memories": (
        r"\s*<([\w-]*(?:memor|recall)[\w-]*)[^<>]*>(?:(?!</\1>).)*</\1>\s*"
    ),
    "a chat's envelope": (
        r"(?=[^:{]*(?:un|not )trusted)[^:{]*metadata[^:{]*:[\s`]*(?:json\s*)?\{[^{}]*\}[\s`]*"
    ),
}
_PATTERNS = {name: re.compile(pattern, re.DOTALL) for name, pattern in _WHOLE_NOTES.items()}
_LOG_TAG = re.compile(r"\[[^\[\]]+\]")


def boilerplate(text: str) -> str | None:
    """Name what the text is, if all of it is boilerplate."""
    return next((name for name, pattern in _PATTERNS.items() if pattern.fullmatch(text)), None)


def log_tag(text: str) -> str | None:
    """Return the tag, such as [cron:backup], that opens a line of a log."""
    return found[0] if (found := _LOG_TAG.match(text)) else None
