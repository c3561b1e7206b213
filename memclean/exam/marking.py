"""From rankings to ranks, diagnoses and totals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import inf
from statistics import fmean
from typing import NamedTuple

from memclean.core.files import plain
from memclean.core.formats import load
from memclean.core.notes import Note
from memclean.core.plans import Kind
from memclean.core.report import Report
from memclean.exam.questions import Question

TOTALS = {
    "hit_at_1": ("Right answer first", ".0%"),
    "hit_at_5": ("Right answer in the top 5", ".0%"),
    "mrr": ("Mean of 1 / its place", ".2f"),
    "stale_first": ("Questions with a stale note first", "d"),
    "stale_above": ("With a stale note above the answer", "d"),
    "tokens": ("Tokens recalled per question", ".0f"),
}
_CHARS_PER_TOKEN = 4


class Diagnosis(StrEnum):
    NEVER_STORED = "never_stored"
    OTHER_SCOPE = "other_scope"
    ARCHIVED = "archived"
    BURIED_UNDER_STALE = "buried_under_stale"
    BURIED_UNDER_LOOKALIKES = "buried_under_lookalikes"
    RETRIEVED = "retrieved"


ADVICE = {
    Diagnosis.NEVER_STORED: "No note holds the answer; add it with `memclean remember`.",
    Diagnosis.OTHER_SCOPE: "The answer is stored under another user, agent or run.",
    Diagnosis.ARCHIVED: "A run removed the answer; `memclean undo --note` brings it back.",
    Diagnosis.BURIED_UNDER_STALE: "Stale notes outrank the answer; clean, review or add a watch.",
    Diagnosis.BURIED_UNDER_LOOKALIKES: "Other notes outrank the answer; recall more notes.",
    Diagnosis.RETRIEVED: "Memory returns the answer; if the agent misses it, look at its context "
    "length or its model.",
}


class Departure(NamedTuple):
    """How a note left the store."""

    kind: Kind
    by: str | None
    text: str
    user: str


@dataclass(frozen=True)
class Found:
    """A note in a question's search results."""

    id: str
    text: str
    rank: int | None = None
    stale: bool = False


