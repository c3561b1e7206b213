"""Weighs the signs that one note outdates another, before the reader and after it."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from memclean.core.notes import Note
from memclean.core.verdicts import Pair
from memclean.judges.embedded import signs
from memclean.judges.embedded.comparing import glance_at
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.models import PairModels, Texts
from training.corpus import Notebook
from training.linear import fit_linear

log = logging.getLogger(__name__)

_TO_READ = 0.015  # the reader then gets about two pairs a note
_LEAN = 0.35  # left out in turn, the realistic notebooks then have about 5% of true notes annotated
_FREEDOM = 0.3
_NOTE_SHARE = 1.5  # of an outdated note, among its pairs: one with many sources is found only once
_OUTDATED = "OPE"


@dataclass(frozen=True)
class Case:
    """A candidate pair. `note` is the one that would be annotated, and `mark` is its label."""

    note: str
    mark: str
    is_update: bool
    texts: Texts
    signs: signs.Signs


Cases = Mapping[str, Sequence[Case]]


def fit_outdating(
    notebooks: Mapping[str, Notebook],
    candidates: Callable[[Sequence[Note]], list[Pair]],
    models: PairModels,
    limits: Calibration,
) -> Calibration:
    # Sentences are chosen by the screen alone, so that the result does not depend on the last one.
    plain = replace(limits, gate={"update": 1.0})
    cases = {name: _cases(each, candidates, models, plain) for name, each in notebooks.items()}
    limits = replace(limits, gate=_weights(cases), to_read=_TO_READ, lean=_LEAN)
    read = {name: _read(some, models, limits) for name, some in cases.items()}
    for name, notebook in notebooks.items():
        others = _weights({other: some for other, some in read.items() if other != name})
        _log_left_out(name, notebook, read[name], others)
    return replace(limits, outdates=_weights(read))


def _cases(
    notebook: Notebook,
    candidates: Callable[[Sequence[Note]], list[Pair]],
    models: PairModels,
    limits: Calibration,
) -> list[Case]:
    def present(note_id: str) -> set[str]:
        return set().union(*map(present, notebook.labels[note_id][1])) or {note_id}

    pairs = candidates([note for note in notebook.notes if notebook.labels[note.id][0] != "J"])
    cases = []
    for glance in glance_at(pairs, models, limits):
        stale, source = glance.pair[:2][:: -1 if glance.is_echo else 1]
        mark, other = notebook.labels[stale.id][0], notebook.labels[source.id][0]
        is_related = bool(present(stale.id) & present(source.id))
        # The labels do not say how two outdated values of one fact stand to an echo of either.
        if not (is_related and other in _OUTDATED and (mark not in "OP" or other == "E")):
            is_update = is_related and mark in _OUTDATED
            cases.append(Case(stale.id, mark, is_update, glance.texts, glance.signs))
    return cases


def _read(cases: Sequence[Case], models: PairModels, limits: Calibration) -> list[Case]:
    passed = [case for case in cases if limits.may_outdate(case.signs)]
    logits = models.relations([case.texts for case in passed])
    return [
        replace(case, signs=signs.after_reading(case.signs, row))
        for case, row in zip(passed, logits, strict=True)
    ]


def _weights(cases: Cases) -> dict[str, float]:
    pooled = [case for some in cases.values() for case in some]
    names = [name for name in pooled[0].signs if name != "bias"]
    rows = np.array([[case.signs[name] for name in names] for case in pooled], np.float32)
    sources = Counter(case.texts[0] for case in pooled if case.is_update)
    shares = [_NOTE_SHARE / sources[case.texts[0]] if case.is_update else 1.0 for case in pooled]
    weights, bias = fit_linear(rows, [case.is_update for case in pooled], _FREEDOM, shares)
    named = {"bias": bias, **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 3) for name, weight in named.items()}


def _log_left_out(
    name: str, notebook: Notebook, cases: Sequence[Case], weights: Mapping[str, float]
) -> None:
    def notes(some: Iterable[Case]) -> int:
        return len({case.note for case in some})

    due = sum(mark in _OUTDATED for mark, _ in notebook.labels.values())
    log.info("%s: %d pairs read, %d outdated notes", name, len(cases), due)
    for bar in (_LEAN - 0.1, _LEAN, _LEAN + 0.1):
        leaning = [case for case in cases if signs.chance(weights, case.signs) >= bar]
        found = notes(case for case in leaning if case.is_update)
        wrong = notes(case for case in leaning if case.mark in "KS")
        log.info("  left out, from %.2f: %d found, %d true notes annotated", bar, found, wrong)
