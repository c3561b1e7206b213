"""Pairs the notes of one memory that look alike and are about different facts."""

from collections.abc import Mapping

import torch
from torch import Tensor

from memclean.cleaning.neighbours import nearest_by_words
from training.corpus import UNRELATED
from training.examples import Example, Memory

_BY_MEANING, _BY_WORDS = 6, 3
_REALISTIC_TIMES = 3


def neighbours(memory: Memory, states: Mapping[str, Tensor]) -> list[Example]:
    if not memory.facts:
        return []
    texts, facts = list(memory.facts), list(memory.facts.values())
    means = torch.stack([states[text].chunk(2, -1)[1].float().mean(0) for text in texts])
    vectors = torch.nn.functional.normalize(means)
    times = _REALISTIC_TIMES if memory.origin.realistic else 1
    nearest = (vectors @ vectors.T).topk(min(len(texts), 1 + times * _BY_MEANING)).indices
    ends = [(at, other) for at, row in enumerate(nearest.tolist()) for other in row]
    ends += nearest_by_words(texts, times * _BY_WORDS).T.tolist()
    ordered = sorted({(min(pair), max(pair)) for pair in ends})
    return [Example((texts[a], texts[b]), UNRELATED) for a, b in ordered if facts[a] != facts[b]]
