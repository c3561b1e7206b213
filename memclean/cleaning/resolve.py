"""From verdicts to changes."""

from collections.abc import Callable, Iterable, Sequence

from memclean.cleaning.planning.annotating import annotate, follow_sources
from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.duplicates import absorb, drop_exact_copies, merge
from memclean.cleaning.planning.holds import Rules
from memclean.cleaning.planning.outdated import supersede
from memclean.cleaning.planning.spares import drop_spare_carriers
from memclean.cleaning.questions.registry import NOTE_RULES, questions_under
from memclean.core.notes import Claim, Note
from memclean.core.plans import Cause, Hold
from memclean.core.verdicts import Findings, Relation, Turn

_ONE_SOURCE = Hold(Cause.MINOR_DOUBT, "the older note already carries the words of another")


def resolve(
    notes: Iterable[Note], claims: Iterable[Claim], findings: Findings, rules: Rules
) -> Draft:
    """Decide until nothing more follows, so that the next run finds nothing to do."""
    draft = Draft(notes, claims, findings, rules, questions_under(rules))
    turns = [(rule.act, rule.question(rules).turn) for rule in NOTE_RULES]
    sweeps = (
        *(act for act, turn in turns if turn < Turn.AFTER_PAIRS),
        *(drop_exact_copies, supersede, absorb, merge),
        *(act for act, turn in turns if turn is Turn.AFTER_PAIRS),
        *(follow_sources, annotate, drop_spare_carriers),
    )
    while _first_that_acts(draft, sweeps):
        draft.skips.clear()
    for older, newer, verdict in draft.edges(Relation.UNSURE):
        if not (rules.annotate and verdict.outdates) and not older.carries(newer.id):
            # The note in doubt goes first, since accepting the doubt acts on it.
            notes = (newer, older) if verdict.leans is Relation.OLDER_COVERS else (older, newer)
            draft.doubt("" if verdict.reason else "the judge is not sure", *notes, verdict)
    for older, newer, verdict in draft.conflicts() if rules.annotate else ():
        if older.annotation and not _accounted_for(older, newer):
            draft.hold(_ONE_SOURCE, older, newer, verdict=verdict)
    return draft


def _accounted_for(carrier: Note, later: Note) -> bool:
    """Tell whether the carrier has the later note's words, or those that outdate that one too."""
    source = carrier.annotation and carrier.annotation.source
    return source in (later.id, later.annotation and later.annotation.source)


def _first_that_acts(draft: Draft, sweeps: Sequence[Callable[[Draft], None]]) -> bool:
    before = len(draft.steps)
    for sweep in sweeps:
        sweep(draft)
        if len(draft.steps) > before:
            return True
    return False
