"""A dozen clear cases that a judge must get right before it may judge a store."""

from datetime import UTC, datetime, timedelta

from memclean.cleaning.questions.expiry import PASSING
from memclean.core.errors import MemcleanError, SafetyStopError
from memclean.core.notes import Note
from memclean.core.verdicts import (
    COVERS,
    NO,
    UNRELATED,
    Ask,
    Findings,
    NoteQuestion,
    Pair,
    Relation,
    Request,
    Says,
)
from memclean.judges.base import Judge

_START = datetime(2025, 3, 3, 10, tzinfo=UTC)
_STAND = (*UNRELATED, Relation.UNSURE)
_REPLACED = (Relation.CONFLICT,)
PAIR_CASES = [
    ("User owns a red kayak.", "The user has a kayak that is red.", COVERS),
    ("Tomás toca el oboe.", "Tomás toca el oboe en la banda municipal.", (Relation.NEWER_COVERS,)),
    ("User lives in Leeds.", "User has moved and now lives in Cardiff.", _REPLACED),
    (
        "La cuota del gimnasio es de 30 euros.",
        "La cuota del gimnasio ha subido a 36 euros.",
        _REPLACED,
    ),
    ("Priya drinks cola every day.", "Priya no longer drinks cola.", _REPLACED),
    ("User speaks Italian.", "User speaks Dutch.", _STAND),
    ("El tío del usuario es panadero.", "La prima del usuario es arquitecta.", _STAND),
    ("Hugo owes Mei 40 euros.", "The attic printer is a laser model.", _STAND),
    ("A Olga le gustan las cerezas.", "A Olga le gustan los higos.", _STAND),
]
DATED_CASES = [
    ("User has a haircut appointment tomorrow at 5 PM.", True),
    ("Hay que devolver el taladro al vecino este viernes.", True),
    ("Wei's birthday is on 12 April.", False),
    ("Irene se graduó el 14 de febrero de 2025.", False),
]
MAX_MISSES = 2


def _note(text: str, day: int) -> Note:
    return Note(f"probe-{day}", text, _START + timedelta(days=day))


def probe_request(questions: tuple[NoteQuestion, ...] = (PASSING,)) -> Request:
    pairs = (Pair(_note(a, at), _note(b, at + 40)) for at, (a, b, _) in enumerate(PAIR_CASES))
    dated = (Ask(_note(text, at + 20), PASSING) for at, (text, _) in enumerate(DATED_CASES))
    return Request(tuple(pairs), tuple(dated), questions)


def probe_faults(findings: Findings) -> list[str]:
    """List the cases got wrong, if any would lose a fact or too many were missed."""
    request = probe_request()
    harmful: list[str] = []
    missed: list[str] = []
    cases = {pair.key: right for pair, (*_, right) in zip(request.pairs, PAIR_CASES, strict=True)}
    texts = {note.key: note.text for note in request.notes}
    for key in {**cases, **findings.verdicts}:
        verdict = findings.verdicts.get(key)
        said = verdict.relation if verdict else Relation.SILENT
        right = cases.get(key, _STAND)
        if said not in right:
            case = f"{texts[key[0]]!r} then {texts[key[1]]!r}: said {said}, not {right[0]}"
            harmless = said in (*_STAND, Relation.PART_CONFLICT) and right is not _STAND
            (missed if harmless else harmful).append(case)
    for ask, (_, passing) in zip(request.asks, DATED_CASES, strict=True):
        if passing != (findings.note_verdicts.get(ask.key, NO).says is Says.YES):
            case = f"{ask.note.text!r}: {'did not call' if passing else 'called'} it a passing plan"
            (missed if passing else harmful).append(case)
    return harmful + missed if harmful or len(missed) > MAX_MISSES else []


def probe(judge: Judge, questions: tuple[NoteQuestion, ...]) -> int:
    """Raise unless the judge passes. Return the tokens that it took."""
    (answer,) = judge.answer([probe_request(questions)])
    if answer.failure and not answer.tokens:
        raise MemcleanError(f"{judge.name} is unavailable: {answer.failure}")
    if faults := [answer.failure] if answer.failure else probe_faults(answer.findings):
        raise SafetyStopError(f"{judge.name} failed the probe, so nothing was changed", faults)
    return answer.tokens
