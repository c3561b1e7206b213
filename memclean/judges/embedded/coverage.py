"""Reads sentence by sentence whether one note says all that another does."""

from collections.abc import Sequence
from itertools import pairwise

from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.labels import Hint, Label
from memclean.judges.embedded.models import Models, Texts
from memclean.judges.embedded.passages import statements
from memclean.language.wording import normalise


def covered(removed: str, kept: str, models: Models, limits: Calibration) -> float:
    """Return the chance that `kept` holds the least likely of the other note's sentences."""
    offered = statements(kept, models.length)
    verbatim = set(map(normalise, [*offered, *_in_twos(offered)]))
    least_hint = Hint(*limits.screen).repeat
    matches: list[tuple[Texts, Hint]] = []
    for sentence in statements(removed, models.length):
        if normalise(sentence) not in verbatim:
            (_, nearest), hint = _best_match(sentence, offered, models)
            if hint.repeat < least_hint:
                return 0.0
            at = offered.index(nearest)
            widened = [nearest, *_in_twos(offered[max(0, at - 1) : at + 2])]
            matches.append(_best_match(sentence, widened, models))
    least = 1.0
    for texts, hint in sorted(matches, key=lambda match: match[1].repeat):
        chance = limits.chances(models.relations([texts])[0], hint)
        least = min(least, chance[Label.SAME] + chance[Label.NEWER_COVERS])
        if least < limits.covers:
            break
    return least


def _in_twos(sentences: Sequence[str]) -> list[str]:
    """Another note may have put two sentences in one."""
    return list(map(" ".join, pairwise(sentences)))


def _best_match(sentence: str, offered: Sequence[str], models: Models) -> tuple[Texts, Hint]:
    pairs = [(sentence, window) for window in offered]
    return max(zip(pairs, models.screen(pairs), strict=True), key=lambda match: match[1].repeat)
