"""A scope as it would be after the changes decided so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from memclean.cleaning.planning.holds import (
    Hold,
    Rules,
    hold_between,
    is_pinned,
    stated_expiry,
    worded_end,
)
from memclean.core.notes import Note, Payload, speakers
from memclean.core.payloads import inherit
from memclean.core.plans import Cause, Change, Kind, Skip
from memclean.core.verdicts import (
    CONFLICTS,
    COVERS,
    UNRELATED,
    Findings,
    Lifetime,
    Pair,
    PairKey,
    Relation,
    Timing,
    Verdict,
)
from memclean.language.dates import mentions_time

_LASTING = Timing(Lifetime.LASTING)


@dataclass(frozen=True)
class Claim:
    """An absorbed note, whose date still counts for what it said.

    It is `vouched` while its holder's text is as memclean left it.
    """

    note: Note
    holder: str
    vouched: bool = True


def _kind(verdict: Verdict | Timing | None) -> Kind | None:
    if not isinstance(verdict, Verdict):
        return Kind.EXPIRED if verdict else None
    conflict = verdict.relation in (*CONFLICTS, Relation.UNSURE)
    return Kind.SUPERSEDED if conflict else Kind.DUPLICATE


class Draft:
    """`steps` are the changes in order, and `needs` the pairs that a decision waits for.

    `carried` holds the findings that rewritten notes take over from their earlier text.
    """

    def __init__(
        self, notes: Iterable[Note], claims: Iterable[Claim], findings: Findings, rules: Rules
    ) -> None:
        self.notes = {note.id: note for note in notes}
        self.findings = findings
        self.rules = rules
        self.claims: dict[str, list[Claim]] = defaultdict(list)
        self._speakers: dict[str, Payload] = defaultdict(dict)
        for claim in claims:
            self.claims[claim.holder].append(claim)
            self._speakers[claim.holder] |= speakers(claim.note.payload)
        self.steps: list[Change] = []
        self.skips: dict[frozenset[str], Skip] = {}
        self.needs: dict[PairKey, Pair] = {}
        self.carried = Findings()
        self.absorbed: set[str] = set()
        self.by_key = {note.key: note for note in self.notes.values()}
        self._edges = sorted(
            (key, found)
            for key, found in findings.verdicts.items()
            if found.relation not in UNRELATED
        )
        self._neighbours: dict[int, list[int]] = defaultdict(list)
        for (older, newer), _ in self._edges:
            self._neighbours[older].append(newer)
            self._neighbours[newer].append(older)
        self.ids_by_key = {note.key: note.id for note in self.notes.values()}

    def edges(self, *relations: Relation) -> Iterator[tuple[Note, Note, Verdict]]:
        """Yield the verdicts of these kinds between living notes, as older, newer, verdict."""
        for (older_key, newer_key), verdict in self._edges:
            older, newer = self.by_key.get(older_key), self.by_key.get(newer_key)
            if not (older and newer and verdict.relation in relations):
                continue
            if older.age_order < newer.age_order and self.rules.focus in (None, older.id, newer.id):
                yield older, newer, verdict

    def covers(self) -> dict[Note, list[tuple[Note, Verdict]]]:
        """Map each living note to those that add nothing to it."""
        covered = defaultdict(list)
        for older, newer, verdict in self.edges(*COVERS):
            if verdict.relation is not Relation.NEWER_COVERS:
                covered[older].append((newer, verdict))
            if verdict.relation is not Relation.OLDER_COVERS:
                covered[newer].append((older, verdict))
        return covered

    def current(self, note: Note) -> Note | None:
        """Return the note with any keys it has inherited; None if it is gone or rewritten."""
        return self.by_key.get(note.key)

    def ask(self, a: Note, b: Note) -> Verdict | None:
        """Return the verdict on a pair, or note that one is needed."""
        pair = Pair.of(a, b)
        verdict = self.findings.verdicts.get(pair.key)
        if verdict is None:
            self.needs[pair.key] = pair
        return verdict

    def timing(self, note: Note) -> Timing | None:
        """Return the note's timing; None while it is dated and not yet judged."""
        if not mentions_time(note.text):
            return _LASTING
        return self.carried.timings.get(note.key) or self.findings.timings.get(note.key)

    def translation(self, note: Note) -> str | None:
        """Return the note in the chosen language; empty if it is so already, None if not asked."""
        return self.carried.translations.get(note.key, self.findings.translations.get(note.key))

    def end(self, note: Note, *, perhaps: bool = False) -> date:
        """Return the last day of a note that will expire, or with `perhaps` one that may."""
        timing = self.timing(note)
        lifetime = timing.lifetime if timing else Lifetime.UNSURE
        if perhaps:  # a pin can be taken off
            passing = lifetime is not Lifetime.LASTING and not note.watched
        else:
            passing = lifetime is Lifetime.PASSING and not is_pinned(note, self.rules)
        return stated_expiry(note) or (worded_end(note) if passing else None) or date.max

    def hold_between(self, note: Note, survivor: Note, kind: Kind) -> Hold | None:
        """Apply the rules to two notes, each with the speakers of the notes it has absorbed."""
        a, b = (
            replace(each, payload={**self._speakers[each.id], **each.payload})
            if self._speakers[each.id]
            else each
            for each in (note, survivor)
        )
        return hold_between(a, b, kind, self.rules)

    def hold(self, hold: Hold, *notes: Note, verdict: Verdict | Timing | None = None) -> None:
        said = f"The judge: {verdict.reason}" if verdict and verdict.reason else ""
        ids = tuple(note.id for note in notes)
        skip = Skip(
            ids,
            hold.cause,
            ". ".join(filter(None, (hold.reason, said))),
            tuple(note.text for note in notes),
            verdict.confidence if verdict else None,
            _kind(verdict),
        )
        self.skips.setdefault(frozenset(ids), skip)

    def doubt(self, reason: str, older: Note, newer: Note, verdict: Verdict) -> None:
        """Send a pair to review, unless the user has ruled on it."""
        vetoed = self.rules.vetoes.between(older.id, newer.id)
        self.hold(vetoed or Hold(Cause.UNSURE, reason), older, newer, verdict=verdict)

    def remove(
        self, kind: Kind, note: Note, by: Note | None, verdict: Verdict | Timing, *also: Note
    ) -> None:
        self._record(kind, note, by, verdict, also)
        del self.notes[note.id], self.by_key[note.key]
        claims = self.claims.pop(note.id, [])
        if kind is Kind.DUPLICATE and by:
            self.absorbed.add(note.id)
            self._speakers[by.id] |= self._speakers[note.id] | speakers(note.payload)
            self.claims[by.id] += [replace(c, holder=by.id) for c in (*claims, Claim(note, ""))]
            survivor = self.notes[by.id]
            if (payload := inherit(survivor.payload, note.payload)) is not survivor.payload:
                self._put(replace(survivor, payload=payload))

    def rewrite(
        self, note: Note, by: Note | None, verdict: Verdict, sources: Sequence[Note] = ()
    ) -> Note:
        self._record(Kind.REWRITTEN, note, by, verdict, sources, verdict.text)
        rewritten = replace(note, text=verdict.text)
        # New words must not turn a lasting note into one that expires, or be translated again.
        self.carried.timings[rewritten.key] = self.timing(note) or _LASTING
        if self.translation(note) in ("", verdict.text):
            self.carried.translations[rewritten.key] = ""
        del self.by_key[note.key]
        self._put(rewritten)
        return rewritten

    def _put(self, note: Note) -> None:
        self.notes[note.id] = self.by_key[note.key] = note
        self.ids_by_key[note.key] = note.id

    def _record(
        self,
        kind: Kind,
        note: Note,
        by: Note | None,
        verdict: Verdict | Timing,
        depends: Sequence[Note],
        new_text: str = "",
    ) -> None:
        related = {
            self.ids_by_key[key] for key in self._neighbours[note.key] if key in self.ids_by_key
        }
        change = Change(
            kind,
            note.id,
            by.id if by else None,
            verdict.reason,
            text=note.text,
            by_text=by.text if by else "",
            new_text=new_text,
            confidence=verdict.confidence,
            depends=tuple(other.id for other in depends),
            related=tuple(sorted(related)),
        )
        self.steps.append(change)
