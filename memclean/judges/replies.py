"""How a language model's reply becomes findings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from memclean.core.masking import same_but_for_keys
from memclean.core.notes import Note
from memclean.core.verdicts import (
    NO,
    Answer,
    Ask,
    AskKey,
    Findings,
    NoteQuestion,
    NoteVerdict,
    Pair,
    Relation,
    Request,
    Says,
    Verdict,
    reconcile,
)

_BOTH = Verdict(Relation.BOTH, "Read together, and neither repeats nor replaces the other.")
_SILENT = Verdict(Relation.SILENT, "Read together, with no finding on this pair.")
# Where no schema is enforced, models think aloud first, or fence their JSON.
_WRAPPED = re.compile(r"\s*(?:<think>.*?</think>\s*)?(?:```(?:json)?(.*)```\s*|(.*))", re.DOTALL)
_PAUSES = ".,;!?。，；！？"


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


# The reason comes first in each finding: small models judge better after stating it.
class _Finding(_Closed):
    reason: str = ""


class _Outdated(_Finding):
    note: int
    replaced_by: list[int]
    outdated_part: str = ""
    still_true: str = ""
    quote: str = ""
    certain: bool = False


class _Echo(_Finding):
    note: int
    corrected_by: int
    certain: bool = False


class _Duplicate(_Finding):
    note: int
    covered_by: int
    equal: bool = False
    certain: bool = False


class _Merge(_Finding):
    notes: list[int]
    text: str
    certain: bool = False


class _Unsure(_Finding):
    notes: list[int]


class _Listed(_Finding):
    note: int
    text: str = ""


class Reply(_Closed):
    """The lists on pairs. `reply_form` adds one for each note question."""

    outdated: list[_Outdated] = []
    echoes: list[_Echo] = []
    duplicates: list[_Duplicate] = []
    merges: list[_Merge] = []
    unsure: list[_Unsure] = []


class _InvalidReplyError(Exception):
    pass


@cache
def reply_form(questions: tuple[NoteQuestion, ...]) -> type[Reply]:
    lists: dict[str, Any] = {question.name: (list[_Listed], []) for question in questions}
    return create_model("Reply", __base__=Reply, **lists)


def reply_schema(questions: tuple[NoteQuestion, ...]) -> dict[str, Any]:
    """Return the form with every field required, as strict endpoints demand."""
    schema = reply_form(questions).model_json_schema()
    for shape in (schema, *schema["$defs"].values()):
        shape["required"] = list(shape["properties"])
        for each in shape["properties"].values():
            each.pop("default", None)
    return schema


def read_reply(request: Request, text: str, tokens: int) -> Answer:
    """Accept a reply whole or not at all: one invented number discredits the rest."""
    bare = _WRAPPED.sub(r"\1\2", text, count=1)
    try:
        reply = reply_form(request.questions).model_validate_json(bare)
        return Answer(request, _findings(request, reply), tokens=tokens)
    except ValidationError as error:
        problem = f"the reply is not the JSON asked for ({error.errors()[0]['type']})"
    except _InvalidReplyError as error:
        problem = f"the reply {error}"
    return Answer(request, failure=problem, tokens=tokens)


def _pick(request: Request, numbers: Sequence[int], at_least: int = 1) -> list[Note]:
    if any(not 1 <= number <= len(request.notes) for number in numbers):
        raise _InvalidReplyError("names a note that it was not given")
    if len(set(numbers)) < max(at_least, len(numbers)):
        raise _InvalidReplyError("compares a note with itself or with nothing")
    return [request.notes[number - 1] for number in numbers]


def _findings(request: Request, reply: Reply) -> Findings:
    findings = Findings()
    for pair, verdict, certain in _verdicts(request, reply):
        if not certain:
            leans = verdict.relation if verdict.outdates else None
            kept: dict[str, Any] = {"leans": leans, "quote": verdict.quote, "echo": verdict.echo}
            verdict = Verdict(Relation.UNSURE, verdict.reason, 0.5, **kept)
        findings.verdicts[pair.key] = reconcile(findings.verdicts.get(pair.key), verdict)
    involved = findings.note_keys
    # A note already accounted for needs no second finding, so silence about it means nothing.
    removals: list[_Duplicate | _Outdated | _Echo]
    removals = [*reply.duplicates, *reply.outdated, *reply.echoes]
    spoken_for = {note.key for found in removals for note in _pick(request, [found.note])}
    for pair in request.pairs:
        stands = pair.is_due and spoken_for.isdisjoint(pair.key)
        findings.verdicts.setdefault(pair.key, _BOTH if stands else _SILENT)
    # A decision may come to need these. To keep all pairs of 60 notes would swell the cache.
    for key in combinations((note.key for note in request.notes), 2):
        if not involved.isdisjoint(key):
            findings.verdicts.setdefault(key, _SILENT)
    findings.note_verdicts = _note_verdicts(request, reply)
    return findings


def _note_verdicts(request: Request, reply: Reply) -> dict[AskKey, NoteVerdict]:
    listed = {
        Ask(_pick(request, [found.note])[0], question).key: NoteVerdict(
            Says.YES, found.reason, text=found.text
        )
        for question in request.questions
        for found in getattr(reply, question.name)
    }
    return {ask.key: listed.get(ask.key, NO) for ask in request.asks}


def _verdicts(request: Request, reply: Reply) -> Iterator[tuple[Pair, Verdict, bool]]:
    for copy in reply.duplicates:
        note, keeper = _pick(request, [copy.note, copy.covered_by])
        pair = Pair.of(note, keeper)
        covers = Relation.OLDER_COVERS if pair.older is keeper else Relation.NEWER_COVERS
        yield pair, Verdict(Relation.SAME if copy.equal else covers, copy.reason), copy.certain
    for stale in reply.outdated:
        note, *later = _pick(request, [stale.note, *stale.replaced_by], at_least=2)
        in_order = [other for other in later if note.age_order < other.age_order]
        verdict = _conflict(stale, note, in_order)
        yield from ((Pair.of(note, other), verdict, stale.certain) for other in in_order)
        # Dates decide which side is outdated; a judge that says otherwise earns a review.
        doubt = Verdict(Relation.UNSURE, stale.reason)
        yield from (
            (Pair.of(note, other), doubt, False) for other in later if other not in in_order
        )
    for echo in reply.echoes:
        note, change = _pick(request, [echo.note, echo.corrected_by])
        pair = Pair.of(note, change)
        # An echo from before the change is simply outdated.
        yield pair, Verdict(Relation.CONFLICT, echo.reason, echo=pair.newer is note), echo.certain
    for merge in reply.merges:
        oldest, *rest = _pick(request, sorted(merge.notes), at_least=2)
        sources = tuple(other.key for other in rest)
        verdict = Verdict(Relation.OVERLAP, merge.reason, text=merge.text, sources=sources)
        yield from ((Pair.of(oldest, other), verdict, merge.certain) for other in rest)
    for unsure in reply.unsure:
        for a, b in combinations(_pick(request, unsure.notes, at_least=2), 2):
            yield Pair.of(a, b), Verdict(Relation.UNSURE, unsure.reason), False


def _conflict(stale: _Outdated, note: Note, later: Sequence[Note]) -> Verdict:
    whole = Verdict(Relation.CONFLICT, stale.reason, quote=stale.quote)
    part = stale.outdated_part.strip(" .")
    if not stale.still_true and (not part or same_but_for_keys(part, note.text.strip(" ."))):
        return whole
    return replace(
        whole,
        relation=Relation.PART_CONFLICT,
        text=stale.still_true or without_clause(note.text, stale.outdated_part),
        sources=tuple(other.key for other in later),
        dropped=stale.outdated_part,
    )


def without_clause(text: str, clause: str) -> str:
    """Cut out a stretch that runs from one pause to another. Return nothing if it is not one."""
    clause = clause.strip(f"{_PAUSES} ")
    if not clause or text.count(clause) != 1:
        return ""
    before, _, after = text.partition(clause)
    # The comma of "1,200" and the point of "v2.1" are no pauses.
    opens = re.search(r"(?:^|[.,;!?] +|[\n。，；！？] *)\Z", before)
    closes = re.match(r"[.,;!?]?\s*\Z|[.,;!?]\s+|[\n。，；！？]\s*", after)
    if not (opens and closes):
        return ""
    rest = after[closes.end() :]
    if closes[0].strip() in (",", ";", "，", "；") or opens[0].strip() not in (
        ",",
        ";",
        "，",
        "；",
    ):
        return (before + rest).strip()
    return (before[: opens.start()] + after).strip()  # the clause ended its sentence
