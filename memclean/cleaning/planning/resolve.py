"""From verdicts to changes."""

from collections.abc import Callable, Iterable, Sequence

from memclean.cleaning.planning.draft import Claim, Draft
from memclean.cleaning.planning.duplicates import absorb, drop_exact_copies, merge
from memclean.cleaning.planning.holds import Hold, Rules, hold_alone, unwritable
from memclean.cleaning.planning.outdated import expire, supersede
from memclean.cleaning.planning.rewrites import translation_fault
from memclean.core.notes import Note
from memclean.core.plans import Cause, Kind
from memclean.core.verdicts import Findings, Relation, Verdict


def resolve(
    notes: Iterable[Note], claims: Iterable[Claim], findings: Findings, rules: Rules
) -> Draft:
    """Decide until nothing more follows, so that the next run finds nothing to do."""
    draft = Draft(notes, claims, findings, rules)
    while _first_that_acts(
        draft, (expire, drop_exact_copies, supersede, absorb, merge, _translate)
    ):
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


def _translate(draft: Draft) -> None:
    for note in list(draft.notes.values()) if draft.findings.translations else []:
        text = draft.translation(note)
        if not text or text == note.text or draft.rules.focus:
            continue
        hold = hold_alone(note, Kind.REWRITTEN, draft.rules)
        if not hold and (fault := translation_fault(text, note)):
            hold = Hold(Cause.REWRITE_REFUSED, f"the translation was refused: {fault}")
        if hold := hold or unwritable(note.id, draft.rules):
            draft.hold(hold, note)
        else:
            draft.rewrite(note, None, Verdict(Relation.SAME, "Translated.", text=text))
