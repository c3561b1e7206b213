"""From verdicts to changes."""

from collections.abc import Callable, Iterable, Sequence

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.duplicates import absorb, drop_exact_copies, merge
from memclean.cleaning.planning.holds import Rules
from memclean.cleaning.planning.outdated import supersede
from memclean.cleaning.questions.base import Turn
from memclean.cleaning.questions.registry import NOTE_RULES, questions_under
from memclean.core.notes import Claim, Note
from memclean.core.plans import Cause, Hold
from memclean.core.verdicts import Findings, Relation

_SWEEPS = (
    *(rule.act for rule in NOTE_RULES if rule.turn < Turn.AFTER_PAIRS),
    drop_exact_copies,
    supersede,
    absorb,
    merge,
    *(rule.act for rule in NOTE_RULES if rule.turn is Turn.AFTER_PAIRS),
)


def resolve(
    notes: Iterable[Note], claims: Iterable[Claim], findings: Findings, rules: Rules
) -> Draft:
    """Decide until nothing more follows, so that the next run finds nothing to do."""
    draft = Draft(notes, claims, findings, rules, questions_under(rules))
    while _first_that_acts(draft, _SWEEPS):
        draft.skips.clear()
    for older, newer, verdict in draft.edges(Relation.UNSURE):
        draft.doubt("" if verdict.reason else "the judge is not sure", older, newer, verdict)
    for older, newer, verdict in draft.edges(Relation.TOO_LONG):
        draft.hold(Hold(Cause.TOO_LONG, "too long for this judge"), older, newer, verdict=verdict)
    return draft


def _first_that_acts(draft: Draft, sweeps: Sequence[Callable[[Draft], None]]) -> bool:
    before = len(draft.steps)
    for sweep in sweeps:
        sweep(draft)
        if len(draft.steps) > before:
            return True
    return False
