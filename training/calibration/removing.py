"""Fits the chances on which notes are removed, and sets each bar by the facts it would lose."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch

from memclean.core.notes import Note
from memclean.core.verdicts import COVERS, Pair, Relation
from memclean.judges.embedded import signs
from memclean.judges.embedded.comparing import compare
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.labels import REPEATS, Hint, Label
from memclean.judges.embedded.models import Models
from memclean.judges.embedded.passages import MAX_TOKENS
from training.calibration.trials import Trial
from training.corpus import FACTS, UNRELATED, read_pairs
from training.learning import surprise
from training.manifest import data_sets

log = logging.getLogger(__name__)

_SCREEN_MISSES = Hint(repeat=0.03, update=0.05)  # the shares that it may turn away
# For each kind of removal: the share of true facts that it may cost, and the lowest bar. The
# notebooks hold too few mistakes to justify going under that.
_BUDGETS = {"covers": (0.0005, 0.85), "replaces": (0.002, 0.8)}
_PASSING = 0.8
_REVIEW = 0.1
_LOOSE_REPEAT = -1.0  # a hint
_LEAST_IN_SMALL_TALK = 0.97  # real small talk is harder than the model-written kind
_CHATTER_PRECISION = 0.95
# The marks of a labelled pair under which each repeat loses nothing; of equals, the longer stays.
_SAFE_MARKS = {Relation.SAME: "=+-", Relation.NEWER_COVERS: "=+", Relation.OLDER_COVERS: "=-"}
_NO_LOSS = {(), *((label,) for label in REPEATS)}


class Case(NamedTuple):
    pair: Pair
    allowed: tuple[Label, ...]
    signs: signs.Signs

    @property
    def hint(self) -> Hint:
        return signs.hint_in(self.signs)


def unfitted(trials: Sequence[Trial], models: Models) -> Calibration:
    """Return the screen's bars, and the lowest of all the others."""
    related = _labelled(trials, models)
    repeats = [case.hint.repeat for case in related if case.allowed[0] in REPEATS]
    updates = [case.hint.update for case in related if Label.REPLACES in case.allowed]
    bars = zip((repeats, updates), _SCREEN_MISSES, strict=True)
    return Calibration(
        screen=[round(sorted(hints)[int(len(hints) * share)], 2) for hints, share in bars],
        reader_weight=1.0,
        screen_weights=[0.0, 0.0],
        biases=[0.0] * len(Label),
        passing=_PASSING,
        review=_REVIEW,
        loose_repeat=_LOOSE_REPEAT,
        in_small_talk=_LEAST_IN_SMALL_TALK,
        **{name: least for name, (_, least) in _BUDGETS.items()},
    )


def fit_removing(trials: Sequence[Trial], models: Models, limits: Calibration) -> Calibration:
    read = [
        case
        for case in _labelled(trials, models)
        if limits.may_repeat(case.pair, case.hint) or limits.may_outdate(case.signs)
    ]
    loose = replace(limits, **_pooling(read, models))
    facts = sum(mark in FACTS for trial in trials for mark in trial.notebook.marks.values())
    lost: dict[str, dict[str, float]] = {name: {} for name in _BUDGETS}
    for trial in trials:
        for name, text, chance in _lost(trial, models, loose):
            lost[name][text] = max(chance, lost[name].get(text, 0))
    bars = {}
    for name, (budget, least) in _BUDGETS.items():
        worst = sorted(lost[name].items(), key=lambda each: -each[1])
        for text, chance in worst[:8]:
            log.info("%s would lose, at %.3f: %s", name, chance, text)
        too_many = [chance for _, chance in worst[int(facts * budget) :]]
        bars[name] = max(least, math.floor(100 * max(too_many, default=0) + 1) / 100)
    in_small_talk = max(bars["covers"], _chatter_bar(models, loose))
    return replace(loose, **bars, in_small_talk=in_small_talk)


def _labelled(trials: Sequence[Trial], models: Models) -> list[Case]:
    known = [
        (pair, allowed)
        for trial in trials
        for pair in trial.pairs
        if max(map(models.length, _texts(pair))) <= MAX_TOKENS
        and (allowed := trial.notebook.relation(pair.older.id, pair.newer.id))
    ]
    seen = signs.before_reading([_texts(pair) for pair, _ in known], models)
    return [Case(*each, found) for each, found in zip(known, seen, strict=True)]


def _texts(pair: Pair) -> tuple[str, str]:
    return pair.older.text, pair.newer.text


def _pooling(read: Sequence[Case], models: Models) -> dict[str, Any]:
    """Fit the weights of the two models, and a bias for each label, by maximum likelihood."""
    scores = torch.tensor(models.relations([_texts(pair) for pair, _, _ in read]))
    repeat = torch.tensor([Hint(case.hint.repeat, 0.0).by_label() for case in read])
    update = torch.tensor([Hint(0.0, case.hint.update).by_label() for case in read])
    # A plain notebook marks a partly outdated note as true, and equal copies may differ a little.
    widened = {UNRELATED: (Label.BOTH, Label.REPLACES_PART), (Label.SAME,): REPEATS}
    allowed = [widened.get(case.allowed, case.allowed) for case in read]
    weights, biases = torch.tensor([1.0, 0.0, 0.0]), torch.zeros(len(Label))
    optimiser = torch.optim.Adam([weights.requires_grad_(), biases.requires_grad_()], 0.03)
    for _ in range(400):
        optimiser.zero_grad()
        pooled = torch.stack([scores, repeat, update], dim=-1) @ weights + biases
        # The notebooks do not tell some labels apart, so the biases are held towards zero.
        (surprise(pooled, allowed).sum() + biases.square().sum()).backward()
        optimiser.step()
    (reader, *screen), offsets = ([round(x, 3) for x in row.tolist()] for row in (weights, biases))
    # Its own bias would draw chance from whole updates, since it also stands in for "both".
    offsets[Label.REPLACES_PART] = offsets[Label.REPLACES]
    return {"reader_weight": reader, "screen_weights": screen, "biases": offsets}


def _lost(trial: Trial, models: Models, loose: Calibration) -> Iterator[tuple[str, str, float]]:
    """Yield the bar's name, the note and the chance, for each true note that would go."""
    notebook = trial.notebook
    pairs = [
        p for p in trial.pairs if notebook.relation(p.older.id, p.newer.id)[:1] not in _NO_LOSS
    ]
    verdicts = compare(pairs, {}, models, loose)
    for pair in pairs:
        verdict = verdicts[pair.key]
        loser = pair.newer if verdict.relation is Relation.OLDER_COVERS else pair.older
        if notebook.marks[loser.id] not in FACTS:
            continue
        if verdict.relation in COVERS:
            yield "covers", loser.text, verdict.confidence
        # Notes of several clauses are annotated by default; no bar makes their removal safe.
        elif verdict.relation is Relation.CONFLICT and not trial.is_realistic:
            yield "replaces", loser.text, verdict.confidence


def _chatter_bar(models: Models, loose: Calibration) -> float:
    """Return the lowest bar for repeats that is precise enough on stores of small talk."""
    marks = {
        Pair(Note(older, older), Note(newer, newer)): mark
        for data_set in data_sets("calibration")
        for path in (data_set.paths if data_set.form == "pairs" else ())
        for mark, older, newer in read_pairs(path)
    }
    verdicts = compare(list(marks), {}, models, loose)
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
