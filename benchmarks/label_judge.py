"""A judge that answers from a set's labels, seeing only what a language model would be sent.

It measures the pipeline around a judge. Its results say nothing of any real judge's accuracy.
"""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from memclean.cleaning.planning.holds import Rules
from memclean.cleaning.probe import DATED_CASES, PAIR_CASES
from memclean.cleaning.questions.registry import questions_under
from memclean.core.times import parse_time
from memclean.core.verdicts import Answer, Relation, Request
from memclean.judges import dialogue, replies
from memclean.judges.remote import LanguageModelJudge

Line = dict[str, Any]
_QUESTIONS = questions_under(Rules(datetime.now(UTC)))
_NOTE_LINE = re.compile(
    r'^(\d+) (\S+) (?:(assistant) |("(?:\\.|[^"\\])*"): )?(".*")$', re.MULTILINE
)


def read_message(message: str) -> list[Line]:
    """Return a request's notes, each with `n`, `written`, `speaker`, `text` and its marks."""
    heading = json.loads(message.partition("\n")[0])
    marks = {mark: numbers for mark, numbers in heading.items() if isinstance(numbers, list)}
    return [
        {"n": int(n), "written": day, "text": json.loads(text)}
        | {"speaker": role or json.loads(actor or '"user"')}
        | {mark: True for mark, numbers in marks.items() if int(n) in numbers}
        for n, day, role, actor, text in _NOTE_LINE.findall(message)
    ]


def empty_reply() -> dict[str, list[Line]]:
    return {name: [] for name in replies.reply_form(_QUESTIONS).model_fields}


def duplicate(note: int, by: int, *, equal: bool) -> Line:
    return {"reason": "Repeated.", "note": note, "covered_by": by, "equal": equal, "certain": True}


def outdated(note: int, by: list[int], part: str = "", rest: str = "") -> Line:
    trim = {"outdated_part": part, "still_true": rest}
    return {"reason": "Replaced.", "note": note, "replaced_by": by, **trim, "certain": True}


def echo(note: int, by: int) -> Line:
    return {"reason": "An old value.", "note": note, "corrected_by": by, "certain": True}


def probe_reply(notes: list[Line]) -> dict[str, list[Line]] | None:
    """Return the right answer if these are the probe's notes."""
    number = {note["text"]: note["n"] for note in notes}
    if any(older not in number for older, _, _ in PAIR_CASES):
        return None
    reply = empty_reply()
    for older, newer, (right, *_) in PAIR_CASES:
        if right is Relation.CONFLICT:
            reply["outdated"].append(outdated(number[older], [number[newer]]))
        elif right is not Relation.BOTH:
            equal = right is Relation.SAME
            reply["duplicates"].append(duplicate(number[older], number[newer], equal=equal))
    reply["passing"] = [{"reason": "", "note": number[t]} for t, passing in DATED_CASES if passing]
    return reply


class Labels:
    def __init__(self, notes: Sequence[Line], truth: Sequence[Line]) -> None:
        self.truth = {row["id"]: row for row in truth}
        self._ids = {(n["text"], str(parse_time(n["created_at"]).date())): n["id"] for n in notes}
        self.accounted_by = cache(self._accounted_by)

    def fact(self, note_id: str) -> str:
        return self.truth.get(note_id, {}).get("group") or note_id

    def _accounted_by(self, note_id: str) -> set[str]:
        """The facts that repeat or replace a note, at any remove."""
        direct = self.truth.get(note_id, {}).get("by", [])
        return {self.fact(other) for other in direct}.union(*map(self.accounted_by, direct))

    def reply(self, notes: list[Line]) -> dict[str, list[Line]]:
        if answer := probe_reply(notes):
            return answer
        reply = empty_reply()
        ids = {note["n"]: self._ids.get((note["text"], note["written"]), "") for note in notes}
        for number, note_id in ids.items():
            label = self.truth.get(note_id, {}).get("label")
            equals = [
                n for n in ids if n > number and note_id and self.fact(ids[n]) == self.fact(note_id)
            ]
            by = [
                n
                for n in ids
                if self.fact(ids[n]) in self.accounted_by(note_id) - {self.fact(note_id)}
            ]
            if label in ("expired", "junk"):
                listed = reply["passing" if label == "expired" else "junk"]
                listed.append({"reason": f"It is {label}.", "note": number})
            elif label == "partial" and (later := [n for n in by if n > number]):
                reply["outdated"].append(outdated(number, later, self.truth[note_id]["old"]))
            elif label == "superseded" and (later := [n for n in by if n > number]):
                reply["outdated"].append(outdated(number, later))
            elif label == "superseded" and by:
                reply["echoes"].append(echo(number, by[-1]))
            elif label == "duplicate" and by:
                reply["duplicates"].append(duplicate(number, by[-1], equal=False))
            elif equals:
                reply["duplicates"].append(duplicate(number, equals[-1], equal=True))
        return reply


class ReplyingJudge(LanguageModelJudge):
    """Puts a function from notes to a reply through the real prompt and the real checks."""

    name = "labels"
    fingerprint = "labels"

    def __init__(self, reply: Any) -> None:
        self._reply = reply
        self.requests: list[Request] = []

    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        for request in requests:
            notes = read_message(message := dialogue.message(request))
            if not (reply := probe_reply(notes)):
                self.requests.append(request)
                reply = self._reply(notes)
            text = json.dumps(reply, ensure_ascii=False)
            tokens = dialogue.tokens_in(self.instructions(request), message, text)
            yield replies.read_reply(request, text, tokens)
