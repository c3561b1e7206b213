"""What a judge is asked, and what it may answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import NamedTuple

from memclean.core.notes import Note, Scope, key_of

PairKey = tuple[int, int]  # two notes' keys
AskKey = tuple[int, int]  # a note's key, and a question's


class Pass(StrEnum):
    """The search that brought two notes together, likeliest first."""

    EXACT = "exact"
    FLOOD = "flood"  # in later rounds only
    TWINS = "twins"
    NEAR = "near"
    NEIGHBOURHOOD = "neighbourhood"


class Pair(NamedTuple):
    """Two notes of one scope. `cosine` comes from the store's embedder, whichever that is.

    A pair whose `worth` is under 1 is not due: it is judged only where that comes cheap.
    """

    older: Note
    newer: Note
    found_by: Pass = Pass.NEIGHBOURHOOD
    cosine: float = 0.0
    worth: float = 1.0

    @classmethod
    def of(cls, a: Note, b: Note, found_by: Pass = Pass.NEIGHBOURHOOD, cosine: float = 0.0) -> Pair:
        older, newer = (a, b) if a.age_order < b.age_order else (b, a)
        return cls(older, newer, found_by, cosine)

    @property
    def key(self) -> PairKey:
        """Ordered, so a conflict is judged anew if the notes' dates change sides."""
        return self.older.key, self.newer.key

    @property
    def is_due(self) -> bool:
        return self.worth >= 1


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


COVERS = (Relation.SAME, Relation.OLDER_COVERS, Relation.NEWER_COVERS)
CONFLICTS = (Relation.CONFLICT, Relation.PART_CONFLICT)
UNRELATED = (Relation.BOTH, Relation.SILENT)


@dataclass(frozen=True, slots=True)
class Verdict:
    """A judge's word on a pair.

    An overlap or part conflict may bring new `text` for the older note. `sources` are then the keys
    of all other notes that the text rests on, and `dropped` quotes what a trim leaves out.

    An unsure verdict `leans` to a conflict if that is likely enough to annotate, though not to
    remove, or to the repeat that it suspects.
    `quote` is the newer note's sentence that does the outdating, if the judge can tell.
    `echo` says that the newer note only repeats a value that the older one had changed.
    """

    relation: Relation
    reason: str = ""
    confidence: float = 1.0
    text: str = ""
    sources: tuple[int, ...] = ()
    dropped: str = ""
    leans: Relation | None = None
    quote: str = ""
    echo: bool = False

    @property
    def outdates(self) -> bool:
        return self.relation in CONFLICTS or self.leans in CONFLICTS


class Turn(IntEnum):
    """When a note question is put, in relation to the pairs."""

    BEFORE_PAIRS = 0  # a note meets no other until it has its verdict
    WITH_PAIRS = 1
    AFTER_PAIRS = 2  # of the survivors only


@dataclass(frozen=True)
class NoteQuestion:
    """Something that a judge is asked of single notes.

    A language model reads `instructions`, finds `mark` on the notes in question and `given` beside
    them, and lists under `name` those of which it says yes. If it `writes`, a yes brings text.
    """

    name: str
    mark: str
    instructions: str
    turn: Turn = Turn.WITH_PAIRS
    writes: bool = False
    given: tuple[tuple[str, str], ...] = ()
    in_use: bool = True  # if not, the prompt leaves it out

    @cached_property
    def key(self) -> int:
        """Names all that is asked, so that a verdict lapses when the question changes."""
        return key_of([self.name, self.instructions, self.given])


class Ask(NamedTuple):
    """One note question, put of one note."""

    note: Note
    question: NoteQuestion

    @property
    def key(self) -> AskKey:
        return self.note.key, self.question.key


class Says(StrEnum):
    YES = "yes"
    NO = "no"
    UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class NoteVerdict:
    """A judge's word on one note."""

    says: Says
    reason: str = ""
    confidence: float = 1.0
    text: str = ""


NO = NoteVerdict(Says.NO)


@dataclass(frozen=True)
class Request:
    """Work for a judge: pairs to compare, and `asks` about single notes.

    `questions` are all that the run may ask, so that a prompt stays the same from call to call.
    `samples` show what each scope's notes are like. Nothing is asked about them.
    """

    pairs: tuple[Pair, ...] = ()
    asks: tuple[Ask, ...] = ()
    questions: tuple[NoteQuestion, ...] = ()
    samples: Mapping[Scope, Sequence[Note]] = field(default_factory=dict, compare=False)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Every note involved, oldest first."""
        paired = (note for pair in self.pairs for note in (pair.older, pair.newer))
        unique = {note.key: note for note in (*paired, *(ask.note for ask in self.asks))}
        return tuple(sorted(unique.values(), key=lambda note: note.age_order))

    @property
    def keys(self) -> list[PairKey | AskKey]:
        """Name each piece of the work."""
        return [*(pair.key for pair in self.pairs), *(ask.key for ask in self.asks)]


@dataclass
class Findings:
    """A judge's verdicts: on pairs, and on single notes."""

    verdicts: dict[PairKey, Verdict] = field(default_factory=dict)
    note_verdicts: dict[AskKey, NoteVerdict] = field(default_factory=dict)

    @property
    def note_keys(self) -> set[int]:
        paired = {key for pair in self.verdicts for key in pair}
        return paired | {note for note, _ in self.note_verdicts}

    def learn(self, new: Findings) -> Findings:
        """Take in more findings, and return what that changed."""
        merged = {key: reconcile(self.verdicts.get(key), v) for key, v in new.verdicts.items()}
        changed = {key: v for key, v in merged.items() if self.verdicts.get(key) != v}
        self.verdicts.update(changed)
        self.note_verdicts.update(new.note_verdicts)
        return Findings(changed, new.note_verdicts)


@dataclass(frozen=True)
class Answer:
    """The outcome of one request. With a `failure`, it has no findings.

    `busy` says that the failure was the server's, whatever the request held.
    """

    request: Request
    findings: Findings = field(default_factory=Findings)
    failure: str = ""
    tokens: int = 0
    busy: bool = False


def reconcile(earlier: Verdict | None, later: Verdict) -> Verdict:
    """Combine two readings of one pair. Where they disagree, a person decides."""
    if earlier is None or earlier.relation is Relation.SILENT:
        return later
    if earlier.outdates and later.outdates and earlier.echo != later.echo:
        return earlier if earlier.echo else later  # one that misses an echo sees a plain conflict
    relations = {earlier.relation, later.relation}
    if len(relations) == 1 or later.relation is Relation.SILENT:
        return earlier
    if Relation.SAME in relations and relations & {Relation.OLDER_COVERS, Relation.NEWER_COVERS}:
        return later if earlier.relation is Relation.SAME else earlier
    reason = f"Two readings disagree: {earlier.relation} and {later.relation}."
    # Among sixty notes, a conflict is more easily missed than imagined.
    agree = all(each.outdates or each.relation is Relation.BOTH for each in (earlier, later))
    leans = Relation.PART_CONFLICT if agree else None
    unsure = Verdict(Relation.UNSURE, reason, 0.5, leans=leans, echo=earlier.echo or later.echo)
    return earlier if earlier.relation is Relation.UNSURE else unsure
