"""Pairs the notes of one memory that look alike and are about different facts."""

from __future__ import annotations

import torch

from memclean.cleaning.neighbours import nearest_by_words
from training.corpus import UNRELATED
from training.examples import Example, Memory
from training.learning import halved_precision
from training.lessons import ALONE, Corpus, Lessons, Source, Tokens
from training.networks.reader import MiniLM

_BY_MEANING, _BY_WORDS = 8, 4
_REALISTIC_TIMES = 2


def neighbours(corpus: Corpus, tokens: Tokens, embedder: MiniLM) -> Lessons:
    rows = []
    for number, memory in enumerate(corpus.memories):
        if texts := list(memory.facts):
            places = torch.tensor([corpus.texts[text] for text in texts], device=corpus.device)
            ids, _, mask = tokens.inputs(torch.full_like(places, ALONE), places)
            with torch.no_grad(), halved_precision(corpus.device):
                vectors = embedder(embedder.look_up(ids), mask)
            found = _look_alikes(memory, torch.nn.functional.normalize(vectors.float().cpu()))
            rows += ((Example(pair, UNRELATED), number, Source.NEIGHBOURS) for pair in found)
    return corpus.tabulate(rows)


def _look_alikes(memory: Memory, vectors: torch.Tensor) -> list[tuple[str, str]]:
    texts, facts = list(memory.facts), list(memory.facts.values())
    times = _REALISTIC_TIMES if memory.origin.realistic else 1
    nearest = (vectors @ vectors.T).topk(min(len(texts), 1 + times * _BY_MEANING)).indices
    ends = [(at, other) for at, row in enumerate(nearest.tolist()) for other in row]
    ends += nearest_by_words(texts, times * _BY_WORDS).T.tolist()
    ordered = sorted({(min(pair), max(pair)) for pair in ends})
    return [(texts[a], texts[b]) for a, b in ordered if facts[a] != facts[b]]
