"""Which of two conflicting notes is the later word."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.echoes import may_echo
from memclean.cleaning.questions.expiry import SPARE_DAY
from memclean.core.notes import Note
from memclean.core.plans import Cause, Hold
from memclean.core.verdicts import UNRELATED, Relation, Verdict

_RESTATED = Hold(Cause.UNSURE, "the notes conflict, and the older one was restated later")


class Restatement(NamedTuple):
    """Why an older note may still hold; and if it surely does, the absorbed note that says so."""

    hold: Hold | None = None
    by: tuple[Note, Verdict] | None = None


def order_doubt(older: Note, newer: Note) -> Hold | None:
    """Say why `newer` cannot be trusted to be the later word."""
    if newer.watched:
        return None
    if not older.created or not newer.created:
        return Hold(Cause.UNSURE, "the notes conflict, and one has no date")
    if older.created >= newer.created or older.watched:
        return Hold(Cause.UNSURE, "the notes conflict, and neither is the later")
    if _last_touched(older.created, older.updated) > _last_touched(newer.created, newer.updated):
        return Hold(Cause.UNSURE, "the notes conflict, and the older one was edited last")
    return None


def _last_touched(created: datetime, updated: datetime | None) -> datetime:
    return max(created, updated or created)


def from_the_future(draft: Draft, note: Note) -> Hold | None:
    if note.created and note.created - draft.rules.now > SPARE_DAY:
        return Hold(Cause.UNSURE, "the notes conflict, and one is dated in the future")
    return None


def restated(draft: Draft, older: Note, newer: Note, verdict: Verdict) -> Restatement:
    """Give the notes that `older` absorbed their say: one may be later than `newer`."""
    hold = None
    for claim in draft.claims.get(older.id, ()):
        if not order_doubt(claim.note, newer) or may_echo(claim.note):
            continue
        against = draft.ask(claim.note, newer)
        if against and against.relation in UNRELATED and verdict.relation is not Relation.CONFLICT:
            continue
        hold = _RESTATED
        if claim.vouched and against and against.outdates and not order_doubt(newer, claim.note):
            reason = f"Restated on {claim.note.day}. {against.reason}"
            return Restatement(hold, (claim.note, replace(against, reason=reason, quote="")))
    return Restatement(hold)
