"""One scope as it was read, with all that the later stages need of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.holds import Rules
from memclean.cleaning.resolve import resolve
from memclean.core.notes import MAX_NOTE_CHARS, Claim, Note, Payload, Scope, text_fault
from memclean.core.plans import Cause, Change, Hold, Kind, Skip
from memclean.core.records import Vector
from memclean.core.verdicts import Findings


def unreadable(note: Note) -> Hold | None:
    cause = Cause.TOO_LONG if len(note.text) > MAX_NOTE_CHARS else Cause.NO_TEXT
    return Hold(cause, fault) if (fault := text_fault(note.text)) else None


@dataclass(eq=False)
class ScopeNotes:
    """`embed` and `obstacles` are called only if new text turns up, since both load a model."""

    scope: Scope
    notes: Sequence[Note]
    claims: Sequence[Claim]
    rules: Rules
    embed: Callable[[Sequence[Note]], Sequence[Vector]]
    obstacles: Callable[[], Mapping[str, str]]
    vectors: dict[int, Vector] = field(default_factory=dict)
    own_changes: Sequence[Change] = ()
    skips: Sequence[Skip] = ()
    payloads: Mapping[str, Payload] = field(default_factory=dict)  # as stored, less any vector
    digests: Mapping[str, str] = field(default_factory=dict)  # of those that had one

    @cached_property
    def unjudged(self) -> Draft:
        """The changes that need no judge: exact copies and stated expiry."""
        return resolve(self.notes, self.claims, Findings(), self.rules)

    def draft(self, findings: Findings) -> Draft:
        """Plan what follows from the judge's findings, on top of the unjudged changes."""
        notes = self.unjudged.notes.values()
        claims = [claim for held in self.unjudged.claims.values() for claim in held]
        draft = resolve(notes, claims, findings, self.rules)
        if any(step.kind is Kind.REWRITTEN for step in draft.steps) and self.obstacles():
            self.rules = replace(self.rules, cannot_write=self.obstacles())
            return resolve(notes, claims, findings, self.rules)
        return draft

    def matrix(self, notes: Sequence[Note]) -> Vector:
        if missing := [note for note in notes if note.key not in self.vectors]:
            self.vectors.update(zip((n.key for n in missing), self.embed(missing), strict=True))
        return np.array([self.vectors[note.key] for note in notes], dtype=np.float32)
