"""What a judge is asked, and what it may answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from memclean.core.notes import Note, Scope

PairKey = tuple[int, int]


class Pass(StrEnum):
    """The search that brought two notes together, likeliest first."""

    EXACT = "exact"
    TWINS = "twins"
    NEAR = "near"
    NEIGHBOURHOOD = "neighbourhood"


class Pair(NamedTuple):
    """Two notes of one scope. `cosine` comes from the store's embedder, whichever that is."""

    older: Note
    newer: Note
    found_by: Pass = Pass.NEIGHBOURHOOD
    cosine: float = 0.0

    @classmethod
    def of(cls, a: Note, b: Note, found_by: Pass = Pass.NEIGHBOURHOOD, cosine: float = 0.0) -> Pair:
        older, newer = (a, b) if a.age_order < b.age_order else (b, a)
        return cls(older, newer, found_by, cosine)

    @property
    def key(self) -> PairKey:
        """Ordered, so a conflict is judged anew if the notes' dates change sides."""
        return self.older.key, self.newer.key


class Relation(StrEnum):
    """How the two notes of a pair stand to each other."""

    SAME = "same"
    OLDER_COVERS = "older_covers"
    NEWER_COVERS = "newer_covers"
    CONFLICT = "conflict"  # nothing of the older note holds beside the newer
    PART_CONFLICT = "part_conflict"  # some of the older note still holds
    OVERLAP = "overlap"  # one fact that neither note holds whole
    BOTH = "both"
    SILENT = "silent"  # read in one group, and the judge said nothing of this pair
    UNSURE = "unsure"
    TOO_LONG = "too_long"


COVERS = (Relation.SAME, Relation.OLDER_COVERS, Relation.NEWER_COVERS)
CONFLICTS = (Relation.CONFLICT, Relation.PART_CONFLICT)
UNRELATED = (Relation.BOTH, Relation.SILENT)


@dataclass(frozen=True, slots=True)
class Verdict:
    """A judge's word on a pair.

    An overlap or part conflict may bring new `text` for the older note. `sources` are then the keys
    of all other notes that the text rests on, and `dropped` quotes what a trim leaves out.
    """

    relation: Relation
    reason: str = ""
    confidence: float = 1.0
    text: str = ""
    sources: tuple[int, ...] = ()
    dropped: str = ""


class Lifetime(StrEnum):
    """Whether a dated note is worth anything once its time is over."""

    PASSING = "passing"
    LASTING = "lasting"
    UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class Timing:
    """A judge's word on one dated note. Code works out the date."""

    lifetime: Lifetime
    reason: str = ""
    confidence: float = 1.0


@dataclass(frozen=True)
class Request:
    """One call's work: pairs to compare, dated notes to classify, notes to put into `language`.

    `samples` show what each scope's notes are like. Nothing is asked about them.
    """

    pairs: tuple[Pair, ...] = ()
    dated: tuple[Note, ...] = ()
    to_translate: tuple[Note, ...] = ()
    language: str = ""
    samples: Mapping[Scope, Sequence[Note]] = field(default_factory=dict, compare=False)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Every note involved, oldest first."""
        paired = (note for pair in self.pairs for note in (pair.older, pair.newer))
        unique = {note.key: note for note in (*paired, *self.dated, *self.to_translate)}
        return tuple(sorted(unique.values(), key=lambda note: note.age_order))


@dataclass
class Findings:
    """Verdicts by pair key, and timings and translations by note key."""

    verdicts: dict[PairKey, Verdict] = field(default_factory=dict)
    timings: dict[int, Timing] = field(default_factory=dict)
    translations: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    """The outcome of one request. With a `failure`, it has no findings."""

    request: Request
    findings: Findings = field(default_factory=Findings)
    failure: str = ""
    tokens: int = 0


def reconcile(earlier: Verdict | None, later: Verdict) -> Verdict:
    """Combine two readings of one pair. Where they disagree, a person decides."""
    if earlier is None or earlier.relation is Relation.SILENT:
        return later
    relations = {earlier.relation, later.relation}
    if len(relations) == 1 or later.relation is Relation.SILENT:
        return earlier
    if Relation.SAME in relations and relations & {Relation.OLDER_COVERS, Relation.NEWER_COVERS}:
        return later if earlier.relation is Relation.SAME else earlier
    reason = f"Two readings disagree: {earlier.relation} and {later.relation}."
    return earlier if earlier.relation is Relation.UNSURE else Verdict(Relation.UNSURE, reason, 0.5)
