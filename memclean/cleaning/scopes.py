"""One scope on its way from records to changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import nsmallest

import numpy as np

from memclean.cleaning.candidates import Search, find_pairs
from memclean.cleaning.planning.draft import Claim, Draft
from memclean.cleaning.planning.duplicates import exact_groups
from memclean.cleaning.planning.holds import Hold, Rules, protection
from memclean.cleaning.planning.resolve import resolve
from memclean.core.notes import MAX_NOTE_CHARS, Note, Payload, Scope, text_fault
from memclean.core.plans import Cause, Change, Kind, Skip
from memclean.core.records import Vector
from memclean.core.verdicts import Findings, Pair, PairKey, Request, reconcile

_SAMPLE_SIZE = 32


def unreadable(note: Note) -> Hold | None:
    cause = Cause.TOO_LONG if len(note.text) > MAX_NOTE_CHARS else Cause.NO_TEXT
    return Hold(cause, fault) if (fault := text_fault(note.text)) else None


def work_keys(request: Request) -> list[PairKey]:
    """Name each piece of a request; a single note counts as paired with itself."""
    singles = (*request.dated, *request.to_translate)
    return [*(pair.key for pair in request.pairs), *((note.key, note.key) for note in singles)]


@dataclass(eq=False)
class ScopeWork:
    """`embed` and `obstacles` are called only if new text turns up, since both load a model."""

    scope: Scope
    notes: Sequence[Note]
    claims: Sequence[Claim]
    rules: Rules
    search: Search
    embed: Callable[[Sequence[Note]], Sequence[Vector]]
    obstacles: Callable[[], Mapping[str, str]]
    vectors: dict[int, Vector] = field(default_factory=dict)
    own_changes: Sequence[Change] = ()
    skips: list[Skip] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)
    failures: Counter[PairKey] = field(default_factory=Counter)
    language: str = ""
    payloads: Mapping[str, Payload] = field(default_factory=dict)  # as stored
    _searched: tuple[tuple[int, ...], list[Pair]] = field(default_factory=lambda: ((), []))

    @cached_property
    def unjudged(self) -> Draft:
        """The changes that need no judge: exact copies and stated expiry."""
        return resolve(self.notes, self.claims, Findings(), self.rules)

    @cached_property
    def judged(self) -> Draft:
        notes = self.unjudged.notes.values()
        claims = [claim for held in self.unjudged.claims.values() for claim in held]
        draft = resolve(notes, claims, self.findings, self.rules)
        if any(step.kind is Kind.REWRITTEN for step in draft.steps) and self.obstacles():
            self.rules = replace(self.rules, cannot_write=self.obstacles())
            return resolve(notes, claims, self.findings, self.rules)
        return draft

    @cached_property
    def sample(self) -> list[Note]:
        """Keys are hashes, so the lowest make a fair sample that changes little between runs."""
        return nsmallest(_SAMPLE_SIZE, self.unjudged.notes.values(), key=lambda note: note.key)

    def learn(self, findings: Findings) -> Findings:
        """Take in a judge's findings, and return what is now known of the same things."""
        known = merge_findings(self.findings, findings)
        self.__dict__.pop("judged", None)
        self.__dict__.pop("open", None)
        return known

    def matrix(self, notes: Sequence[Note]) -> Vector:
        if missing := [note for note in notes if note.key not in self.vectors]:
            self.vectors.update(zip((n.key for n in missing), self.embed(missing), strict=True))
        return np.array([self.vectors[note.key] for note in notes], dtype=np.float32)

    def pairs(self) -> list[Pair]:
        """Find candidates among the notes that survive so far."""
        survivors = sorted(self.judged.notes.values(), key=lambda note: note.id)
        keys = tuple(note.key for note in survivors)
        if keys != self._searched[0]:
            copies = {n.key: i for i, group in enumerate(exact_groups(survivors)) for n in group}
            found = find_pairs(survivors, self.matrix(survivors), self.search) if survivors else []
            self._searched = (
                keys,
                [
                    pair
                    for pair in found
                    if copies.get(pair.older.key, -1) != copies.get(pair.newer.key, -2)
                    and self.rules.focus in (None, pair.older.id, pair.newer.id)
                ],
            )
        return self._searched[1]

    @cached_property
    def open(self) -> Request:
        """All that the judge has yet to see, likeliest first."""
        draft = self.judged
        candidates = {pair.key: pair for pair in self.pairs()}
        needed = (pair for key, pair in draft.needs.items() if key not in candidates)
        pairs = [p for p in (*candidates.values(), *needed) if p.key not in self.findings.verdicts]
        notes = list(self.unjudged.notes.values())
        if self.rules.focus:
            notes = list(
                {
                    n.key: n for pair in candidates.values() for n in (pair.older, pair.newer)
                }.values()
            )
        dated = [note for note in notes if draft.timing(note) is None]
        to_translate = [
            note
            for note in (draft.notes.values() if self.language and not pairs and not dated else ())
            if draft.translation(note) is None and not protection(note, self.rules)
        ]
        return Request(tuple(pairs), tuple(dated), tuple(to_translate), self.language)


def merge_findings(known: Findings, new: Findings) -> Findings:
    verdicts = {key: reconcile(known.verdicts.get(key), v) for key, v in new.verdicts.items()}
    changed = {key: v for key, v in verdicts.items() if known.verdicts.get(key) != v}
    known.verdicts.update(changed)
    known.timings.update(new.timings)
    known.translations.update(new.translations)
    return Findings(changed, new.timings, new.translations)
