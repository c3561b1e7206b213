"""The questions about single notes that the reader was trained for."""

from collections.abc import Callable, Sequence
from itertools import chain
from statistics import fmean

from memclean.core.verdicts import NO, NoteVerdict, Says
from memclean.judges.embedded import decide
from memclean.judges.embedded.decide import Calibration, Logits
from memclean.judges.embedded.models import Models
from memclean.judges.embedded.passages import Length, claims, statements
from memclean.language.echoes import recalls

_JUNK = "It holds nothing worth recalling a week later."
_CAUTION = [Says.NO, Says.UNSURE, Says.YES]


def passing(texts: Sequence[str], models: Models, limits: Calibration) -> list[NoteVerdict]:
    """A long note passes only if all of it does."""

    def verdict(parts: Sequence[Logits]) -> NoteVerdict:
        said = (decide.passing(part, limits) for part in parts)
        return min(said, key=lambda each: (_CAUTION.index(each.says), each.confidence))

    return list(map(verdict, _kinds(texts, claims, models)))


def junk(texts: Sequence[str], models: Models, limits: Calibration) -> list[NoteVerdict]:
    """One sentence of worth keeps a note."""
    chances = (fmean(map(decide.chance_of_junk, parts)) for parts in _kinds(texts, claims, models))
    # What the assistant recalls is a fact, so it is left to the pairs.
    suspects = {
        text: chance
        for text, chance in zip(texts, chances, strict=True)
        if chance >= limits.junk and not recalls(text)
    }
    by_sentence = zip(suspects, _kinds(list(suspects), statements, models), strict=True)
    found = {text for text, parts in by_sentence if not any(map(decide.has_worth, parts))}
    return [NoteVerdict(Says.YES, _JUNK, suspects[text]) if text in found else NO for text in texts]


def abstain(texts: Sequence[str], models: Models, limits: Calibration) -> list[NoteVerdict]:
    return [NO] * len(texts)


def _kinds(
    texts: Sequence[str], cut: Callable[[str, Length], list[str]], models: Models
) -> list[list[Logits]]:
    """Return the logits of each text's parts."""
    parts = [cut(text, models.length) for text in texts]
    wanted = list(dict.fromkeys(chain.from_iterable(parts)))
    kinds = dict(zip(wanted, models.kinds(wanted), strict=True))
    return [[kinds[part] for part in some] for some in parts]
