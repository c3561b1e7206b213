"""What a language model is told, and what that costs."""

from __future__ import annotations

import hashlib
import json
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

from memclean.core.masking import masked
from memclean.core.notes import Note, lookup, speakers
from memclean.core.verdicts import NoteQuestion, Request
from memclean.judges.replies import Reply

_CHARS_PER_TOKEN = 3.5
_REPLY_TOKENS, _REPLY_TOKENS_PER_NOTE = 250, 4
_TRIMS = (
    ' They will be cut out, so take whole clauses; only if that breaks the rest, add "still_true":'
    " the note without them."
)
# JSON leaves these line breaks as they are.
_BREAKS = str.maketrans({mark: f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"})


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).translate(_BREAKS)


@cache
def instructions(questions: tuple[NoteQuestion, ...], *, trims: bool = False) -> str:
    """Return the system prompt. It `trims` if outdated words are to be cut out of notes."""
    put = [question for question in questions if question.in_use]
    examples = {
        question.name: [{"note": 0, "text": ""} if question.writes else {"reason": "", "note": 0}]
        for question in put
    }
    return Template(files(__package__).joinpath("prompt.txt").read_text("utf-8")).substitute(
        questions="".join(f'"{q.name}": {" ".join(q.instructions.split())}\n\n' for q in put),
        lists="".join(f',"{name}":{_json(example)}' for name, example in examples.items()),
        trims=_TRIMS if trims else "",
    )


def fingerprint(*model: str) -> str:
    """A note question's own wording is part of its key, so it is left out here."""
    asked = json.dumps([model, instructions(()), list(Reply.model_fields)])
    return hashlib.sha256(asked.encode()).hexdigest()[:16]


def message(request: Request) -> str:
    """Write a line to a note. Texts are JSON strings, so none can pass for anything else."""
    numbers = {note.key: number for number, note in enumerate(request.notes, 1)}
    heading: dict[str, Any] = {}
    user = dict(request.notes[0].scope).get("user_id", "")
    if user.isalpha():  # a name helps to tell who is meant; a number or an address does not
        heading["user"] = user
    if current := [numbers[note.key] for note in request.notes if note.watched]:
        heading["current"] = current
    for note, question in sorted(request.asks, key=lambda ask: numbers[ask.note.key]):
        heading.update(question.given)
        heading.setdefault(question.mark, []).append(numbers[note.key])
    return "\n".join([_json(heading), *(line(note, numbers[note.key]) for note in request.notes)])


def line(note: Note, number: int = 10) -> str:
    roles = {str(who).lower() for who in speakers(note.payload).values()}
    actor = lookup(note.payload, "actor_id")
    who = "assistant " if "assistant" in roles else f"{_json(str(actor))}: " if actor else ""
    return f"{number} {note.day or 'unknown'} {who}{_json(masked(note.text))}"


def tokens_in(*texts: str) -> int:
    """Estimate at the rate of English. Chinese takes about three times as many."""
    return round(sum(map(len, texts)) / _CHARS_PER_TOKEN)


def most_tokens_in(*texts: str) -> int:
    """Estimate generously, in any script, for what must fit a context."""
    return sum(len(text.encode(errors="replace")) for text in texts) // 3


def estimate_tokens(request: Request) -> int:
    """Estimate a request and its reply."""
    sent = tokens_in(instructions(request.questions), message(request))
    return sent + _REPLY_TOKENS + _REPLY_TOKENS_PER_NOTE * len(request.notes)
