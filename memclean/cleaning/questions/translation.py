"""What is the note in the language that the user chose?"""

from dataclasses import replace
from functools import cache

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.holds import hold_alone, protection, unwritable
from memclean.cleaning.planning.rewrites import translation_fault
from memclean.cleaning.questions.base import NoteRule
from memclean.core.notes import Note
from memclean.core.plans import Cause, Hold, Kind
from memclean.core.verdicts import NO, NoteQuestion, Relation, Turn, Verdict

_INSTRUCTIONS = """\
for each note marked "translate" that is not in the "language" given, the same "text" in that
language, with names, numbers and addresses exactly as they are. Leave out notes already in that
language."""


@cache
def _question(language: str) -> NoteQuestion:
    given = (("language", language),)
    question = NoteQuestion("translations", "translate", _INSTRUCTIONS, Turn.AFTER_PAIRS)
    return replace(question, writes=True, given=given, in_use=bool(language))


def _concerns(draft: Draft, note: Note) -> bool:
    return bool(draft.rules.language) and not protection(note, draft.rules)


def _translate(draft: Draft) -> None:
    rules = draft.rules
    for note in list(draft.notes.values()) if rules.language else []:
        text = (draft.said(_question(rules.language), note) or NO).text
        if not text or text == note.text:
            continue
        hold = hold_alone(note, Kind.REWRITTEN, rules)
        if not hold and (fault := translation_fault(text, note)):
            hold = Hold(Cause.REWRITE_REFUSED, f"the translation was refused: {fault}")
        if hold := hold or unwritable(note.id, rules):
            draft.hold(hold, note)
        else:
            draft.rewrite(note, None, Verdict(Relation.SAME, "Translated.", text=text))


RULE = NoteRule(lambda rules: _question(rules.language), _concerns, _translate)
