"""The questions about single notes that the models were trained for."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import TypeVar

from memclean.core.verdicts import NO, NoteVerdict, Says
from memclean.judges.embedded import decide, signs
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.models import Models
from memclean.judges.embedded.passages import claims, statements
from memclean.language.echoes import recalls

Score = TypeVar("Score")

_JUNK = "It holds nothing worth recalling a week later."
_LASTS = "It matters after the time that it names."
_PLAINLY_LASTS = -3.0  # a logit for being worthless afterwards
_CAUTION = [Says.NO, Says.UNSURE, Says.YES]


def passing(texts: Sequence[str], models: Models, limits: Calibration) -> list[NoteVerdict]:
    """The reader tells a plan. A head tells whether it is a haircut or an operation.

    The head goes first, to spare the reader the notes that plainly last.
    """
    parts = {text: claims(text, models.length) for text in texts}
    worthless = _scores(models.worthless_afterwards, parts)
    open_to_doubt = {
        t: some
        for t, some in parts.items()
        if min(map(worthless.__getitem__, some)) >= _PLAINLY_LASTS
    }
    kinds = _scores(models.kinds, open_to_doubt)

    def verdict(text: str) -> NoteVerdict:
        if text not in open_to_doubt:
            return NoteVerdict(Says.NO, _LASTS)
        said = (decide.passing(kinds[part], limits, worthless[part]) for part in parts[text])
        return min(said, key=lambda each: (_CAUTION.index(each.says), each.confidence))

    return list(map(verdict, texts))


def junk(texts: Sequence[str], models: Models, limits: Calibration) -> list[NoteVerdict]:
    """Two heads vote. A sentence of worth can overrule them, and the reader if they disagree."""
    parts = {text: claims(text, models.length) for text in texts}
    by_part = _scores(models.junk, parts)
    votes = {text: decide.mean_votes([by_part[part] for part in parts[text]]) for text in texts}
    # What the assistant recalls is a fact, so it is left to the pairs.
    suspects = [text for text in texts if limits.suspects(votes[text]) and not recalls(text)]
    sentences = {text: statements(text, models.length) for text in suspects}
    by_sentence = _scores(models.junk, sentences)
    suspects = [
        t for t in suspects if not any(decide.has_worth(by_sentence[s]) for s in sentences[t])
    ]
    disputed = {text: parts[text] for text in suspects if not votes[text].agree}
    kinds = _scores(models.kinds, disputed)
    standing = {t for t in disputed if any(decide.stands(kinds[part]) for part in parts[t])}
    found = set(suspects) - standing
    return [
        NoteVerdict(Says.YES, _JUNK, signs.logistic(votes[text].logit)) if text in found else NO
        for text in texts
    ]


def abstain(texts: Sequence[str], models: Models, limits: Calibration) -> list[NoteVerdict]:
    return [NO] * len(texts)


def _scores(
    model: Callable[[Sequence[str]], list[Score]], parts: Mapping[str, Sequence[str]]
) -> dict[str, Score]:
    wanted = list(dict.fromkeys(chain.from_iterable(parts.values())))
    return dict(zip(wanted, model(wanted), strict=True))
