"""Runs the two models: the screen on every pair, and the reader on those that it lets through."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from memclean.judges.embedded import small_talk
from memclean.judges.embedded.labels import Hint
from memclean.judges.embedded.screen import Screen
from memclean.models.bases import READER_BASE, SCREEN_BASE
from memclean.models.deberta import Deberta
from memclean.models.encoder import batches
from memclean.models.minilm import MiniLM

_REMEMBERED_TOKENS = 100_000  # 150 MB of states, or about 5,000 notes


class Cascade:
    """The loaded models. Logits come back raw; `decide` turns them into verdicts."""

    def __init__(self, weights: Path, model_dir: Path | None) -> None:
        self._reader = Deberta(READER_BASE.locate(model_dir))
        self._reader.adapt(load_file(weights / "reader.safetensors"))
        self._minilm = MiniLM(SCREEN_BASE.locate(model_dir))
        self._screen = Screen().to(self._minilm.device).eval()
        self._screen.load_state_dict(load_file(weights / "screen.safetensors"))
        self._small_talk = load_file(weights / "small-talk.safetensors")
        self._states: OrderedDict[str, Tensor] = OrderedDict()

    def length(self, text: str) -> int:
        """Count a note's tokens, for whichever model makes more of them."""
        return max(len(model.tokens(text)) for model in (self._reader, self._minilm))

    def screen(self, pairs: Sequence[tuple[str, str]]) -> list[Hint]:
        """Return a hint for each older and newer text."""
        states = self._states_of([text for pair in pairs for text in pair])
        return self._screen.score([(states[older], states[newer]) for older, newer in pairs])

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
