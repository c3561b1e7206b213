"""Splits a note that states several things, so that each can be checked before the note goes."""

from memclean.language.languages import ALL, compiled, whole

_FEWEST_WORDS = 2


def clauses(text: str) -> list[str]:
    """Return the note's clauses, or nothing if it has only one. A wrong split only keeps a note."""
    # In the user's own words, what follows a joint is mostly comment: "..., and it feels great".
    if whole(ALL.first_person).search(text):
        return []
    joint = compiled(rf";\s+|,? {ALL.joint} (?={ALL.opens_a_clause}\b)")
    parts = [part for part in joint.split(text) if len(part.split()) >= _FEWEST_WORDS]
    return [part[0].upper() + part[1:] for part in parts] if len(parts) > 1 else []
