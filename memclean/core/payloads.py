"""New payloads, written in the spelling that the store already uses."""

import hashlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from memclean.core.annotations import MARKER_KEY, Annotation, marker
from memclean.core.notes import Payload, Scope, custom_metadata, spelling, text_key, text_parts

_TIME_KEY = re.compile(r"(?i:expir|ttl|(?:^|_)(?:time|timestamp|date|at|until)$)|[a-z]At$")


def inherit(survivor: Payload, absorbed: Payload) -> Payload:
    """Give the survivor the custom keys that it lacks, each at the level where it was."""
    owned = custom_metadata(survivor)
    for key, value in custom_metadata(absorbed).items():
        if key in owned or key == "metadata" or _TIME_KEY.search(key):
            continue
        nested = survivor.get("metadata") or {}
        if key in absorbed or not isinstance(nested, dict):
            survivor = {**survivor, key: value}
        else:
            survivor = {**survivor, "metadata": {**nested, key: value}}
    return survivor


def with_fields(payload: Payload, fields: Mapping[str, Any]) -> Payload:
    kept = {key: value for key, value in payload.items() if key not in fields}
    return kept | {key: value for key, value in fields.items() if value is not None}


def with_text(payload: Payload, text: str, now: datetime) -> Payload:
    """Change the text, its hash and the updated time. The embedder supplies the rest."""
    changed = _with_whole(payload, text, text)
    if "hash" in payload or spelling(payload, "updated_at") in payload:
        changed[spelling(payload, "updated_at")] = timestamp(payload, now)
    return changed


def with_annotation(note_id: str, payload: Payload, annotation: Annotation | None) -> Payload:
    """Put this annotation, or none, in the place of any other. The note's times are left alone."""
    own, earlier = text_parts(note_id, payload)
    marked = with_fields(payload, {MARKER_KEY: marker(note_id, own, annotation)})
    if not annotation and not earlier:
        return marked
    keywords = str(payload.get(spelling(payload, "text_lemmatized"), ""))
    if earlier:  # Mem0 derives the keywords anew on any update, from the added words too
        intact = keywords.endswith(earlier.added)
        keywords = keywords.removesuffix(earlier.added) if intact else own
    added = annotation.added if annotation else ""
    return _with_whole(marked, own + added, keywords + added)


def _with_whole(payload: Payload, text: str, keywords: str) -> Payload:
    changed = {**payload, text_key(payload) or "data": text}
    if "hash" in payload:
        changed["hash"] = hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
    if (key := spelling(payload, "text_lemmatized")) in payload:
        changed[key] = keywords
    return changed


def new_payload(like: Payload, note_id: str, text: str, scope: Scope, now: datetime) -> Payload:
    """Build a note with the same Mem0 keys as `like`."""
    shared = (text_key(like), "id", "hash", spelling(like, "text_lemmatized"))
    payload: Payload = {key: "" for key in like if key in shared}
    if "id" in payload:
        payload["id"] = note_id
    payload |= {spelling(like, key): _typed_like(like, key, value) for key, value in scope}
    payload[spelling(like, "created_at")] = timestamp(like, now)
    return with_text(payload, text, now)


def _typed_like(like: Payload, key: str, value: str) -> Any:
    """Filters are typed, so an integer user id must stay one."""
    theirs = like.get(spelling(like, key))
    return theirs if str(theirs) == value else value


def timestamp(like: Payload, now: datetime) -> str:
    if "createdAt" in like:
        return now.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return now.astimezone(UTC).isoformat()
