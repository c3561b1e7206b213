"""A note as the planner sees it, and how Mem0's payloads spell one."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any

from memclean.core.annotations import MARKER_KEY, Annotation, split_text
from memclean.core.secrets import PLACEHOLDER
from memclean.core.times import parse_time

Payload = dict[str, Any]
Scope = tuple[tuple[str, str], ...]

SCOPE_KEYS = ("user_id", "agent_id", "run_id")
SPEAKER_KEYS = ("actor_id", "role", "attributed_to")
TEXT_KEYS = ("data", "memory", "text")
VECTOR_KEYS = ("vector", "embedding")
PIN_KEYS = ("pinned", "immutable")
WATCH_KEY = "memclean_watch"
MAX_NOTE_CHARS = 4000
HOLDS_A_PLACEHOLDER = "the text holds the placeholder of a hidden key, and not the key"
NEW_NOTE = ""  # stands for the id of a note that is yet to be added

_CAMEL_CASE = {
    "user_id": "userId",
    "agent_id": "agentId",
    "run_id": "runId",
    "actor_id": "actorId",
    "attributed_to": "attributedTo",
    "created_at": "createdAt",
    "updated_at": "updatedAt",
    "text_lemmatized": "textLemmatized",
    "expiration_date": "expirationDate",
    "memory_type": "memoryType",
    "linked_memory_ids": "linkedMemoryIds",
}
# Mem0's own keys, and those its exports derive from the text. Everything else is custom metadata.
_RESERVED = frozenset(
    {"id", "hash", "score", "metadata", "structured_attributes", WATCH_KEY, MARKER_KEY}
    | {*TEXT_KEYS, *VECTOR_KEYS, *PIN_KEYS, *SPEAKER_KEYS, *_CAMEL_CASE, *_CAMEL_CASE.values()}
)
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, eq=False)
class Note:
    """One memory. `text` is its own, without any annotation.

    Times keep the offset they were written with, so `day` is the writer's day.
    """

    id: str
    text: str
    created: datetime | None = None
    updated: datetime | None = None
    scope: Scope = ()
    payload: Payload = field(default_factory=dict, repr=False)
    watched: bool = False
    annotation: Annotation | None = None

    @property
    def whole(self) -> str:
        """The text as the agent recalls it."""
        return self.text + self.annotation.added if self.annotation else self.text

    def carries(self, source_id: str) -> bool:
        return self.annotation is not None and self.annotation.source == source_id

    @property
    def day(self) -> date | None:
        """The day that words such as "tomorrow" count from."""
        return self.created.date() if self.created else None

    @cached_property
    def key(self) -> int:
        """Names all that a judge sees of the note, so a verdict lapses when any of it changes."""
        return key_of([self.id, self.text, str(self.day), self.watched])

    @cached_property
    def age_order(self) -> tuple[bool, datetime, str]:
        """Sorts oldest first. A note that mirrors a watched file is newer than any other."""
        return self.watched, self.created or _NEVER, self.id


@dataclass(frozen=True)
class Claim:
    """An absorbed note, whose date still counts for what it said.

    It is `vouched` while its holder's text is as memclean left it.
    """

    note: Note
    holder: str
    vouched: bool = True


def key_of(value: Any) -> int:
    """Hash JSON data to an integer that SQLite can hold."""
    digest = hashlib.blake2b(json.dumps(value).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def spelling(payload: Mapping[str, Any], key: str) -> str:
    """Return the key as this payload spells it, or would if it had it."""
    camel = _CAMEL_CASE.get(key, key)
    if key in payload or camel in payload:
        return key if key in payload else camel
    return camel if key not in SCOPE_KEYS and "createdAt" in payload else key


def lookup(payload: Mapping[str, Any], key: str) -> Any:
    """Read a key in either spelling, from the top level or an export's nested `metadata`."""
    if (value := payload.get(key)) is not None and value != "":
        return value
    values = _values(payload, key)
    if not values and key == "created_at":
        values = _values(payload, "timestamp")
    return values[0] if values else value


