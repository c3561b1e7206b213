"""Sets the thresholds on whole notebooks, where nearly every candidate pair is a negative."""

from __future__ import annotations

import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from memclean.cleaning.neighbours import Search
from memclean.core.notes import Note
from memclean.core.verdicts import Pair, Relation
from memclean.judges.embedded import likeness, small_talk
from memclean.judges.embedded.comparing import compare
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.labels import Hint, Kind, Label, Likeness
from memclean.language import dates
from training.cache import Cache, Shelf
from training.corpus import DATA, Notebook, read_notebook, read_pairs
from training.fit_reader import read, surprise
from training.fit_screen import load_screen, states_of

log = logging.getLogger(__name__)

_SCREEN_MISSES = Hint(repeat=0.03, update=0.02)  # the shares that it may turn away
_LOSS_BUDGET = 0.002  # share of true facts that each kind of removal may cost
# The notebooks hold too few mistakes to justify going lower than these.
_LEAST_TO_ACT = {"covers": 0.85, "replaces": 0.8, "passing": 0.8}
_REVIEW = 0.1
_LOOSE_REPEAT = 1.0
# Real small talk is harder than the model-written kind. This floor was chosen on mem0-locomo-dump,
# a development set.
_LEAST_IN_SMALL_TALK = 0.97
_CHATTER_PRECISION = 0.95
# The marks of a mined pair under which each repeat loses nothing; of equals, the longer stays.
_SAFE_MARKS = {Relation.SAME: "=+-", Relation.NEWER_COVERS: "=+", Relation.OLDER_COVERS: "=-"}
_ALARMS = 5
_UNRELATED = (Label.BOTH, Label.REPLACES_PART)


class Scorer:
    """The models of one round's folder, with their scores kept there."""

    def __init__(self, folder: Path, cache: Cache) -> None:
        self._cache, self._screen = cache, load_screen(folder)
        self._small_talk = load_file(folder / "small-talk.safetensors")
        adapter = load_file(folder / "reader.safetensors")
        self._logits = Shelf(folder / "logits", lambda inputs: read(adapter, inputs, cache))

    def length(self, text: str) -> int:
        return len(self._cache.token_states([text])[0])

    def screen(self, pairs: Sequence[tuple[str, str]]) -> list[Hint]:
        return self._screen.score(states_of([(b, a) for a, b in pairs], self._cache))

    def likeness(self, pairs: Sequence[tuple[str, str]]) -> list[Likeness]:
        def profile(text: str) -> likeness.Profile:
            (states,) = self._cache.token_states([text])
            return likeness.profile(self._cache.minilm.tokens(text), states)

        return [likeness.likeness(profile(older), profile(newer)) for older, newer in pairs]

    def small_talk(self, texts: Sequence[str]) -> list[float]:
        return small_talk.score(self._small_talk, self._cache.token_states(texts))

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        return [row.tolist() for row in self._logits.get([(b, a) for a, b in pairs])]

    def kinds(self, texts: Sequence[str]) -> list[list[float]]:
        return [row.tolist() for row in self._logits.get([(text,) for text in texts])]


@dataclass(frozen=True, eq=False)
class Case:
    """A candidate pair of a notebook. `allowed` is empty where the labels leave it open."""

    pair: Pair
    allowed: tuple[Label, ...]
    notebook: Notebook

    @property
    def texts(self) -> tuple[str, str]:
        return self.pair.older.text, self.pair.newer.text


