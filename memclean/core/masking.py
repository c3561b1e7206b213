"""Placeholders for the keys in notes, wherever a note is shown or sent."""

import hmac
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar, cast

from memclean.core.annotations import MARKER_KEY, Annotation, marker
from memclean.core.files import plain
from memclean.core.plans import Change
from memclean.core.secrets import PLACEHOLDER, key_spans

T = TypeVar("T")

# Never stored: with a known salt, or none, a PIN could be found by trying them all.
_SALT = os.urandom(16)
# These fields name notes and files, which the reader must be able to find again.
_NAMES = frozenset({"id", "ids", "by", "depends", "related", "store", "state_dir", "plan"})
_PIECE = re.compile(r"[^\W_]{4,}")
_FIGURE = re.compile(r"\d{3,}")


def masked(text: str) -> str:
    """Put a placeholder of its own in the place of each key."""
    pieces, done = [], 0
    for start, end in key_spans(text):
        pieces += [text[done:start], _placeholder(text[start:end])]
        done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def same_but_for_keys(one: str, other: str) -> bool:
    return one == other or without_keys(one) == without_keys(other)


def without_keys(text: str) -> str:
    """Return what is left of a text, whichever process has masked it, or none."""
    return PLACEHOLDER.sub("", masked(text))


def masked_data(data: T) -> T:
    """Mask all text in nested dataclasses and JSON data, and the bits of keys in each `reason`."""
    keys = {text[start:end] for text in set(_texts(data)) for start, end in key_spans(text)}
    bits = {
        bit.casefold(): _placeholder(key)
        for key in sorted(keys)
        for bit in (*_PIECE.findall(key), *_FIGURE.findall(key))
    }
    return cast(T, _masked(data, bits)) if keys else data


def _placeholder(key: str) -> str:
    name = hmac.digest(_SALT, key.encode(errors="surrogatepass"), "sha256").hex()
    return f"[hidden-{name[:8]}]"


def _fields(data: Any) -> Mapping[str, Any]:
    found = plain(data) if is_dataclass(data) else data if isinstance(data, dict) else {}
    return {name: value for name, value in found.items() if name not in _NAMES}


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    else:
        for value in data if isinstance(data, list | tuple) else _fields(data).values():
            yield from _texts(value)


def _masked(data: Any, bits: Mapping[str, str]) -> Any:
    if isinstance(data, str):
        return masked(data)
    if isinstance(data, list | tuple):
        items = [_masked(item, bits) for item in data]
        return items if isinstance(data, list) else tuple(items)
    fields = {name: _masked(value, bits) for name, value in _fields(data).items()}
    if isinstance(reason := fields.get("reason"), str):
        fields["reason"] = re.sub(r"\S+", lambda word: _without_bits(word[0], bits), reason)
    if isinstance(data, Change) and any(map(key_spans, (data.text, data.by_text, data.new_text))):
        fields |= _without_hashes(data)
    return data | fields if isinstance(data, dict) else replace(data, **fields) if fields else data


def _without_bits(word: str, bits: Mapping[str, str]) -> str:
    """A guard's reason quotes the figure or name that two notes differ in."""
    pieces = (*_PIECE.findall(word.casefold()), *_FIGURE.findall(word))
    found = None if PLACEHOLDER.search(word) else next(filter(None, map(bits.get, pieces)), None)
    return found or word


def _without_hashes(change: Change) -> dict[str, Any]:
    """The hashes of a whole text would give a short key away, so a marker is made anew."""
    own, annotation = change.new_parts
    if annotation is None:
        return {"fields": {}}
    own, shown = masked(own), Annotation(annotation.source, "", masked(annotation.added))
    return {"new_text": own + shown.added, "fields": {MARKER_KEY: marker(change.id, own, shown)}}
