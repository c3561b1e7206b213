"""What a run means to do, and what it leaves alone."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from memclean.core.annotations import MARKER_KEY, Annotation, split_text
from memclean.core.files import write_json
from memclean.core.formats import FORMAT, load, read_versioned


class Kind(StrEnum):
    DUPLICATE = "duplicate"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"
    JUNK = "junk"
    RETIRED = "retired"  # named by the user
    ANNOTATED = "annotated"  # words added, replaced or, with no `by`, withdrawn
    REWRITTEN = "rewritten"
    ADDED = "added"
    RESTORED = "restored"  # by undo or restore, as is REMOVED
    REMOVED = "removed"
    UPDATED = "updated"  # inherited keys or entity links; in the archive only


REMOVALS = frozenset(
    {Kind.DUPLICATE, Kind.SUPERSEDED, Kind.EXPIRED, Kind.JUNK, Kind.RETIRED, Kind.REMOVED}
)


@dataclass(frozen=True, slots=True)
class Change:
    """One note removed, annotated, rewritten or added. `by` is the note that accounts for it."""

    kind: Kind
    id: str
    by: str | None
    reason: str
    text: str = ""
    by_text: str = ""
    new_text: str = ""
    confidence: float = 1.0
    cosine: float | None = None
    depends: tuple[str, ...] = ()  # other notes that must not move before this is applied
    related: tuple[str, ...] = ()  # other notes that could account for it, for a veto to cover
    fields: dict[str, Any] = field(default_factory=dict)  # payload keys to set; None drops one

    @property
    def removes(self) -> bool:
        return self.kind in REMOVALS

    @property
    def withdraws(self) -> bool:
        return self.kind is Kind.ANNOTATED and self.by is None

    @property
    def new_parts(self) -> tuple[str, Annotation | None]:
        """`new_text`, as the note's own text and its annotation."""
        return split_text(self.id, self.new_text, self.fields.get(MARKER_KEY))

    @property
    def involved(self) -> tuple[str, ...]:
        return (self.id, *([self.by] if self.by else []), *self.depends)


class Cause(StrEnum):
    """Why notes were left alone. docs/deciding.md explains each."""

    UNSURE = "unsure"
    MINOR_DOUBT = "minor_doubt"
    BOTH_STAND = "both_stand"
    PINNED = "pinned"
    PROCEDURAL = "procedural"
    TOO_YOUNG = "too_young"
    SPEAKER = "speaker"
    METADATA = "metadata"
    WILL_EXPIRE = "will_expire"
    CHAIN = "chain"
    ECHO = "echo"
    SECRET = "secret"
    VETOED = "vetoed"
    SKIPPED_KIND = "skipped_kind"
    OTHER_SCOPE = "other_scope"
    REWRITE_REFUSED = "rewrite_refused"
    NO_EMBEDDER = "no_embedder"
    TOO_LONG = "too_long"
    NO_TEXT = "no_text"
    JUDGE_FAILED = "judge_failed"
    BUDGET = "budget"
    BATCH_PENDING = "batch_pending"
    MOVED = "moved"
    DAMAGED = "damaged"
    MAX_REMOVE = "max_remove"
    EXAM = "exam"
    WATCH_PAUSED = "watch_paused"


UNFINISHED = frozenset({Cause.JUDGE_FAILED, Cause.BUDGET, Cause.BATCH_PENDING})
AWAITING_APPROVAL = frozenset({Cause.MAX_REMOVE, Cause.EXAM})
_FOR_A_PERSON = frozenset(
    {
        Cause.UNSURE,
        Cause.METADATA,
        Cause.SPEAKER,
        Cause.WILL_EXPIRE,
        Cause.CHAIN,
        Cause.SECRET,
        Cause.REWRITE_REFUSED,
        Cause.NO_EMBEDDER,
    }
)


class Hold(NamedTuple):
    """Why a change is not made; with the notes, it becomes a `Skip`."""

    cause: Cause
    reason: str


@dataclass(frozen=True, slots=True)
class Skip:
    """Notes left alone. The one that might have gone comes first; `texts` shows the first few."""

    ids: tuple[str, ...]
    cause: Cause
    reason: str
    texts: tuple[str, ...] = ()
    confidence: float | None = None
    kind: Kind | None = None  # the removal that was considered
    left_out: bool = False  # a doubt that is not put to a person
    partly: bool = False  # only part of the first note seems outdated

    @property
    def for_review(self) -> bool:
        return bool(self.kind) and self.cause in _FOR_A_PERSON and not self.left_out


@dataclass(frozen=True)
class Usage:
    judge_calls: int = 0
    pairs_judged: int = 0
    notes_sent: int = 0
    tokens: int = 0
    probe_calls: int = 0


@dataclass(frozen=True)
class Plan:
    """Changes to one store. `held` ones await approval; `expects` fingerprints the notes."""

    identity: str
    store: str
    collection: str | None
    state_dir: str | None
    config: str | None
    embedder: str | None
    user: str | None
    shard: str | None
    scope: tuple[str, ...]
    judge: str
    notes_before: int
    changes: tuple[Change, ...] = ()
    held: tuple[Change, ...] = ()
    skipped: tuple[Skip, ...] = ()
    expects: dict[str, str] = field(default_factory=dict, repr=False)
    usage: Usage = field(default_factory=Usage)
    format: int = FORMAT
    where: tuple[str, ...] = ()

    def save(self, path: Path | str) -> None:
        """Write the plan as JSON that only its owner can read."""
        write_json(Path(path), self)

    @classmethod
    def load(cls, path: Path | str) -> Plan:
        """Read a plan that `save` wrote."""
        return load(cls, read_versioned(Path(path)), path)
