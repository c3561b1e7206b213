"""Trains the linear head that tells small talk. A note's label is the kind of file it is in."""

from __future__ import annotations

import re
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from memclean.judges.embedded.small_talk import features
from training.cache import Cache
from training.corpus import DATA, read_pairs, read_threads

_SMALL_TALK_THREADS = re.compile(r"-(?:fragments|scraps|contained)-")
_DECAY = 3e-5


def fit_small_talk(public_facts: Sequence[str], cache: Cache) -> dict[str, Tensor]:
    """Weigh the two kinds equally, so that a logit over zero means "more like small talk"."""
    is_small_talk = dict.fromkeys(public_facts, False)
    for path in sorted(DATA.glob("threads/*.txt")):
        texts = (text for thread in read_threads(path) for _, text in thread)
        is_small_talk |= dict.fromkeys(texts, bool(_SMALL_TALK_THREADS.search(path.name)))
    for path in sorted(DATA.glob("pairs/*.txt")):
        is_small_talk |= {text: True for _, *both in read_pairs(path) for text in both}
    rows = features(cache.token_states(list(is_small_talk)))
    wanted = torch.tensor(list(is_small_talk.values()), dtype=torch.float32)
    balance = (1 - wanted).sum() / wanted.sum()

    weight, bias = (torch.zeros(shape, requires_grad=True) for shape in ((1, rows.shape[1]), 1))
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = functional.linear(rows, weight, bias)[:, 0]
        miss = functional.binary_cross_entropy_with_logits(logits, wanted, pos_weight=balance)
        total = miss + _DECAY * weight.square().sum()
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return {"weight": weight.detach(), "bias": bias.detach()}
