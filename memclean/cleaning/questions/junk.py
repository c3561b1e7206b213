"""Does the note hold nothing worth recalling a week later? The user's own rules come first."""

from collections.abc import Iterator
from datetime import timedelta

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.holds import TextRule, is_pinned
from memclean.cleaning.questions.base import NoteRule
from memclean.core.notes import Note
from memclean.core.plans import Cause, Hold, Kind
from memclean.core.verdicts import NO, NoteQuestion, NoteVerdict, Says, Turn
from memclean.language.boilerplate import boilerplate, log_tag
from memclean.language.wording import normalise

JUNK = NoteQuestion(
    "junk",
    "sift",
    """\
of the notes marked "sift", each that holds nothing worth recalling a week later: a heartbeat, a
routine job's success, tool output, one day's weather, a greeting or thanks, a question or one-off
request with no fact in it, system-prompt text, chat metadata. A failure, a decision, a standing
instruction, a plan, or a figure that someone may ask for is not junk.""",
    Turn.BEFORE_PAIRS,
)


def _may_be_junk(draft: Draft, note: Note) -> bool:
    """A note with no date is never old enough, and one that absorbed others stands for them."""
    rules = draft.rules
    if Kind.JUNK in rules.skip or rules.focus or not note.created or note.watched:
        return False
    absorbed = (claim.note.text for claim in draft.claims.get(note.id, ()))
    alone = all(normalise(text) == normalise(note.text) for text in absorbed)
    return alone and not is_pinned(note, rules) and not rules.vetoes.alone(note.id, Kind.JUNK)


def _rule_for(draft: Draft, note: Note) -> TextRule | None:
    return next((rule for rule in draft.rules.text_rules if rule.pattern.search(note.text)), None)


def _concerns(draft: Draft, note: Note) -> bool:
    return _may_be_junk(draft, note) and not _rule_for(draft, note) and not boilerplate(note.text)


def _sift(draft: Draft) -> None:
    for note, verdict, days in list(_junk(draft)):
        draft.sifted.add(note.id)
        written = max(filter(None, (note.created, note.updated)))
        if draft.rules.now - written >= timedelta(days=days):
            draft.remove_alone(Kind.JUNK, note, verdict)
        else:
            hold = Hold(Cause.TOO_YOUNG, f"junk goes once it is {days} days old. {verdict.reason}")
            draft.hold(hold, note)


def _junk(draft: Draft) -> Iterator[tuple[Note, NoteVerdict, int]]:
    """Yield each piece of junk, with the reason and the age in days at which it goes."""
    notes = sorted(draft.notes.values(), key=lambda note: note.age_order)
    ruled: dict[TextRule, list[Note]] = {}
    last_logged: dict[str | None, bool] = {}
    for note in notes:
        verdict = draft.said(JUNK, note) or NO
        # The first receipt after a line that matters, such as a failure, says how that ended.
        tag = log_tag(note.text)
        ends_an_incident = tag and last_logged.get(tag)
        last_logged[tag] = verdict.says is not Says.YES
        if not _may_be_junk(draft, note):
            continue
        if rule := _rule_for(draft, note):
            ruled.setdefault(rule, []).append(note)
        elif name := boilerplate(note.text):
            yield note, NoteVerdict(Says.YES, f"It is {name}."), draft.rules.junk_days
        elif verdict.says is Says.YES and not ends_an_incident:
            yield note, verdict, draft.rules.junk_days
    for rule, matching in ruled.items():
        verdict = NoteVerdict(Says.YES, f"It matches your rule {rule.pattern.pattern!r}.")
        spare = matching[: max(0, len(matching) - (rule.keep_latest or 0))]
        yield from ((note, verdict, rule.drop_after_days or 0) for note in spare)


RULE = NoteRule(lambda rules: JUNK, _concerns, _sift)
