"""Errors whose message is one line fit for a user, each with its exit code."""

from collections.abc import Sequence


class MemcleanError(Exception):
    """Something was wrong with the input or the environment."""

    exit_code = 1

    def __init__(self, message: str, details: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.details = tuple(details)


class UsageError(MemcleanError):
    """The options given do not make sense together."""

    exit_code = 2


class SafetyStopError(MemcleanError):
    """A safety check stopped the run before it changed anything."""

    exit_code = 4


class LockedError(MemcleanError):
    """Another process holds the store or the state folder."""

    exit_code = 11