@dataclass(frozen=True, kw_only=True)
class Mark:
    """`rank` is None when search does not return the answer at all.

    `right` is the best note with the answer, even if archived, and `above` the first few over it.
    """

    rank: int | None
    worst_rank: int | None
    stale_above: int
    lookalikes_above: int
    stale_first: bool
    tokens: int
    diagnosis: Diagnosis
    right_ids: tuple[str, ...]
    ids_above: tuple[str, ...]
    right: Found | None = None
    above: tuple[Found, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Result(Mark):
    question: str
    rank_before: int | None
    before: Mark | None


@dataclass(frozen=True)
class Totals:
    """The first three are shares of 1."""

    hit_at_1: float
    hit_at_5: float
    mrr: float
    stale_first: int
    stale_above: int
    tokens: float


@dataclass(frozen=True)
class Exam:
    """A result for each question, with its ranks and diagnosis, and the totals over all of them."""

    top_k: int
    questions: list[Result]
    totals: Totals
    totals_before: Totals | None

    @property
    def percent_in_top_k(self) -> float:
        return 100 * sum(in_top(row, self.top_k) for row in self.questions) / len(self.questions)

    @property
    def worst_first(self) -> list[Result]:
        return sorted(
            self.questions,
            key=lambda row: (row.diagnosis is Diagnosis.RETRIEVED, -(row.rank or inf)),
        )

    @property
    def failing(self) -> list[Result]:
        """Those whose answer is not recalled, or stands under a stale note."""
        return [row for row in self.worst_first if row.diagnosis is not Diagnosis.RETRIEVED]


def exam_in(report: Report) -> Exam | None:
    return load(Exam, report.exam, "the report's exam") if report.exam else None


Search = Callable[[str, Question, set[str]], list[str]]


def mark(
    question: Question,
    notes: Mapping[str, Note],
    departed: Mapping[str, Departure],
    search: Search,
    top_k: int,
) -> Mark:
    """`search` returns ids, best first, at least as far down as one of the wanted ones."""
    anywhere = _matching(question.is_right, notes, departed)
    if question.answer_ids:  # words are matched in a carrier's whole text
        anywhere |= {
            n.id for n in notes.values() if n.annotation and n.annotation.source in anywhere
        }
    right = {note for note in anywhere if set(question.scope) <= set(notes[note].scope)}
    stale = _matching(question.is_stale, notes, departed) - right
    rankings = [
        search(wording, question, right) for wording in (question.question, *question.variants)
    ]
    ranks = [next((at for at, n in enumerate(r, 1) if n in right), None) for r in rankings]
    ranking, rank = rankings[0], ranks[0]
    above = ranking[: rank - 1 if rank else top_k]
    stale_above = len(stale.intersection(above))
    best = ranking[rank - 1] if rank else min(right, default=None)
    shown = Found(best, notes[best].whole, rank) if best else None
    if not right:
        archived = [
            Found(note, gone.text)
            for note, gone in departed.items()
            if question.is_right(note, gone.text) and gone.user == (question.user_id or gone.user)
        ]
        shown = archived[-1] if archived else None
        missing = Diagnosis.OTHER_SCOPE if anywhere else Diagnosis.NEVER_STORED
        diagnosis = Diagnosis.ARCHIVED if archived else missing
    elif not rank or rank - stale_above > top_k:
        diagnosis = Diagnosis.BURIED_UNDER_LOOKALIKES
    else:
        diagnosis = Diagnosis.BURIED_UNDER_STALE if stale_above else Diagnosis.RETRIEVED
    return Mark(
        rank=rank,
        worst_rank=None if None in ranks else max(filter(None, ranks)),
        stale_above=stale_above,
        lookalikes_above=len(above) - stale_above,
        stale_first=bool(ranking) and ranking[0] in stale,
        tokens=round(sum(len(notes[n].whole) for n in ranking[:top_k]) / _CHARS_PER_TOKEN),
        diagnosis=diagnosis,
        right_ids=tuple(sorted(right)),
        ids_above=tuple(above),
        right=shown,
        above=tuple(
            Found(n, notes[n].whole, at, n in stale) for at, n in enumerate(above[:top_k], 1)
        ),
    )


def _matching(
    test: Callable[[str, str], bool], notes: Mapping[str, Note], departed: Mapping[str, Departure]
) -> set[str]:
    """Return the notes that pass the test, or that absorbed one that does."""
    found = {note.id for note in notes.values() if test(note.id, note.whole)}
    for note_id in [n for n, gone in departed.items() if n not in notes and test(n, gone.text)]:
        followed = set()
        while note_id not in notes and note_id not in followed and note_id in departed:
            followed.add(note_id)
            if departed[note_id].kind is Kind.DUPLICATE:
                note_id = departed[note_id].by or ""
        found |= {note_id} & notes.keys()
    return found


def totals(marks: Sequence[Mark]) -> Totals:
    return Totals(
        hit_at_1=round(fmean(mark.rank == 1 for mark in marks), 4),
        hit_at_5=round(fmean(in_top(mark, 5) for mark in marks), 4),
        mrr=round(fmean(1 / mark.rank if mark.rank else 0 for mark in marks), 4),
        stale_first=sum(mark.stale_first for mark in marks),
        stale_above=sum(mark.stale_above > 0 for mark in marks),
        tokens=round(fmean(mark.tokens for mark in marks), 1),
    )


def in_top(mark: Mark, top_k: int) -> bool:
    return mark.rank is not None and mark.rank <= top_k


def results(
    questions: Sequence[Question], marks: Sequence[Mark], before: Sequence[Mark] | None, top_k: int
) -> Exam:
    rows = [
        Result(
            question=question.question,
            rank_before=before[at].rank if before else None,
            before=before[at] if before else None,
            **plain(now),
        )
        for at, (question, now) in enumerate(zip(questions, marks, strict=True))
    ]
    return Exam(top_k, rows, totals(marks), totals(before) if before else None)
