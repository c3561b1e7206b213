"""Choosing the few doubts that are worth a person's time."""

from collections.abc import Sequence
from dataclasses import replace

from memclean.core.plans import Cause, Kind, Skip

_WORTH_ASKING = 0.5


def few_for_review(skips: Sequence[Skip], most: int) -> list[Skip]:
    """Leave out all but the likeliest. A note that may be outdated comes before a spare copy."""

    def weight(skip: Skip) -> tuple[bool, float]:
        return skip.kind is Kind.SUPERSEDED, skip.confidence or 0

    likely = (skip for skip in skips if skip.for_review and weight(skip)[1] >= _WORTH_ASKING)
    asked = set(sorted(likely, key=weight, reverse=True)[:most])
    return [skip if skip in asked else _left_out(skip) for skip in skips]


def _left_out(skip: Skip) -> Skip:
    if skip.cause in (Cause.UNSURE, Cause.MINOR_DOUBT):
        return replace(skip, cause=Cause.MINOR_DOUBT, left_out=True)
    return replace(skip, left_out=skip.for_review)
