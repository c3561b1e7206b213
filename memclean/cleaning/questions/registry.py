"""The questions that a judge is asked of single notes."""

from memclean.cleaning.planning.holds import Rules
from memclean.cleaning.questions import expiry, junk, translation
from memclean.core.verdicts import NoteQuestion

NOTE_RULES = (
    junk.RULE,
    expiry.RULE,
    translation.RULE,
)


def questions_under(rules: Rules) -> tuple[NoteQuestion, ...]:
    return tuple(rule.question(rules) for rule in NOTE_RULES)
