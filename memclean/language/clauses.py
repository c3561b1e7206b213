"""Splits a note that states several things, so that each can be checked before the note goes."""

import re

from memclean.language.detection import reading
from memclean.language.languages import compiled, whole
from memclean.language.letters import is_unspaced, words
from memclean.language.wording import announces_change, numbers

_FEWEST_WORDS = 2
_SHORTEST_STATEMENT = 0.3  # as a share of its sentence


def clauses(text: str) -> list[str]:
    """Return the note's clauses, or nothing if it has only one. A wrong split only keeps a note."""
    language = reading(text)
    # In the user's own words, what follows a joint is mostly comment: "..., and it feels great".
    if whole(language.first_person).search(text):
        return []
    joint = compiled(
        rf";\s+|{language.clause_mark}|,? {language.joint} (?={language.opens_a_clause}\b)"
    )
    parts = [part for part in joint.split(text) if _length(part) >= _FEWEST_WORDS]
    return [part[0].upper() + part[1:] for part in parts] if len(parts) > 1 else []


def _length(part: str) -> int:
    return len(words(part)) - 1 if is_unspaced(part) else len(part.split())


def without_reason(sentence: str) -> str:
    """Drop a closing "because ...", unless a figure, a change or another fact may be in it."""
    found = compiled(rf"(?:,? |，){reading(sentence).because}").search(sentence)
    if not found or found.start() < _SHORTEST_STATEMENT * len(sentence):
        return sentence
    statement, reason = sentence[: found.start()], sentence[found.end() :]
    goes_on = re.search("[,，]", reason) or clauses(reason)
    if goes_on or numbers(reason) or (announces_change(reason) and not announces_change(statement)):
        return sentence
    return statement + sentence[-1] * (sentence[-1] in ".。")
