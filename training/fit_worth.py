"""Trains the heads for single notes: two for junk, and one for what is worthless afterwards."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
import torch
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from memclean.judges.embedded import worth
from memclean.language.boilerplate import boilerplate
from memclean.language.dates import last_day
from training.corpus import DATA, Notebook, read_marked, read_pairs, read_threads
from training.linear import Rows, fit_linear

_FACTS_DRAWN = 2000
_FACTS_MINED = 1500
_FACT_WEIGHT = 0.15  # there are fifty plain facts to each piece of junk
_MINING_WEIGHT = 0.003

Examples = Sequence[tuple[str, bool]]
Meanings = Callable[[Sequence[str]], Rows]


def fit_worth(notebooks: Mapping[str, Notebook], meanings: Meanings) -> dict[str, Tensor]:
    heads = {**_fit_junk(notebooks, meanings), "afterwards": _fit_afterwards(notebooks, meanings)}
    return {
        f"{name}.{part}": torch.tensor(values, dtype=torch.float32)
        for name, head in heads.items()
        for part, values in zip(("weight", "bias"), head, strict=True)
    }


def junk_in(notebook: Notebook) -> Examples:
    notes = (note for note in notebook.notes if not boilerplate(note.text))
    return [(note.text, notebook.labels[note.id][0] == "J") for note in notes]


def dated_in(notebook: Notebook) -> Examples:
    marked = ((note, notebook.labels[note.id][0]) for note in notebook.notes)
    return [
        (note.text, mark == "X")
        for note, mark in marked
        if mark == "X" or (mark != "J" and last_day(note.text, note.day))
    ]


def _fit_junk(
    notebooks: Mapping[str, Notebook], meanings: Meanings
) -> dict[str, tuple[Rows, float]]:
    """Wording is cheap, so it learns from every fact, and picks those that meaning must see."""
    examples = [(text, label == "junk") for label, text in read_marked("worth")]
    examples += [(text, False) for _, text in read_marked("afterwards")]
    examples += [example for notebook in notebooks.values() for example in junk_in(notebook)]
    anchors, facts, fact_rows = _facts()
    rows = vstack([_wordings([text for text, _ in examples]), fact_rows])
    wanted = [is_junk for _, is_junk in examples] + [False] * len(facts)

    def by_wording(fact_weight: float) -> tuple[Rows, float]:
        model = LogisticRegression(C=30, solver="liblinear", dual=True, random_state=0)
        model.fit(rows, wanted, [1.0] * len(examples) + [fact_weight] * len(facts))
        return model.coef_[0], float(model.intercept_[0])

    hardest = np.argsort(-(fact_rows @ by_wording(_MINING_WEIGHT)[0]))[:_FACTS_MINED]
    shown = [*random.Random(0).sample(anchors, _FACTS_DRAWN), *(facts[at] for at in hardest)]
    seen = [*examples, *((text, False) for text in shown)]
    return {"junk_wording": by_wording(_FACT_WEIGHT), "junk_meaning": _fit(seen, meanings, 0.01)}


def _fit_afterwards(notebooks: Mapping[str, Notebook], meanings: Meanings) -> tuple[Rows, float]:
    examples = [(text, label == "passing") for label, text in read_marked("afterwards")]
    examples += [example for notebook in notebooks.values() for example in dated_in(notebook)]
    return _fit(examples, meanings, 0.005)


def _fit(examples: Examples, meanings: Meanings, freedom: float) -> tuple[Rows, float]:
    return fit_linear(meanings([text for text, _ in examples]), [y for _, y in examples], freedom)


@cache
def _facts() -> tuple[list[str], list[str], csr_matrix]:
    """Return the threads' anchors, and true notes of every style with their wordings."""
    paths = sorted(DATA.glob("threads/*.txt"))
    marked = [line for path in paths for thread in read_threads(path) for line in thread]
    chat = (pair for path in sorted(DATA.glob("pairs/*.txt")) for pair in read_pairs(path))
    facts = [text for mark, text in marked if mark in "@>~+"]
    facts = list(dict.fromkeys([*facts, *(text for _, *both in chat for text in both)]))
    return [text for mark, text in marked if mark == "@"], facts, _wordings(facts)


def _wordings(texts: Sequence[str]) -> csr_matrix:
    buckets = list(map(worth.wording, texts))
    counts = np.array(list(map(len, buckets)))
    cells = np.repeat(np.maximum(counts, 1) ** -0.5, counts), np.concatenate(buckets)
    return csr_matrix((*cells, np.cumsum([0, *counts])), shape=(len(texts), worth.BUCKETS))
