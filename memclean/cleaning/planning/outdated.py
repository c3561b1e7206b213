"""Removing and trimming the notes that a later one replaces, in whole or in part."""

from collections import defaultdict
from dataclasses import replace
from datetime import date

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.echoes import is_echo, may_echo, records_a_change
from memclean.cleaning.planning.excerpts import outdated_part
from memclean.cleaning.planning.holds import out_of_reach, unwritable
from memclean.cleaning.planning.order import from_the_future, order_doubt, restated
from memclean.cleaning.planning.rewrites import trim_fault
from memclean.cleaning.questions.expiry import end
from memclean.core.notes import Note
from memclean.core.plans import Cause, Hold, Kind
from memclean.core.verdicts import CONFLICTS, UNRELATED, Pair, Relation, Verdict
from memclean.language.wording import normalise

_ECHO = Hold(Cause.ECHO, "the later note only repeats something from memory")
_ACCOUNTED_FOR = (Relation.CONFLICT, Relation.SAME, Relation.NEWER_COVERS)


def supersede(draft: Draft) -> None:
    """Go from the oldest note on, so that each link of a chain of values is still there."""
    if draft.rules.annotate:
        return
    later: dict[Note, list[tuple[Note, Verdict]]] = defaultdict(list)
    for older, newer, verdict in draft.edges(*CONFLICTS):
        later[older].append((newer, verdict))
    copies = draft.covers()
    for older in sorted(later, key=lambda note: note.age_order):
        # Whole conflicts first, and the newest note first.
        ranked = sorted(
            later[older],
            key=lambda edge: (edge[1].relation is Relation.CONFLICT, edge[0].age_order),
            reverse=True,
        )
        for newer, verdict in ranked:
            if not (draft.current(older) and draft.current(newer)):
                continue
            if is_echo(draft, newer):
                _silence(draft, older, newer, verdict)
            elif (restatement := restated(draft, older, newer, verdict)).by:
                _bring_back(draft, older, newer, restatement.by[1])
            elif verdict.relation is Relation.PART_CONFLICT:
                _trim(draft, older, newer, verdict)
            elif _may_replace(draft, older, newer, verdict):
                draft.remove(Kind.SUPERSEDED, older, newer, verdict)
                _retire_copies(draft, older, newer, verdict, copies[older])


def _retire_copies(
    draft: Draft, outdated: Note, newer: Note, verdict: Verdict, copies: list[tuple[Note, Verdict]]
) -> None:
    """A copy is outdated with its original. A poorer one may hold just the part that is not."""
    for copy, covered in copies:
        if copy is newer or not draft.current(copy) or order_doubt(copy, newer):
            continue
        direct = draft.ask(copy, newer)
        same = covered.relation is Relation.SAME
        inherits = same and direct and direct.relation in UNRELATED
        if inherits and _may_replace(draft, copy, newer, verdict):
            draft.remove(Kind.SUPERSEDED, copy, newer, verdict, outdated)


def _silence(draft: Draft, change: Note, echo: Note, verdict: Verdict) -> None:
    """An echo never outranks the note that recorded the change."""
    sure = verdict.relation is Relation.CONFLICT and records_a_change(draft, change)
    sure = sure and may_echo(echo)  # else the user may have brought the old value back
    hold = _cannot_replace(draft, echo, change) if sure and not is_echo(draft, change) else _ECHO
    if hold:
        draft.hold(hold, echo, change, verdict=verdict)
    else:
        reason = "It echoes a value that had already changed."
        draft.remove(Kind.SUPERSEDED, echo, change, replace(verdict, reason=reason))


def _bring_back(draft: Draft, older: Note, newer: Note, verdict: Verdict) -> None:
    if verdict.relation is Relation.CONFLICT and not _cannot_replace(draft, newer, older):
        draft.remove(Kind.SUPERSEDED, newer, older, verdict)
    else:
        _may_replace(draft, older, newer, verdict)


def _may_replace(draft: Draft, older: Note, newer: Note, verdict: Verdict) -> bool:
    if hold := replacement_hold(draft, older, newer, verdict):
        draft.hold(hold, older, newer, verdict=verdict)
    return not hold


def replacement_hold(draft: Draft, older: Note, newer: Note, verdict: Verdict) -> Hold | None:
    return (
        draft.rules.vetoes.between(older.id, newer.id)
        or restated(draft, older, newer, verdict).hold
        or _cannot_replace(draft, older, newer)
        or order_doubt(older, newer)
        or _part_stands(draft, older, newer, verdict)
    )


def _cannot_replace(draft: Draft, note: Note, survivor: Note) -> Hold | None:
    hold = draft.hold_between(note, survivor, Kind.SUPERSEDED) or from_the_future(draft, survivor)
    if not hold and end(draft, survivor, perhaps=True) < end(draft, note) == date.max:
        return Hold(Cause.WILL_EXPIRE, "a note that will expire cannot replace a lasting one")
    return hold or out_of_reach(note, survivor, draft.rules)


def _part_stands(draft: Draft, older: Note, newer: Note, verdict: Verdict) -> Hold | None:
    """A poorer note that `older` absorbed goes with it, so it must be outdated too."""
    hold = None
    for claim in draft.claims[older.id] if verdict.relation is Relation.CONFLICT else ():
        absorbed_as = draft.findings.verdicts.get(Pair.of(claim.note, older).key)
        if normalise(claim.note.text) == normalise(older.text) or (
            absorbed_as and absorbed_as.relation is Relation.SAME
        ):
            continue
        against = draft.ask(claim.note, newer)
        if not against or against.relation not in _ACCOUNTED_FOR:
            hold = Hold(Cause.UNSURE, f"the older note stands for {claim.note.id}, which may hold")
    return hold


def _trim(draft: Draft, older: Note, newer: Note, verdict: Verdict) -> None:
    sources = [draft.by_key[key] for key in verdict.sources if key in draft.by_key]
    if not verdict.text or len(sources) < len(verdict.sources):
        if _may_replace(draft, older, newer, verdict):
            part = verdict.dropped or outdated_part(older.text, newer.text)
            draft.doubt(f'this part of the older note is outdated: "{part}"', older, newer, verdict)
        return
    if not all(_may_replace(draft, older, source, verdict) for source in sources or [newer]):
        return
    if fault := trim_fault(verdict.text, older, verdict.dropped):
        hold = Hold(Cause.REWRITE_REFUSED, f"the trimmed text was refused: {fault}")
        draft.hold(hold, older, newer, verdict=verdict)
    elif obstacle := unwritable(older.id, draft.rules):
        draft.hold(obstacle, older, newer, verdict=verdict)
    else:
        draft.rewrite(older, newer, verdict, sources)
