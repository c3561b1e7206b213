"""The signs that one note outdates another. They depend on the two texts alone."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from memclean.judges.embedded.labels import REPEATS, UPDATES, Hint, Label, log_sum
from memclean.judges.embedded.models import Models, Texts
from memclean.language import lexicon, wording
from memclean.language.figures import figures

Signs = dict[str, float]

_NAMES_ENOUGH = 2
_PARTS_COUNTED = 5  # of a note; with no limit, no sentence of a very long one would ever be read


class _Traits(NamedTuple):
    names: set[str]
    figures: frozenset[str]
    announces_change: bool
    is_dated: bool


def before_reading(pairs: Sequence[Texts], models: Models) -> list[Signs]:
    """Return all that can be told without the reader, which costs 300 times as much."""
    lengths = {text: models.length(text) for text in {text for pair in pairs for text in pair}}
    rows = zip(pairs, models.screen(pairs), strict=True)
    return [_signs(texts, hint, lengths) for texts, hint in rows]


def among(signs: Signs, *parts: int) -> Signs:
    """Allow for the choice of sentences: the best of many looks like an update by chance."""
    return signs | {"choices": sum(math.log(min(count, _PARTS_COUNTED)) for count in parts)}


def after_reading(signs: Signs, logits: Sequence[float]) -> Signs:
    """Add the reader's odds of an update, in whole or in part, against all else."""
    return signs | {"reader": log_sum(logits, UPDATES) - log_sum(logits, (*REPEATS, Label.BOTH))}


def hint_in(signs: Signs) -> Hint:
    return Hint(signs["repeat"], signs["update"])


def chance(weights: Mapping[str, float], signs: Signs) -> float:
    return logistic(sum(weight * signs[name] for name, weight in weights.items()))


def logistic(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


def _signs(texts: Texts, hint: Hint, lengths: Mapping[str, int]) -> Signs:
    older, newer = map(_traits, texts)
    return {
        "bias": 1.0,
        "choices": 0.0,
        **hint._asdict(),
        "shared_names": min(len(older.names & newer.names), _NAMES_ENOUGH),
        "own_figures": bool(older.figures - newer.figures and newer.figures - older.figures),
        "announces_change": newer.announces_change,
        "older_is_dated": older.is_dated,
        "older_length": math.log1p(lengths[texts[0]]),
        "newer_length": math.log1p(lengths[texts[1]]),
    }


@lru_cache(maxsize=1 << 14)
def _traits(text: str) -> _Traits:
    calendar = lexicon.calendar_words(text)
    names = {name for name in wording.names(text) if not lexicon.is_calendar_word(name, text)}
    return _Traits(names, figures(text), wording.announces_change(text), bool(calendar))
