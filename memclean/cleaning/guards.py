"""The checks on figures, units, names and negation, which bind every judge."""

from functools import lru_cache

from memclean.core.notes import Note
from memclean.core.plans import Cause, Hold
from memclean.core.verdicts import Pair, Relation
from memclean.language import guards


def unsaid(note: Note, keeper: Note) -> Hold | None:
    """Say what stands against a verdict that `keeper` says all that `note` does."""
    doubt = _objection(Pair.of(note, keeper), keeper)
    return Hold(Cause.UNSURE, f"one note may repeat the other, but {doubt}") if doubt else None


@lru_cache(maxsize=1 << 13)  # each round plans the same notes anew
def _objection(pair: Pair, keeper: Note) -> str:
    relation = Relation.OLDER_COVERS if pair.older is keeper else Relation.NEWER_COVERS
    if guards.are_separate_days(pair, relation):
        return "each speaks of the day on which it was written"
    return guards.objection(pair, relation)
