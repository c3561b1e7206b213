"""The part of a store that a command works on: all of it, or by user, metadata or shard."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from memclean.core.notes import SCOPE_KEYS, Scope, lookup, scope_of


@dataclass(frozen=True)
class Selection:
    user: str | None = None
    shard: str | None = None
    scope_keys: tuple[str, ...] = SCOPE_KEYS
    where: tuple[str, ...] = ()  # each is KEY=VALUE

    def __contains__(self, payload: Mapping[str, Any]) -> bool:
        if self.user is not None and user_of(payload) != self.user:
            return False
        if any(written(lookup(payload, key)) != value for key, value in pairs_in(self.where)):
            return False
        if self.shard is None:
            return True
        index, count = map(int, self.shard.split("/"))
        scope = json.dumps(sorted(scope_of(payload, self.scope_keys))).encode()
        return int.from_bytes(hashlib.sha256(scope).digest()[:8]) % count == index


def pairs_in(assignments: Iterable[str]) -> Scope:
    return tuple((key, value) for key, _, value in (each.partition("=") for each in assignments))


def written(value: Any) -> str:
    """Return a metadata value as it is written after KEY=."""
    return value if isinstance(value, str) else json.dumps(value)


def user_of(payload: Mapping[str, Any]) -> str:
    user = lookup(payload, "user_id")
    return "" if user is None else str(user)
