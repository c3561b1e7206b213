"""The judge that runs on this machine."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from memclean.core.errors import MemcleanError
from memclean.core.verdicts import Answer, Findings, Request
from memclean.judges.base import Judge
from memclean.judges.embedded import single_notes
from memclean.judges.embedded.comparing import compare
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.models import Models

WEIGHTS = Path(__file__).parent / "weights"
VERSION = 6  # raise it when a change to the code, guards included, changes any verdict
# The note questions that the models were trained for, by name. To any other the judge says no.
_HEADS = {"passing": single_notes.passing, "junk": single_notes.junk}


class EmbeddedJudge(Judge):
    """Judges pairs with two small local models. No note leaves the machine.

    The base models come from Hugging Face on first use, or from `model_dir`, laid out as:

        mDeBERTa-v3-base-xnli-multilingual-nli-2mil7/{model.safetensors,tokenizer.json}
        paraphrase-multilingual-MiniLM-L12-v2/{model.safetensors,tokenizer.json}
    """

    name = "embedded"
    reach = 3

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
        except Exception as error:  # tokenizers and the runtime raise plain exceptions
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise MemcleanError(f"cannot load the embedded judge's models ({cause})") from error


def examine(request: Request, models: Models, calibration: Calibration) -> Findings:
    """Give a verdict on every pair of a request, and on every note asked about."""
    findings = Findings(compare(request.pairs, request.samples, models, calibration))
    for question in {ask.question for ask in request.asks}:
        asks = [ask for ask in request.asks if ask.question == question]
        head = _HEADS.get(question.name, single_notes.abstain)
        said = head([ask.note.text for ask in asks], models, calibration)
        findings.note_verdicts.update(zip((ask.key for ask in asks), said, strict=True))
    return findings
