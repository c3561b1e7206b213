"""Splits a note that states several things, so that each can be checked before the note goes."""

import re

_OPENS_A_CLAUSE = (
    # Auxiliaries, pronouns and the commonest verbs.
    r"(?:is|are|was|were|has|have|had|does|can|will|also|never|always|he|she|they|it|his|her|their"
    r"|its|es|son|era|fue|ha|hay|está|están|tiene|tienen|va|van|hace|lleva|usa|vive|trabaja|habla"
    r"|must|should|debe|necesita|se|me|le|les|lo|no|su|sus|también|nunca|siempre)\b"
    # Any other word that ends like a verb and is followed by what follows a verb.
    r"|[a-z]+(?<!day)(?:s|ed) (?:an?|the|his|her|its|their|no|all|both|each|every|some"
    r"|in|at|on|to|with|for|as|\d+|[A-Z]\w*)\b"
    r"|[a-zñ]+[aeó]n? (?:una?|el|la|los|las|su|sus|tod[oa]s?|amb[oa]s|cada"
    r"|en|a|al|con|como|\d+|[A-Z]\w*)\b"
)
_JOINT = re.compile(rf";\s+|,? (?:and|but|y|pero) (?={_OPENS_A_CLAUSE})")
_FEWEST_WORDS = 2
# In the user's own words, what follows a joint is mostly comment: "..., and it feels great".
_FIRST_PERSON = re.compile(r"\bI(?:['’]\w+)? [a-z]")


def clauses(text: str) -> list[str]:
    """Return the note's clauses, or nothing if it has only one. A wrong split only keeps a note."""
    if _FIRST_PERSON.search(text):
        return []
    parts = [part for part in _JOINT.split(text) if len(part.split()) >= _FEWEST_WORDS]
    return [part[0].upper() + part[1:] for part in parts] if len(parts) > 1 else []
