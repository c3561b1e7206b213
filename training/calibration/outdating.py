"""Weighs the signs that one note outdates another, before the reader and after it."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from memclean.judges.embedded import signs
from memclean.judges.embedded.comparing import glance_at
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.models import Models, Texts
from training.calibration.trials import Trial
from training.corpus import OUTDATED, Mark
from training.linear import fit_linear

log = logging.getLogger(__name__)

_READ_PER_NOTE = 1.0  # pairs; this sets the judge's speed
_TRUE_NOTES_ANNOTATED = 0.04
_LEAST_LEAN = 0.15
_FREEDOM = 0.3
_NOTE_SHARE = 1.5  # of an outdated note, among its pairs: one with many sources is found only once
_PLAIN_SHARE = 0.3
_TRUE = (Mark.KEEP, Mark.SAME)


@dataclass(frozen=True)
class Case:
    """A candidate pair. `note` is the one that would be annotated, and `mark` is its label."""

    trial: Trial
    note: str
    mark: Mark
    is_update: bool
    texts: Texts
    signs: signs.Signs


def fit_outdating(trials: Sequence[Trial], models: Models, limits: Calibration) -> Calibration:
    cases = [case for trial in trials for case in _cases(trial, models, limits)]
    realistic = [trial for trial in trials if trial.is_realistic]
    gate = _weights(cases)
    chances = sorted(signs.chance(gate, c.signs) for c in cases if c.trial.is_realistic)
    readings = int(_READ_PER_NOTE * sum(len(trial.notebook.notes) for trial in realistic))
    limits = replace(limits, gate=gate, to_read=round(chances[-readings], 4))
    read = _read([case for case in cases if limits.may_outdate(case.signs)], models)
    outdates = _weights(read)
    lean = _lean([case for case in read if case.trial.is_realistic], realistic, outdates)
    for trial in trials:
        own = [case for case in read if case.trial is trial]
        leaning = [case for case in own if signs.chance(outdates, case.signs) >= lean]
        log.info(
            "%s: of %d outdated notes, %d are read and %d found; %d true ones are annotated",
            trial.name,
            sum(mark in OUTDATED for mark in trial.notebook.marks.values()),
            _notes(case for case in own if case.is_update),
            _notes(case for case in leaning if case.is_update),
            _notes(case for case in leaning if case.mark in _TRUE),
        )
    return replace(limits, outdates=outdates, lean=lean)


def _cases(trial: Trial, models: Models, limits: Calibration) -> list[Case]:
    notebook, cases = trial.notebook, []
    for glance in glance_at(trial.pairs, models, limits):
        stale, source = glance.pair[:2][:: -1 if glance.is_echo else 1]
        mark, other = notebook.marks[stale.id], notebook.marks[source.id]
        is_related = bool(notebook.present(stale.id) & notebook.present(source.id))
        # The labels do not say how two outdated values of one fact stand to an echo of either.
        is_open = other in OUTDATED and (mark not in OUTDATED or Mark.ECHO in (mark, other))
        if not (is_related and is_open):
            is_update = is_related and mark in OUTDATED
            cases.append(Case(trial, stale.id, mark, is_update, glance.texts, glance.signs))
    return cases


def _read(cases: Sequence[Case], models: Models) -> list[Case]:
    logits = models.relations([case.texts for case in cases])
    return [
        replace(case, signs=signs.after_reading(case.signs, row))
        for case, row in zip(cases, logits, strict=True)
    ]


def _weights(cases: Sequence[Case]) -> dict[str, float]:
    names = [name for name in cases[0].signs if name != "bias"]
    rows = np.array([[case.signs[name] for name in names] for case in cases])
    sources = Counter(case.texts[0] for case in cases if case.is_update)
    shares = [
        (_NOTE_SHARE / sources[case.texts[0]] if case.is_update else 1.0)
        * (1.0 if case.trial.is_realistic else _PLAIN_SHARE)
        for case in cases
    ]
    weights, bias = fit_linear(rows, [case.is_update for case in cases], _FREEDOM, shares)
    named = {"bias": bias, **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 3) for name, weight in named.items()}


def _lean(cases: Sequence[Case], trials: Sequence[Trial], weights: Mapping[str, float]) -> float:
    """Return the lowest bar at which few enough true notes are annotated."""
    true = sum(mark in _TRUE for trial in trials for mark in trial.notebook.marks.values())
    wrong = [(signs.chance(weights, case.signs), case) for case in cases if case.mark in _TRUE]
    return next(
        bar
        for bar in (hundredths / 100 for hundredths in range(round(100 * _LEAST_LEAN), 101))
        if _notes(case for chance, case in wrong if chance >= bar) <= _TRUE_NOTES_ANNOTATED * true
    )


def _notes(cases: Iterable[Case]) -> int:
    return len({(case.trial, case.note) for case in cases})
