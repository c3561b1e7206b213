"""Trains the linear heads for single notes: two for junk, afterwards, and small talk."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from memclean.judges.embedded import worth
from memclean.language.boilerplate import boilerplate
from training.examples import Memory
from training.linear import fit_linear

_FACTS_DRAWN, _FACTS_MINED = 4000, 2500
_FACT_WEIGHT, _MINING_WEIGHT = 0.1, 0.003  # there are thirty plain facts to each piece of junk
_SMALL_TALK_DRAWN = 8000  # of each kind, so that a logit over zero means "more like small talk"
_DATED = {"passing": True, "milestone": False, "lasting": False, "standing": False, "event": False}

Head = tuple[NDArray[np.float64], float]
Labels = Mapping[str, bool]


def fit_heads(
    memories: Sequence[Memory], states: Mapping[str, Tensor], chance: random.Random
) -> dict[str, Tensor]:
    def by_meaning(labels: Labels, freedom: float) -> Head:
        rows = np.stack([worth.meaning(states[text].numpy()) for text in labels])
        return fit_linear(rows, list(labels.values()), freedom)

    # Only single notes and notebooks were written with junk in mind. All else is a plain fact.
    told = [m for m in memories if m.origin.form in ("single-notes", "notebooks")]
    labels = {t: label for m in told for t, label in m.worth.items() if not boilerplate(t)}
    junk = {text: label == "junk" for text, label in labels.items() if label != "echo"}
    facts = [
        t for m in memories for t, label in m.worth.items() if label == "keep" and t not in labels
    ]

    # Wording is cheap, so it learns from every fact, and picks those that meaning must see.
    rows = _wordings([*junk, *facts])
    keenness = rows[len(junk) :] @ _by_wording(rows, junk, _MINING_WEIGHT)[0]
    shown = [facts[at] for at in np.argsort(-keenness)[:_FACTS_MINED]]
    shown += _some(facts, _FACTS_DRAWN, chance)
    chat = {
        text: is_chat
        for is_chat in (True, False)
        for text in _some(
            [t for m in memories if m.origin.small_talk is is_chat for t in m.worth],
            _SMALL_TALK_DRAWN,
            chance,
        )
    }
    heads = {
        "junk_wording": _by_wording(rows, junk, _FACT_WEIGHT),
        "junk": by_meaning(junk | dict.fromkeys(shown, False), 0.005),
        "afterwards": by_meaning({t: _DATED[k] for t, k in labels.items() if k in _DATED}, 0.005),
        "small_talk": by_meaning(chat, 0.002),
    }
    return {
        f"{name}.{part}": torch.tensor(values, dtype=torch.float32)
        for name, head in heads.items()
        for part, values in zip(("weight", "bias"), head, strict=True)
    }


def _by_wording(rows: csr_matrix, junk: Labels, fact_weight: float) -> Head:
    """The rows are those of the labelled notes, and then of the facts."""
    facts = rows.shape[0] - len(junk)
    model = LogisticRegression(C=30, solver="liblinear", dual=True, random_state=0)
    model.fit(rows, [*junk.values(), *[False] * facts], [1.0] * len(junk) + [fact_weight] * facts)
    return model.coef_[0], float(model.intercept_[0])


def _wordings(texts: Sequence[str]) -> csr_matrix:
    buckets = list(map(worth.wording, texts))
    counts = np.array(list(map(len, buckets)))
    cells = np.repeat(np.maximum(counts, 1) ** -0.5, counts), np.concatenate(buckets)
    return csr_matrix((*cells, np.cumsum([0, *counts])), shape=(len(texts), worth.BUCKETS))


def _some(texts: list[str], count: int, chance: random.Random) -> list[str]:
    return chance.sample(texts, min(count, len(texts)))
