"""Is the note worthless once its time is over? The judge says so, and code works out the day."""

from dataclasses import replace
from datetime import UTC, date, timedelta

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.holds import is_pinned
from memclean.cleaning.questions.base import NoteRule
from memclean.core.notes import Note, lookup
from memclean.core.plans import Kind
from memclean.core.verdicts import NO, NoteQuestion, NoteVerdict, Says
from memclean.language.dates import last_day, mentions_time
from memclean.language.detection import is_readable

SPARE_DAY = timedelta(days=1)  # a timestamp's day can differ from the writer's by one
PASSING = NoteQuestion(
    "passing",
    "dated",
    """\
of the notes marked "dated", each that is only a minor plan, appointment, reminder or temporary
state, worthless once its time is over, whether or not it is yet. Add its last day as "text"
(YYYY-MM-DD). Never one that would be asked about a year later (an operation, a wedding, a signing,
a move), a record of what happened, a habit or rule, a birthday, a start or expiry date, or a note
with a lasting fact beside it.""",
)


def stated_expiry(note: Note) -> date | None:
    """Return Mem0's own `expiration_date`, which it honours only as a plain date."""
    try:
        return date.fromisoformat(lookup(note.payload, "expiration_date"))
    except (TypeError, ValueError):
        return None


def worded_end(note: Note, verdict: NoteVerdict | None = None) -> date | None:
    """Return the last day that the text names, counting from an edit too if there was one."""
    if not is_readable(note.text):
        return _judges_day(note, verdict or NO)
    end = last_day(note.text, note.day)
    edited = last_day(note.text, note.updated.date()) if end and note.updated else None
    return max(end, edited) if end and edited else end


def _judges_day(note: Note, verdict: NoteVerdict) -> date | None:
    """Take the judge's word in a language whose dates code cannot read. It never sees an edit."""
    try:
        last = date.fromisoformat(verdict.text)
    except ValueError:
        return None
    written = max(
        (moment.date() for moment in (note.created, note.updated) if moment), default=None
    )
    return last if note.day and written == note.day <= last < date.max - SPARE_DAY else None


def end(draft: Draft, note: Note, *, perhaps: bool = False) -> date:
    """Return the last day of a note that will expire, or with `perhaps` one that may."""
    verdict = _verdict(draft, note)
    says = verdict.says if verdict else Says.UNSURE
    if perhaps:  # a pin can be taken off
        passing = says is not Says.NO and not note.watched
    else:
        passing = says is Says.YES and not is_pinned(note, draft.rules)
    return stated_expiry(note) or (worded_end(note, verdict) if passing else None) or date.max


def _concerns(draft: Draft, note: Note) -> bool:
    return mentions_time(note.text) or (draft.rules.trusted and not is_readable(note.text))


def _verdict(draft: Draft, note: Note) -> NoteVerdict | None:
    return draft.said(PASSING, note) if _concerns(draft, note) else NO


def _expire(draft: Draft) -> None:
    today = draft.rules.now.astimezone(UTC).date()
    for note in [] if draft.rules.focus else list(draft.notes.values()):
        if verdict := _why_over(draft, note, today):
            draft.remove_alone(Kind.EXPIRED, note, verdict)


def _why_over(draft: Draft, note: Note, today: date) -> NoteVerdict | None:
    if stated := stated_expiry(note):
        passed = NoteVerdict(Says.YES, f"Its expiration_date, {stated}, has passed.")
        return passed if stated + SPARE_DAY < today else None
    verdict = _verdict(draft, note)
    if verdict is None or verdict.says is Says.NO:
        return None
    last = worded_end(note, verdict)
    if last is None or last + SPARE_DAY >= today:
        return None
    return replace(verdict, reason=f"Its time ended on {last}. {verdict.reason}".strip())


RULE = NoteRule(lambda rules: PASSING, _concerns, _expire)
