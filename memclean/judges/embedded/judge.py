"""The judge that runs on this machine."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Protocol

from memclean.core.errors import MemcleanError
from memclean.core.notes import Note, Scope
from memclean.core.verdicts import (
    NO,
    Answer,
    Findings,
    NoteVerdict,
    Pair,
    PairKey,
    Relation,
    Request,
    Says,
    Verdict,
)
from memclean.judges.base import Judge
from memclean.judges.embedded import decide
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.labels import Hint

WEIGHTS = Path(__file__).parent / "weights"
VERSION = 2  # raise it when a change to the code, guards included, changes any verdict
MAX_TOKENS = 160  # of one note, or about 100 words
_TOO_LONG = f"The embedded judge reads notes of up to {MAX_TOKENS} tokens (about 100 words)."
_FEWEST_TO_TYPIFY = 20  # notes; a smaller scope says too little about its kind

Samples = Mapping[Scope, Sequence[Note]]


class Models(Protocol):
    """What the judge needs of `Cascade`."""

    def length(self, text: str) -> int: ...
    def screen(self, pairs: Sequence[tuple[str, str]]) -> list[Hint]: ...
    def small_talk(self, texts: Sequence[str]) -> list[float]: ...
    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]: ...
    def kinds(self, texts: Sequence[str]) -> list[list[float]]: ...


class EmbeddedJudge(Judge):
    """Judges pairs with two small local models. No note leaves the machine.

    The base models come from Hugging Face on first use, or from `model_dir`, laid out as:

        mDeBERTa-v3-base-xnli-multilingual-nli-2mil7/{model.safetensors,tokenizer.json}
        paraphrase-multilingual-MiniLM-L12-v2/{model.safetensors,tokenizer.json}
    """

    name = "embedded"

    def __init__(self, model_dir: Path | None = None) -> None:
        self._model_dir = model_dir

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(str(VERSION).encode())
        for path in sorted(WEIGHTS.iterdir()):
            digest.update(path.read_bytes())
        return f"embedded-{digest.hexdigest()[:16]}"

    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        for request in requests:
            calibration = Calibration.read(WEIGHTS / "calibration.json")
            yield Answer(request, examine(request, self._models, calibration))

    @cached_property
    def _models(self) -> Models:
        try:
            from memclean.judges.embedded.cascade import Cascade

            return Cascade(WEIGHTS, self._model_dir)
        except MemcleanError:
            raise
        except Exception as error:  # tokenizers and safetensors raise plain exceptions
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise MemcleanError(f"cannot load the embedded judge's models ({cause})") from error


def examine(request: Request, models: Models, calibration: Calibration) -> Findings:
    """Give a verdict on every pair of a request, and on every note asked about."""
    too_long = {note.key for note in request.notes if models.length(note.text) > MAX_TOKENS}
    findings = Findings(
        {pair.key: Verdict(Relation.TOO_LONG, _TOO_LONG) for pair in request.pairs},
        {ask.key: NoteVerdict(Says.UNSURE, _TOO_LONG) for ask in request.asks},
    )
    pairs = [pair for pair in request.pairs if too_long.isdisjoint(pair.key)]
    for pair, verdict in _compare(pairs, request.samples, models, calibration):
        findings.verdicts[pair.key] = verdict
    for question in {ask.question for ask in request.asks}:
        asks = [a for a in request.asks if a.question == question and a.note.key not in too_long]
        head = _HEADS.get(question.name, _abstain)
        said = head([ask.note.text for ask in asks], models, calibration)
        findings.note_verdicts.update(zip((ask.key for ask in asks), said, strict=True))
    return findings


def _passing(texts: Sequence[str], models: Models, calibration: Calibration) -> list[NoteVerdict]:
    return [decide.passing(logits, calibration) for logits in models.kinds(texts)]


def _abstain(texts: Sequence[str], models: Models, calibration: Calibration) -> list[NoteVerdict]:
    return [NO] * len(texts)


# The note questions that the models were trained for, by name. To any other the judge says no.
_HEADS = {"passing": _passing}


def _compare(
    pairs: Sequence[Pair], samples: Samples, models: Models, calibration: Calibration
) -> Iterator[tuple[Pair, Verdict]]:
    texts = [(pair.older.text, pair.newer.text) for pair in pairs]
    screened = dict(zip(texts, models.screen(texts), strict=True))
    asked = dict(zip(texts, pairs, strict=True))
    passed = [key for key, hint in screened.items() if calibration.admits(asked[key], hint)]
    read = dict(zip(passed, models.relations(passed), strict=True))
    small_talk = _small_talk(
        [pair for pair, key in zip(pairs, texts, strict=True) if key in read], samples, models
    )
    verdicts = [
        decide.verdict(
            pair, screened[key], read[key], calibration, small_talk=pair.key in small_talk
        )
        if key in read
        else decide.screened_out(screened[key])
        for pair, key in zip(pairs, texts, strict=True)
    ]
    checks = list(map(decide.clause_checks, pairs, verdicts))
    parts = list(dict.fromkeys(chain.from_iterable(checks)))
    read.update(zip(parts, models.relations(parts), strict=True))
    for pair, verdict, wanted in zip(pairs, verdicts, checks, strict=True):
        by_clause = {clause: read[clause, other] for clause, other in wanted}
        yield pair, decide.after_clauses(verdict, by_clause, calibration)


def _small_talk(pairs: Sequence[Pair], samples: Samples, models: Models) -> set[PairKey]:
    """Return the pairs that read as small talk, or whose scope does on the whole.

    In such a scope, even a note that reads as a fact has often lost the context that it needs.
    """
    typical = {
        scope: [note for note in samples[scope] if models.length(note.text) <= MAX_TOKENS]
        for scope in {pair.older.scope for pair in pairs}
        if len(samples.get(scope, ())) >= _FEWEST_TO_TYPIFY
    }
    groups = [*(pair[:2] for pair in pairs), *typical.values()]
    texts = list(dict.fromkeys(note.text for group in groups for note in group))
    logits = dict(zip(texts, models.small_talk(texts), strict=True))

    def chats(notes: Sequence[Note]) -> bool:
        return sum(logits[note.text] for note in notes) > 0

    scopes = {scope for scope, notes in typical.items() if chats(notes)}
    return {pair.key for pair in pairs if pair.older.scope in scopes or chats(pair[:2])}
