"""Packing pairs and single notes into the requests of a judge that reads pairs."""

from collections.abc import Sequence
from itertools import zip_longest

from memclean.core.paging import pages
from memclean.core.verdicts import Pass, Request

_PAIR_BATCH = 1024  # few pass the screen, and the reader sorts those by length


def batches(work: Sequence[Request]) -> list[Request]:
    """Cut a round for a judge that reads pairs. Look-alikes go first, and thin out the rest."""
    pairs = [pair for part in work for pair in part.pairs]
    first = min({pair.found_by for pair in pairs}, key=list(Pass).index, default=None)
    pairs = [pair for pair in pairs if pair.found_by is first]
    asks = [ask for part in work for ask in part.asks]
    samples = {scope: sample for part in work for scope, sample in part.samples.items()}
    cuts = zip_longest(pages(pairs, _PAIR_BATCH), pages(asks, _PAIR_BATCH), fillvalue=())
    return [Request(tuple(some), tuple(asked), work[0].questions, samples) for some, asked in cuts]