def calibrate(scorer: Scorer, cache: Cache) -> Calibration:
    notebooks = [read_notebook(path) for path in sorted(DATA.glob("notebooks/calibration-*.txt"))]
    cases = [
        Case(pair, _allowed(pair, notebook), notebook)
        for notebook in notebooks
        for pair in cache.candidates(notebook.notes, Search())
    ]
    hints = dict(zip(cases, scorer.screen([case.texts for case in cases]), strict=True))
    repeats = [hint.repeat for case, hint in hints.items() if Label.SAME in case.allowed]
    updates = [hint.update for case, hint in hints.items() if Label.REPLACES in case.allowed]
    bars = [
        round(sorted(found)[int(len(found) * share)], 2)
        for found, share in zip((repeats, updates), _SCREEN_MISSES, strict=True)
    ]
    unfitted = Calibration(
        screen=bars,
        gate={"update": 1.0, "bias": -Hint(*bars).update},
        reader_weight=1.0,
        screen_weights=[],
        biases=[],
        review=_REVIEW,
        loose_repeat=_LOOSE_REPEAT,
        in_small_talk=_LEAST_IN_SMALL_TALK,
        **_LEAST_TO_ACT,
    )
    known = [case for case in cases if case.allowed and unfitted.admits(case.pair, hints[case])]
    positives = len(repeats) + len(updates)
    log.info("%d pairs, %d positive, %d pass the screen", len(cases), positives, len(known))

    logits = scorer.relations([case.texts for case in known])
    loose = replace(unfitted, **_fit(logits, [hints[case] for case in known], known))
    _log_comparison(known, logits, hints, loose, len(updates))
    facts = sum(mark == "K" for notebook in notebooks for mark, _ in notebook.labels.values())
    mistakes = _mistakes([case for case in known if case.allowed == _UNRELATED], scorer, loose)
    mistakes["passing"] = _timing_mistakes(notebooks, scorer)
    limits = {
        name: max(least, _threshold(mistakes[name], facts)) for name, least in _LEAST_TO_ACT.items()
    }
    in_small_talk = max(limits["covers"], _chatter_threshold(scorer, loose))
    return replace(loose, **limits, in_small_talk=in_small_talk)


def _allowed(pair: Pair, notebook: Notebook) -> tuple[Label, ...]:
    def fact(note_id: str) -> str:
        mark, others = notebook.labels[note_id]
        return others[0] if mark == "S" else note_id

    def leads_to(note_id: str) -> set[str]:
        return {note_id}.union(*map(leads_to, notebook.labels[note_id][1]))

    older, newer = fact(pair.older.id), fact(pair.newer.id)
    (older_mark, older_by), (newer_mark, newer_by) = notebook.labels[older], notebook.labels[newer]
    if older == newer:
        return Label.SAME, Label.NEWER_COVERS, Label.OLDER_COVERS
    if newer in map(fact, older_by):
        return (Label.REPLACES,) if older_mark == "O" else (Label.NEWER_COVERS, Label.SAME)
    if older in map(fact, newer_by) and newer_mark == "D":
        return Label.OLDER_COVERS, Label.SAME
    is_open = leads_to(older) & leads_to(newer) or older_mark == "X"
    return () if is_open else _UNRELATED


def _fit(logits: list[list[float]], hints: list[Hint], cases: Sequence[Case]) -> dict[str, Any]:
    """Fit the weights of the two models, and a bias for each label, by maximum likelihood."""
    scores, allowed = torch.tensor(logits), [case.allowed for case in cases]
    repeat = torch.tensor([Hint(hint.repeat, 0.0).by_label() for hint in hints])
    update = torch.tensor([Hint(0.0, hint.update).by_label() for hint in hints])
    weights, biases = torch.tensor([1.0, 0.0, 0.0]), torch.zeros(len(Label))
    optimiser = torch.optim.Adam([weights.requires_grad_(), biases.requires_grad_()], 0.03)
    for _ in range(400):
        optimiser.zero_grad()
        pooled = torch.stack([scores, repeat, update], dim=-1) @ weights + biases
        # The notebooks do not tell some labels apart, so the biases are held towards zero.
        (surprise(pooled, allowed).sum() + biases.square().sum()).backward()
        optimiser.step()
    (reader, *screen), offsets = ([round(x, 3) for x in row.tolist()] for row in (weights, biases))
    # The notebooks mark no partial updates, and its own bias would draw chance from whole ones.
    offsets[Label.REPLACES_PART] = offsets[Label.REPLACES]
    return {"reader_weight": reader, "screen_weights": screen, "biases": offsets}


