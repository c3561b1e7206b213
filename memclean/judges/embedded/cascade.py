"""Runs the two models: the screen on every pair, and the reader on those that it lets through."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memclean.core.paging import pages
from memclean.judges.embedded.labels import Hint, Role
from memclean.judges.embedded.models import Texts
from memclean.models.bases import MINILM
from memclean.models.runtime import Graph, side_by_side
from memclean.models.vocabulary import Vocabulary

_REMEMBERED_TOKENS = 300_000  # 130 MB, or about 6,000 notes
_REMEMBERED_TEXTS = 1 << 14
_SCREENED_AT_ONCE = 64  # handing one pair to a thread costs as much as screening it


class _Reading(NamedTuple):
    """What the reader makes of one note alone."""

    kind: list[float]
    small_talk: float
    tokens: NDArray[np.float32]


class Cascade:
    """The loaded models. Logits come back raw; `decide` turns them into verdicts."""

    def __init__(self, weights: Path, model_dir: Path | None) -> None:
        self._vocabulary = Vocabulary(MINILM.locate(model_dir))
        self._reader, self._screen = Graph(weights / "reader.onnx"), Graph(weights / "screen.onnx")
        self._tokens = lru_cache(_REMEMBERED_TEXTS)(self._vocabulary.tokens)
        self._relation = lru_cache(_REMEMBERED_TEXTS)(self._read_pair)
        self._readings: OrderedDict[str, _Reading] = OrderedDict()
        self._tokens_held = 0

    def length(self, text: str) -> int:
        return len(self._tokens(text))

    def screen(self, pairs: Sequence[Texts]) -> list[Hint]:
        """Return a hint for each older and newer text."""
        read = self._read(text for pair in pairs for text in pair)

        def hint(older: str, newer: str) -> Hint:
            (logits,) = self._screen.run("hint", older=read[older].tokens, newer=read[newer].tokens)
            return Hint(*logits[0].tolist())

        parts = list(pages(pairs, _SCREENED_AT_ONCE))
        hints = side_by_side(lambda part: [hint(*texts) for texts in part], parts)
        return [each for part in hints for each in part]

    def relations(self, pairs: Sequence[Texts]) -> list[list[float]]:
        """Return logits by `Label` for each older and newer text."""
        return side_by_side(self._relation, pairs)

    def kinds(self, texts: Sequence[str]) -> list[list[float]]:
        """Return logits by `Kind` for each text."""
        read = self._read(texts)
        return [read[text].kind for text in texts]

    def small_talk(self, texts: Sequence[str]) -> list[float]:
        """Return each text's logit for being a scrap of conversation, and not a fact."""
        read = self._read(texts)
        return [read[text].small_talk for text in texts]

    def _read(self, texts: Iterable[str]) -> dict[str, _Reading]:
        wanted = dict.fromkeys(texts)
        unseen = [text for text in wanted if text not in self._readings]
        for text, reading in zip(unseen, side_by_side(self._read_note, unseen), strict=True):
            self._readings[text] = reading
            self._tokens_held += reading.tokens.shape[1]
        for text in wanted:
            self._readings.move_to_end(text)
        read = {text: self._readings[text] for text in wanted}
        while self._tokens_held > _REMEMBERED_TOKENS:
            self._tokens_held -= self._readings.popitem(last=False)[1].tokens.shape[1]
        return read

    def _read_note(self, text: str) -> _Reading:
        ids = self._tokens(text)
        words, roles = self._vocabulary.words(ids), np.full((1, len(ids)), Role.ALONE, np.int64)
        outputs = self._reader.run("kind", "small_talk", "tokens", words=words, roles=roles)
        kind, small_talk, tokens = outputs
        return _Reading(kind[0].tolist(), float(small_talk[0]), tokens.copy())

    def _read_pair(self, texts: Texts) -> list[float]:
        ids, roles = lay_out(*map(self._tokens, texts))
        words = self._vocabulary.words(ids)
        (logits,) = self._reader.run("relation", words=words, roles=np.array([roles], np.int64))
        return list(logits[0].tolist())


def lay_out(older: list[int], newer: list[int]) -> tuple[list[int], list[Role]]:
    """Join two notes' tokens under one start marker, the newer first, and give each its role."""
    older = older[1:]
    shared = set(older) & set(newer)
    roles = [Role.NEWER_SHARED if token in shared else Role.NEWER for token in newer]
    roles += [Role.OLDER_SHARED if token in shared else Role.OLDER for token in older]
    return newer + older, roles
