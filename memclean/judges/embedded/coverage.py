"""Reads sentence by sentence whether one note says all that another does."""

from collections.abc import Sequence

from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.labels import Hint, Label
from memclean.judges.embedded.models import Models, Texts
from memclean.judges.embedded.passages import statements, windows
from memclean.language.wording import normalise


def covered(removed: str, kept: str, models: Models, limits: Calibration) -> float:
    """Return the chance that `kept` holds the least likely of the other note's sentences."""
    offered = windows(kept, models.length)
    verbatim = set(map(normalise, offered))
    matches: list[tuple[Texts, Hint]] = []
    for sentence in statements(removed, models.length):
        if normalise(sentence) not in verbatim:
            matches.append(_best_match(sentence, offered, models))
            if matches[-1][1].repeat < Hint(*limits.screen).repeat:
                return 0.0
    least = 1.0
    for texts, hint in sorted(matches, key=lambda match: match[1].repeat):
        chance = limits.chances(models.relations([texts])[0], hint)
        least = min(least, chance[Label.SAME] + chance[Label.NEWER_COVERS])
        if least < limits.covers:
            break
    return least


def _best_match(sentence: str, offered: Sequence[str], models: Models) -> tuple[Texts, Hint]:
    pairs = [(sentence, window) for window in offered]
    return max(zip(pairs, models.screen(pairs), strict=True), key=lambda match: match[1].repeat)
