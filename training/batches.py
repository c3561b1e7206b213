"""Groups the reader's examples by length, so that no work goes into padding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from memclean.core.paging import pages
from memclean.models.vocabulary import Vocabulary
from training.examples import Example
from training.networks.reader import HEADS

_TOKENS = 450  # of a batch


class Batch(NamedTuple):
    head: str
    examples: list[Example]
    vocabulary: Vocabulary

    def words(self) -> Tensor:
        ids = (self.vocabulary.tokens(*reversed(each.texts)) for each in self.examples)
        return torch.from_numpy(np.concatenate(list(map(self.vocabulary.words, ids))))


def of_one_length(examples: Iterable[Example], vocabulary: Vocabulary) -> list[Batch]:
    alike: dict[tuple[str, int], list[Example]] = defaultdict(list)
    for each in examples:
        alike[HEADS[len(each.texts)], len(vocabulary.tokens(*reversed(each.texts)))].append(each)
    return [
        Batch(head, part, vocabulary)
        for (head, length), some in alike.items()
        for part in pages(some, max(1, _TOKENS // length))
    ]
