"""Cuts text into a base model's tokens, as the tokenizers library would.

The library cleans the text and finds its words. The words are cut here, because its own index of
the pieces takes a second to build and 250 MB, for each model.
"""

from __future__ import annotations

import gc
import json
import math
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import tokenizers
from pydantic_core import from_json

_UNKNOWN_PENALTY = 10.0
_REMEMBERED_WORDS = 1 << 15


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """It would walk the 250,000 lists of a vocabulary over and over, and double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Tokenizer:
    @_no_garbage_collection()
    def __init__(self, path: Path) -> None:
        described = from_json(path.read_bytes(), cache_strings=False)
        pieces, self._unknown = described["model"]["vocab"], described["model"]["unk_id"]
        self._ids = {piece: at for at, (piece, _) in enumerate(pieces)}
        self._scores = array("d", (score for _, score in pieces))
        self._scores[self._unknown] = min(self._scores) - _UNKNOWN_PENALTY
        self._longest = max(map(len, self._ids))
        first, _, last = (
            each.get("SpecialToken") for each in described["post_processor"]["single"]
        )
        self._opening, self._closing = self._ids[first["id"]], self._ids[last["id"]]
        for marker in described["added_tokens"]:  # "[SEP]" in a note is text
            self._ids.pop(marker["content"], None)
        steps = {step: described[step] for step in ("normalizer", "pre_tokenizer")}
        no_pieces = json.loads(tokenizers.Tokenizer(tokenizers.models.Unigram()).to_str())
        self._library = tokenizers.Tokenizer.from_str(json.dumps(no_pieces | steps))
        self._cut = lru_cache(_REMEMBERED_WORDS)(self._cut_anew)

    def tokens(self, *texts: str) -> list[int]:
        """Tokenise one text or a pair. JSON can hold half a character, which becomes "?"."""
        ids = [self._opening]
        for text in texts:
            clean = self._library.normalizer.normalize_str(text.encode(errors="replace").decode())
            for word, _ in self._library.pre_tokenizer.pre_tokenize_str(clean):
                ids += self._cut(word)
            ids.append(self._closing)
        return ids

    def _cut_anew(self, word: str) -> list[int]:
        """Return the likeliest pieces. A run of unknown characters is one token."""
        best = [(0.0, 0, 0)] + [(-math.inf, 0, 0)] * len(word)  # score, start and id, by end
        for start in range(len(word)):
            for end in range(start + 1, min(len(word), start + self._longest) + 1):
                token = self._ids.get(word[start:end], self._unknown)
                if token != self._unknown or end == start + 1:
                    score = best[start][0] + self._scores[token]
                    if score > best[end][0]:
                        best[end] = score, start, token
        backwards, end = [], len(word)
        while end:
            _, end, token = best[end]
            backwards.append(token)
        runs = groupby(reversed(backwards))
        return [
            each for token, run in runs for each in ([token] if token == self._unknown else run)
        ]