def _log_comparison(
    cases: Sequence[Case],
    logits: list[list[float]],
    hints: dict[Case, Hint],
    pooled: Calibration,
    updates: int,
) -> None:
    """Say how many updates each model finds alone, and both together, for a few false alarms."""
    alone = replace(pooled, screen_weights=[0.0, 0.0])
    rows = [(hints[case], row) for case, row in zip(cases, logits, strict=True)]
    scores = {
        "screen": [hint.update - max(hint.repeat, 0) for hint, _ in rows],
        "reader": [alone.chances(row)[Label.REPLACES] for _, row in rows],
        "both": [pooled.chances(row, hint)[Label.REPLACES] for hint, row in rows],
    }
    for name, found in scores.items():
        scored = list(zip(found, cases, strict=True))
        bar = sorted(score for score, case in scored if case.allowed == _UNRELATED)[-_ALARMS - 1]
        hits = sum(score > bar for score, case in scored if Label.REPLACES in case.allowed)
        log.info("%s: %d of %d updates at %d false alarms", name, hits, updates, _ALARMS)


def _mistakes(
    negatives: Sequence[Case], scorer: Scorer, loose: Calibration
) -> dict[str, list[float]]:
    """Return the confidence with which each true fact would be lost under loose thresholds."""
    lost: dict[str, dict[int, float]] = {
        name: defaultdict(float) for name in ("covers", "replaces")
    }
    verdicts = compare([case.pair for case in negatives], {}, scorer, loose)
    for case in negatives:
        verdict = verdicts[case.pair.key]
        if verdict.relation in (Relation.BOTH, Relation.UNSURE, Relation.PART_CONFLICT):
            continue
        loser = case.pair.newer if verdict.relation is Relation.OLDER_COVERS else case.pair.older
        if case.notebook.labels[loser.id][0] == "K":
            worst = lost["replaces" if verdict.relation is Relation.CONFLICT else "covers"]
            worst[loser.key] = max(worst[loser.key], verdict.confidence)
    return {name: list(worst.values()) for name, worst in lost.items()}


def _timing_mistakes(notebooks: Sequence[Notebook], scorer: Scorer) -> list[float]:
    at_risk = [
        note.text
        for notebook in notebooks
        for note in notebook.notes
        if notebook.labels[note.id][0] == "K"
        and (dates.last_day(note.text, note.day) or notebook.now) < notebook.now
    ]
    return torch.tensor(scorer.kinds(at_risk)).softmax(-1)[:, Kind.PLAN].tolist()


def _chatter_threshold(scorer: Scorer, loose: Calibration) -> float:
    """Return the lowest threshold for repeats that is precise enough on stores of small talk."""
    marks = {
        Pair(Note(older, older), Note(newer, newer)): mark
        for path in sorted(DATA.glob("pairs/calibration/*.txt"))
        for mark, older, newer in read_pairs(path)
    }
    verdicts = compare(list(marks), {}, scorer, loose)
    repeats = [
        (verdict.confidence, mark in _SAFE_MARKS[verdict.relation])
        for pair, mark in marks.items()
        if (verdict := verdicts[pair.key]).relation in _SAFE_MARKS
    ]
    for hundredths in range(round(100 * loose.in_small_talk), 100):
        safe = [is_safe for confidence, is_safe in repeats if 100 * confidence >= hundredths]
        log.info("small talk: %d of %d repeats right from 0.%d", sum(safe), len(safe), hundredths)
        if sum(safe) >= _CHATTER_PRECISION * len(safe):
            break
    return hundredths / 100


def _threshold(mistakes: list[float], facts: int) -> float:
    """Return the lowest threshold, in hundredths, that stays within the budget of lost facts."""
    over_budget = sorted(mistakes, reverse=True)[int(facts * _LOSS_BUDGET) :]
    return math.floor(100 * max(over_budget, default=0.0) + 1) / 100
