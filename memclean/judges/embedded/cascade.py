"""Runs the two models: the screen on every pair, and the reader on those that it lets through."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from memclean.judges.embedded import likeness, small_talk, worth
from memclean.judges.embedded.labels import Hint, JunkVotes, Likeness
from memclean.judges.embedded.screen import Screen
from memclean.models.bases import READER_BASE, SCREEN_BASE
from memclean.models.deberta import Deberta
from memclean.models.encoder import batches
from memclean.models.minilm import MiniLM

_REMEMBERED_TOKENS = 100_000  # 150 MB of states, or about 5,000 notes
_REMEMBERED_LENGTHS = 1 << 14


class Cascade:
    """The loaded models. Logits come back raw; `decide` turns them into verdicts."""

    def __init__(self, weights: Path, model_dir: Path | None) -> None:
        self._reader = Deberta(READER_BASE.locate(model_dir))
        self._reader.adapt(load_file(weights / "reader.safetensors"))
        self._minilm = MiniLM(SCREEN_BASE.locate(model_dir))
        self._screen = Screen().to(self._minilm.device).eval()
        self._screen.load_state_dict(load_file(weights / "screen.safetensors"))
        self._small_talk = load_file(weights / "small-talk.safetensors")
        self._worth = load_file(weights / "worth.safetensors")
        self._length = lru_cache(_REMEMBERED_LENGTHS)(self._count_tokens)
        self._states: OrderedDict[str, Tensor] = OrderedDict()

    def length(self, text: str) -> int:
        """Count a note's tokens, for whichever model makes more of them."""
        return self._length(text)

    def screen(self, pairs: Sequence[tuple[str, str]]) -> list[Hint]:
        """Return a hint for each older and newer text."""
        states = self._states_of([text for pair in pairs for text in pair])
        return self._screen.score([(states[older], states[newer]) for older, newer in pairs])

    def likeness(self, pairs: Sequence[tuple[str, str]]) -> list[Likeness]:
        """Return how well each older and newer text line up."""
        states = self._states_of([text for pair in pairs for text in pair])
        notes = {t: likeness.profile(self._minilm.tokens(t), rows) for t, rows in states.items()}
        return [likeness.likeness(notes[older], notes[newer]) for older, newer in pairs]

    def junk(self, texts: Sequence[str]) -> list[JunkVotes]:
        """Return the two heads' logits for each text being junk."""
        wording = worth.by_wording(self._worth, "junk_wording", texts)
        return list(map(JunkVotes, self._by_meaning("junk_meaning", texts), wording))

    def worthless_afterwards(self, texts: Sequence[str]) -> list[float]:
        """Return each text's logit for being of no use once the time that it names is over."""
        return self._by_meaning("afterwards", texts)

    def small_talk(self, texts: Sequence[str]) -> list[float]:
        """Return each text's logit for being small talk."""
        states = self._states_of(texts)
        return small_talk.score(self._small_talk, [states[text] for text in texts])

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """Return logits by `Label` for each older and newer text."""
        # The newer note is the premise, as the base model learnt to test the second by the first.
        return self._read("relation", [self._reader.tokens(newer, older) for older, newer in pairs])

    def kinds(self, texts: Sequence[str]) -> list[list[float]]:
        """Return logits by `Kind` for each text."""
        return self._read("kind", [self._reader.tokens(text) for text in texts])

    def _count_tokens(self, text: str) -> int:
        return max(len(model.tokens(text)) for model in (self._reader, self._minilm))

    def _by_meaning(self, head: str, texts: Sequence[str]) -> list[float]:
        states = self._states_of(texts)
        return worth.by_meaning(self._worth, head, [states[text] for text in texts])

    def _states_of(self, texts: Sequence[str]) -> dict[str, Tensor]:
        unseen = [text for text in dict.fromkeys(texts) if text not in self._states]
        self._states.update(zip(unseen, self._minilm.encode(unseen), strict=True))
        for text in texts:
            self._states.move_to_end(text)
        wanted = {text: self._states[text] for text in texts}
        excess = sum(map(len, self._states.values())) - _REMEMBERED_TOKENS
        while excess > 0:
            excess -= len(self._states.popitem(last=False)[1])
        return wanted

    @torch.no_grad()
    def _read(self, head: str, ids: Sequence[list[int]]) -> list[list[float]]:
        logits: dict[int, list[float]] = {}
        for batch in batches([len(row) for row in ids]):
            output = self._reader.run(*self._reader.embed([ids[index] for index in batch]))
            logits.update(zip(batch, self._reader.classify(head, output).tolist(), strict=True))
        return [logits[index] for index in range(len(ids))]
