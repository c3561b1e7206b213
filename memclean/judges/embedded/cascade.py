"""Runs the two models: the screen on every pair, and the reader on those that it lets through."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from heapq import nlargest
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from memclean.core.paging import pages
from memclean.judges.embedded import worth
from memclean.judges.embedded.labels import Hint, JunkVotes
from memclean.judges.embedded.models import Texts
from memclean.models.bases import DEBERTA, MINILM
from memclean.models.deberta import Deberta
from memclean.models.minilm import shared_minilm
from memclean.models.runtime import Graph, side_by_side

_REMEMBERED_TOKENS = 170_000  # 200 MB of profiles, or about 4,000 realistic notes
_REMEMBERED_TEXTS = 1 << 14
_NOTES_AT_ONCE = 128
_SCREENED_AT_ONCE = 32  # handing one pair to a thread costs as much as screening it
_PROFILE = ("units", "whole", "own", "keys")


class _Seen(NamedTuple):
    """What the small model makes of one note alone."""

    profile: dict[str, NDArray[Any]]
    logits: dict[str, float]  # by head

    @property
    def tokens(self) -> int:
        return int(self.profile["own"].shape[1])


class Cascade:
    """The loaded models. Logits come back raw; `decide` turns them into verdicts."""

    def __init__(self, weights: Path, model_dir: Path | None) -> None:
        trained = load_file(weights / "reader.safetensors")
        self._reader = Deberta(DEBERTA.locate(model_dir), weights / "reader.onnx", trained)
        self._heads = load_file(weights / "heads.safetensors")
        self._minilm = shared_minilm(MINILM.locate(model_dir))
        self._profile, self._screen = (Graph(weights / f"{n}.onnx") for n in ("profile", "screen"))
        self._length = lru_cache(_REMEMBERED_TEXTS)(self._count_tokens)
        self._read = lru_cache(_REMEMBERED_TEXTS)(self._reader.logits)
        self._seen: OrderedDict[str, _Seen] = OrderedDict()
        self._tokens_held = 0
        self._seeing = Lock()

    def length(self, text: str) -> int:
        """Count a note's tokens, for whichever model makes more of them."""
        return self._length(text)

    def most_alike(self, choices: Sequence[Sequence[Texts]], count: int) -> list[list[Texts]]:
        """Keep of each list the pairs that are nearest in meaning."""
        seen = self._see(t for pairs in choices if len(pairs) > count for p in pairs for t in p)
        whole = {text: each.profile["whole"].ravel() for text, each in seen.items()}
        return [
            nlargest(count, pairs, lambda pair: whole[pair[0]].dot(whole[pair[1]]))
            if len(pairs) > count
            else list(pairs)
            for pairs in choices
        ]

    def screen(self, pairs: Sequence[Texts]) -> list[Hint]:
        """Return a hint for each older and newer text."""
        seen = self._see(text for pair in pairs for text in pair)

        def hint(texts: Texts) -> Hint:
            sides = zip(("older", "newer"), texts, strict=True)
            both = {f"{s}_{n}": part for s, t in sides for n, part in seen[t].profile.items()}
            return Hint.of(self._screen.run("logits", **both)[0][0].tolist())

        parts = list(pages(pairs, _SCREENED_AT_ONCE))
        return [each for part in side_by_side(lambda p: list(map(hint, p)), parts) for each in part]

    def junk(self, texts: Sequence[str]) -> list[JunkVotes]:
        """Return the two heads' logits for each text being junk."""
        wording = (worth.by_wording(self._heads, "junk_wording", text) for text in texts)
        return list(map(JunkVotes, self._by_meaning("junk", texts), wording))

    def worthless_afterwards(self, texts: Sequence[str]) -> list[float]:
        """Return each text's logit for being of no use once the time that it names is over."""
        return self._by_meaning("afterwards", texts)

    def small_talk(self, texts: Sequence[str]) -> list[float]:
        """Return each text's logit for being a scrap of conversation, and not a fact."""
        return self._by_meaning("small_talk", texts)

    def relations(self, pairs: Sequence[Texts]) -> list[list[float]]:
        """Return logits by `Label` for each older and newer text."""
        # The newer note is the premise, as the base model learnt to test the second by the first.
        return side_by_side(lambda texts: self._read("relation", texts[1], texts[0]), pairs)

    def kinds(self, texts: Sequence[str]) -> list[list[float]]:
        """Return logits by `Kind` for each text."""
        return side_by_side(lambda text: self._read("kind", text), texts)

    def _count_tokens(self, text: str) -> int:
        return max(len(model.vocabulary.tokens(text)) for model in (self._reader, self._minilm))

    def _by_meaning(self, head: str, texts: Sequence[str]) -> list[float]:
        seen = self._see(texts)
        return [seen[text].logits[head] for text in texts]

    def _see(self, texts: Iterable[str]) -> dict[str, _Seen]:
        with self._seeing:
            return self._see_alone(list(dict.fromkeys(texts)))

    def _see_alone(self, wanted: Sequence[str]) -> dict[str, _Seen]:
        for part in pages([text for text in wanted if text not in self._seen], _NOTES_AT_ONCE):
            for text, states in zip(part, self._minilm.states(part), strict=True):
                outputs = self._profile.run(*_PROFILE, states=states[None])
                profile = dict(zip(_PROFILE, map(np.copy, outputs), strict=True))
                self._seen[text] = _Seen(profile, worth.by_meaning(self._heads, states))
                self._tokens_held += len(states)
        for text in wanted:
            self._seen.move_to_end(text)
        seen = {text: self._seen[text] for text in wanted}
        while self._tokens_held > _REMEMBERED_TOKENS:
            self._tokens_held -= self._seen.popitem(last=False)[1].tokens
        return seen
