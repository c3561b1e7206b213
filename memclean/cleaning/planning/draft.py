"""A scope as it would be after the changes decided so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from memclean.cleaning.planning.holds import Rules, hold_alone, hold_between
from memclean.core.annotations import MARKER_KEY, Annotation, marker
from memclean.core.notes import Claim, Note, Payload, speakers
from memclean.core.payloads import inherit
from memclean.core.plans import Cause, Change, Hold, Kind, Skip
from memclean.core.verdicts import (
    CONFLICTS,
    COVERS,
    NO,
    UNRELATED,
    Ask,
    Findings,
    NoteQuestion,
    NoteVerdict,
    Pair,
    PairKey,
    Relation,
    Says,
    Verdict,
)

AnyVerdict = Verdict | NoteVerdict


def _considered(verdict: Verdict) -> Kind:
    conflict = verdict.relation in (*CONFLICTS, Relation.UNSURE) and verdict.leans not in COVERS
    return Kind.SUPERSEDED if conflict else Kind.DUPLICATE


def _marking(before: Note, after: Note) -> Payload:
    if not (before.annotation or after.annotation):
        return {}
    return {MARKER_KEY: marker(after.id, after.text, after.annotation)}


class Draft:
    """`steps` are the changes in order, and `needs` the pairs that a decision waits for.

    `carried` holds the findings that rewritten notes take over from their earlier text.
    `sifted` notes are junk that is not yet old enough to go; they meet no other note.
    """

    def __init__(
        self,
        notes: Iterable[Note],
        claims: Iterable[Claim],
        findings: Findings,
        rules: Rules,
        questions: Sequence[NoteQuestion],
    ) -> None:
        self.notes = {note.id: note for note in notes}
        self.findings = findings
        self.rules = rules
        self.questions = questions
        self.claims: dict[str, list[Claim]] = defaultdict(list)
        self._speakers: dict[str, Payload] = defaultdict(dict)
        for claim in claims:
            self.claims[claim.holder].append(claim)
            self._speakers[claim.holder] |= speakers(claim.note.payload)
        self.steps: list[Change] = []
        self.skips: dict[frozenset[str], Skip] = {}
        self.needs: dict[PairKey, Pair] = {}
        self.carried = Findings()
        self.sifted: set[str] = set()
        self.removed: dict[str, tuple[Note, Change]] = {}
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
        # These two spare the search for echoes a walk through a flood of partners.
        self.called_echoes = {newer for (_, newer), found in self._edges if found.echo}
        changed = {key for pair, found in self._edges if found.outdates for key in pair}
        self.near_a_conflict = changed.union(*(self._neighbours[key] for key in changed))
        self.ids_by_key = {note.key: note.id for note in self.notes.values()}

    def edges(self, *relations: Relation) -> Iterator[tuple[Note, Note, Verdict]]:
        """Yield the verdicts of these kinds between living notes, as older, newer, verdict."""
        for (older_key, newer_key), verdict in self._edges:
            older, newer = self.by_key.get(older_key), self.by_key.get(newer_key)
            if not (older and newer and verdict.relation in relations):
                continue
            if older.id in self.sifted or newer.id in self.sifted:
                continue
            if older.age_order < newer.age_order and self.rules.focus in (None, older.id, newer.id):
                yield older, newer, verdict

    def conflicts(self) -> Iterator[tuple[Note, Note, Verdict]]:
        """Yield the conflicts that are acted on. For annotating, a likely one is enough."""
        if not self.rules.annotate:
            return self.edges(*CONFLICTS)
        return (edge for edge in self.edges(*CONFLICTS, Relation.UNSURE) if edge[2].outdates)

    def partners(self, note: Note) -> Iterator[tuple[Note, Verdict]]:
        """Yield the living notes that have anything to do with this one, which may be gone."""
        for key in self._neighbours.get(note.key, ()):
            other = self.by_key.get(key)
            if other and other.id not in self.sifted and (verdict := self.verdict(note, other)):
                yield other, verdict

    def verdict(self, a: Note, b: Note) -> Verdict | None:
        return self.findings.verdicts.get(Pair.of(a, b).key)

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

    def said(self, question: NoteQuestion, note: Note) -> NoteVerdict | None:
        """Return the verdict on a single note; None if the judge has not been asked."""
        key = note.key, question.key
        return self.carried.note_verdicts.get(key) or self.findings.note_verdicts.get(key)

    def hold_between(self, note: Note, survivor: Note, kind: Kind) -> Hold | None:
        """Apply the rules to two notes, each with the speakers of the notes it has absorbed."""
        a, b = (
            replace(each, payload={**self._speakers[each.id], **each.payload})
            if self._speakers[each.id]
            else each
            for each in (note, survivor)
        )
        return hold_between(a, b, kind, self.rules)

    def hold(self, hold: Hold, *notes: Note, verdict: Verdict | None = None) -> None:
        self._skip(hold, notes, verdict, _considered(verdict) if verdict else None)

    def _skip(
        self, hold: Hold, notes: Sequence[Note], verdict: AnyVerdict | None, kind: Kind | None
    ) -> None:
        said = f"The judge: {verdict.reason}" if verdict and verdict.reason else ""
        ids = tuple(note.id for note in notes)
        skip = Skip(
            ids,
            hold.cause,
            ". ".join(filter(None, (hold.reason, said))),
            tuple(note.text for note in notes),
            verdict.confidence if verdict else None,
            kind,
            partly=isinstance(verdict, Verdict)
            and Relation.PART_CONFLICT in (verdict.relation, verdict.leans),
        )
        self.skips.setdefault(frozenset(ids), skip)

    def doubt(self, reason: str, older: Note, newer: Note, verdict: Verdict) -> None:
        """Send a pair to review, unless the user has ruled on it."""
        vetoed = self.rules.vetoes.between(older.id, newer.id)
        self.hold(vetoed or Hold(Cause.UNSURE, reason), older, newer, verdict=verdict)

    def remove(
        self, kind: Kind, note: Note, by: Note | None, verdict: AnyVerdict, *also: Note
    ) -> None:
        self._record(kind, note, by, verdict, also)
        del self.notes[note.id], self.by_key[note.key]
        self.removed[note.id] = note, self.steps[-1]
        claims = self.claims.pop(note.id, [])
        if kind is Kind.DUPLICATE and by:
            self._speakers[by.id] |= self._speakers[note.id] | speakers(note.payload)
            self.claims[by.id] += [replace(c, holder=by.id) for c in (*claims, Claim(note, ""))]
            survivor = self.notes[by.id]
            if (payload := inherit(survivor.payload, note.payload)) is not survivor.payload:
                self._put(replace(survivor, payload=payload))

    def remove_alone(self, kind: Kind, note: Note, verdict: NoteVerdict) -> None:
        """Remove a note that nothing takes the place of, unless a rule or a doubt holds it."""
        hold = hold_alone(note, kind, self.rules)
        if not hold and verdict.says is Says.UNSURE:
            hold = Hold(Cause.UNSURE, f"the note may be {kind}")
        if hold:
            self._skip(hold, [note], verdict, kind)
        else:
            self.remove(kind, note, None, verdict)

    def rewrite(
        self, note: Note, by: Note | None, verdict: Verdict, sources: Sequence[Note] = ()
    ) -> Note:
        rewritten = replace(note, text=verdict.text)
        self._record(Kind.REWRITTEN, note, by, verdict, sources, rewritten)
        self._carry_verdicts(note, rewritten)
        del self.by_key[note.key]
        self._put(rewritten)
        return rewritten

    def annotate(
        self, note: Note, annotation: Annotation | None, verdict: Verdict, *via: Note
    ) -> None:
        """Give the note this annotation, or withdraw the one that it has."""
        annotated = replace(note, annotation=annotation)
        source = self.notes[annotation.source] if annotation else None
        self._record(Kind.ANNOTATED, note, source, verdict, via, annotated)
        self._put(annotated)

    def _carry_verdicts(self, note: Note, rewritten: Note) -> None:
        """New words must not turn a lasting note into one that expires, or be translated again."""
        for question in self.questions:
            earlier, key = self.said(question, note), Ask(rewritten, question).key
            if not question.writes:
                self.carried.note_verdicts[key] = earlier or NO
            elif earlier and earlier.text in ("", rewritten.text):
                self.carried.note_verdicts[key] = NO

    def _put(self, note: Note) -> None:
        self.notes[note.id] = self.by_key[note.key] = note
        self.ids_by_key[note.key] = note.id

    def _record(
        self,
        kind: Kind,
        note: Note,
        by: Note | None,
        verdict: AnyVerdict,
        depends: Sequence[Note],
        after: Note | None = None,
    ) -> None:
        related = {
            self.ids_by_key[key] for key in self._neighbours[note.key] if key in self.ids_by_key
        }
        change = Change(
            kind,
            note.id,
            by.id if by else None,
            verdict.reason,
            text=note.whole,
            by_text=by.text if by else "",
            new_text=after.whole if after else "",
            confidence=verdict.confidence,
            depends=tuple(other.id for other in depends),
            related=tuple(sorted(related)),
            fields=_marking(note, after) if after else {},
        )
        self.steps.append(change)
