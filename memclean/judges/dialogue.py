"""What a language model is told, and how its reply becomes findings."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import combinations
from string import Template
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from memclean.core.masking import masked, same_but_for_keys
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

MAX_OUTPUT_TOKENS = 16_000  # thinking counts towards it
_CHARS_PER_TOKEN = 3.5
_CHARS_AROUND_A_NOTE = 48
_SENDS_PER_NOTE = 3.3
_NOTES_PER_REQUEST = 7


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


# The reason comes first in each finding: small models judge better after stating it.
class _Duplicate(_Closed):
    reason: str
    note: int
    covered_by: int
    equal: bool
    certain: bool


class _Outdated(_Closed):
    reason: str
    note: int
    replaced_by: list[int]
    outdated_part: str
    still_true: str
    certain: bool


class _Merge(_Closed):
    reason: str
    notes: list[int]
    text: str
    certain: bool


class _Unsure(_Closed):
    reason: str
    notes: list[int]


class _Listed(_Closed):
    reason: str
    note: int


class _Written(_Closed):
    note: int
    text: str


class Reply(_Closed):
    """The lists on pairs. `reply_form` adds one for each note question."""

    duplicates: list[_Duplicate]
    outdated: list[_Outdated]
    merges: list[_Merge]
    unsure: list[_Unsure]


class _InvalidReplyError(Exception):
    pass


@cache
def reply_form(questions: tuple[NoteQuestion, ...]) -> type[Reply]:
    lists: dict[str, Any] = {
        question.name: (list[_Written] if question.writes else list[_Listed], ...)
        for question in questions
    }
    return create_model("Reply", __base__=Reply, **lists)


@cache
def instructions(questions: tuple[NoteQuestion, ...]) -> str:
    examples = (
        {"note": 0, "text": ""} if question.writes else {"reason": "", "note": 0}
        for question in questions
    )
    named = list(zip(questions, examples, strict=True))
    return Template(files(__package__).joinpath("prompt.txt").read_text("utf-8")).substitute(
        questions="".join(f'"{q.name}": {q.instructions}\n\n' for q in questions),
        lists="".join(f',\n "{q.name}": [{json.dumps(example)}]' for q, example in named),
    )


def fingerprint(*model: str) -> str:
    """A note question's own wording is part of its key, so it is left out here."""
    asked = json.dumps([model, instructions(()), list(Reply.model_fields)])
    return hashlib.sha256(asked.encode()).hexdigest()[:16]


def message(request: Request) -> str:
    """Write the notes as JSON, so that no text can pass for anything but a note's text."""
    entries: dict[int, dict[str, Any]] = {}
    for number, note in enumerate(request.notes, 1):
        written = str(note.day or "unknown")
        entries[note.key] = {"n": number, "written": written, "text": masked(note.text)}
        entries[note.key] |= {"current": True} if note.watched else {}
    given: dict[str, Any] = {}
    for note, question in request.asks:
        entries[note.key][question.mark] = True
        given.update(question.given)
    return json.dumps(given | {"notes": list(entries.values())}, ensure_ascii=False)


def estimate_tokens(request: Request) -> int:
    """Estimate a request's input, instructions included."""
    return round((len(instructions(request.questions)) + len(message(request))) / _CHARS_PER_TOKEN)


def estimate_first_run(notes: int, characters: int, questions: tuple[NoteQuestion, ...]) -> int:
    """Estimate a first clean's input tokens, at the rates that the candidate benchmark finds."""
    sent = _SENDS_PER_NOTE * (characters + _CHARS_AROUND_A_NOTE * notes)
    requests = -(-notes // _NOTES_PER_REQUEST)
    return round((sent + len(instructions(questions)) * requests) / _CHARS_PER_TOKEN)


def read_reply(request: Request, text: str, tokens: int) -> Answer:
    """Accept a reply whole or not at all: one invented number discredits the rest."""
    try:
        return Answer(
            request,
            _findings(request, reply_form(request.questions).model_validate_json(text)),
            tokens=tokens,
        )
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
        leans = verdict.relation if verdict.outdates else None
        stated = verdict if certain else Verdict(Relation.UNSURE, verdict.reason, 0.5, leans=leans)
        findings.verdicts[pair.key] = reconcile(findings.verdicts.get(pair.key), stated)
    # A note already accounted for needs no second finding, so silence about it means nothing.
    removals: list[_Duplicate | _Outdated] = [*reply.duplicates, *reply.outdated]
    spoken_for = {note.key for found in removals for note in _pick(request, [found.note])}
    asked = {pair.key for pair in request.pairs}
    both = Verdict(Relation.BOTH, "Read together, and neither repeats nor replaces the other.")
    silent = Verdict(Relation.SILENT, "Read together, with no finding on this pair.")
    for key in combinations((note.key for note in request.notes), 2):
        findings.verdicts.setdefault(
            key, both if key in asked and spoken_for.isdisjoint(key) else silent
        )
    findings.note_verdicts = _note_verdicts(request, reply)
    return findings


def _note_verdicts(request: Request, reply: Reply) -> dict[AskKey, NoteVerdict]:
    listed = {
        Ask(_pick(request, [found.note])[0], question).key: NoteVerdict(
            Says.YES, **found.model_dump(exclude={"note"})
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
        verdict = Verdict(Relation.CONFLICT, stale.reason)
        part = stale.outdated_part.strip(" .")
        if stale.still_true or (part and not same_but_for_keys(part, note.text.strip(" ."))):
            verdict = Verdict(
                Relation.PART_CONFLICT,
                stale.reason,
                text=stale.still_true,
                sources=tuple(other.key for other in later),
                dropped=stale.outdated_part,
            )
        # Dates decide which side is outdated; a judge that says otherwise earns a review.
        in_order = all(note.age_order < other.age_order for other in later)
        verdict = verdict if in_order else Verdict(Relation.UNSURE, stale.reason, 0.5)
        yield from ((Pair.of(note, other), verdict, stale.certain and in_order) for other in later)
    for merge in reply.merges:
        oldest, *rest = _pick(request, sorted(merge.notes), at_least=2)
        sources = tuple(other.key for other in rest)
        verdict = Verdict(Relation.OVERLAP, merge.reason, text=merge.text, sources=sources)
        yield from ((Pair.of(oldest, other), verdict, merge.certain) for other in rest)
    for doubt in reply.unsure:
        for a, b in combinations(_pick(request, doubt.notes, at_least=2), 2):
            yield Pair.of(a, b), Verdict(Relation.UNSURE, doubt.reason), False