def _values(payload: Mapping[str, Any], key: str) -> list[Any]:
    found = [payload.get(key), payload.get(_CAMEL_CASE.get(key, key))]
    deeper = _values(nested, key) if (nested := _metadata(payload)) else []
    return [value for value in found if value is not None and value != ""] + deeper


def _metadata(payload: Mapping[str, Any]) -> Payload | None:
    """Return the nested `metadata`, which a database's export holds as JSON text."""
    nested = payload.get("metadata")
    with suppress(ValueError, RecursionError):
        while isinstance(nested, str):
            nested = json.loads(nested)
    return nested if isinstance(nested, dict) else None


def text_key(payload: Mapping[str, Any]) -> str | None:
    """Return the key that holds the text. Mem0's `hash` marks a payload whose text is in `data`."""
    keys = (*(TEXT_KEYS if "hash" in payload else TEXT_KEYS[::-1]), "content")
    return next((key for key in keys if isinstance(payload.get(key), str)), None)


def text_of(payload: Mapping[str, Any]) -> str:
    key = text_key(payload)
    return str(payload[key]) if key else ""


def text_parts(note_id: str, payload: Mapping[str, Any]) -> tuple[str, Annotation | None]:
    return split_text(note_id, text_of(payload), lookup(payload, MARKER_KEY))


def scope_of(payload: Mapping[str, Any], keys: Sequence[str]) -> Scope:
    values = ((key, lookup(payload, key)) for key in keys)
    scope = [(key, str(value)) for key, value in values if value is not None]
    # A note with two user ids that disagree meets only notes with the same two.
    rivals = {
        (_CAMEL_CASE[key], str(other))
        for key, value in scope
        for other in (_values(payload, key) if key in SCOPE_KEYS else ())
        if str(other) != value
    }
    return (*scope, *sorted(rivals))


def describe_scope(scope: Scope) -> str:
    return ", ".join(f"{key}={value}" for key, value in scope) or "no scope"


def speakers(payload: Mapping[str, Any]) -> Payload:
    return {key: value for key in SPEAKER_KEYS if (value := lookup(payload, key)) is not None}


def custom_metadata(payload: Mapping[str, Any]) -> Payload:
    nested = _metadata(payload)
    merged = {**(nested or {}), **{k: value for k, value in payload.items() if value is not None}}
    merged.pop(text_key(payload) or "", None)
    custom = {k: value for k, value in merged.items() if k not in _RESERVED and value is not None}
    # Metadata in a form that cannot be read may still name a user.
    return custom | (
        {"metadata": merged["metadata"]} if nested is None and payload.get("metadata") else {}
    )


def digest_of(payload: Mapping[str, Any]) -> str:
    """Fingerprint a payload, to notice that a record moved."""
    return hashlib.sha256(json.dumps(payload, sort_keys=True).encode()).hexdigest()[:32]


def text_fault(text: str) -> str:
    """Say why a text cannot be a note that memclean reads or writes."""
    if len(text) > MAX_NOTE_CHARS:
        return f"the note is longer than {MAX_NOTE_CHARS:,} characters"
    return "" if text.strip() and is_unicode(text) else "the note is empty or not valid Unicode"


def new_text_fault(text: str) -> str:
    """Say why a text cannot be written as a note."""
    return HOLDS_A_PLACEHOLDER if PLACEHOLDER.search(text) else text_fault(text)


def is_unicode(text: str) -> bool:
    return text.isascii() or text.encode(errors="replace").decode() == text


def read_note(note_id: str, payload: Payload, scope_keys: Sequence[str] = SCOPE_KEYS) -> Note:
    text, annotation = text_parts(note_id, payload)
    return Note(
        id=note_id,
        text=text,
        annotation=annotation,
        created=parse_time(lookup(payload, "created_at")),
        updated=parse_time(lookup(payload, "updated_at")),
        scope=scope_of(payload, scope_keys),
        payload=payload,
    )
