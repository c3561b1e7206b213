"""The words of a source that a carrier takes, and the part of a note that they outdate."""

import re
import textwrap
from functools import lru_cache

from memclean.core.secrets import states_a_secret
from memclean.language.clauses import clauses, without_reason
from memclean.language.lexicon import content_words
from memclean.language.sentences import sentences
from memclean.language.wording import announces_change

MAX_CARRIED = 300
_STEM = 4
_PAUSE = re.compile(r"(?<=[,:])\s+|(?<=[，、：])")


@lru_cache(maxsize=4096)
def carried_words(source: str, hint: str, carrier: str) -> str:
    """Return the source's sentences that bear most on the hint, or else on the carrier.

    Nothing is returned if the one that bears most holds a secret.
    """
    parts = [without_reason(" ".join(sentence.split())) for sentence in sentences(source)]
    whole = " ".join(parts)
    if len(whole) <= MAX_CARRIED and not states_a_secret(whole):
        return whole
    wanted = _stems(hint), _stems(carrier)
    ranked = sorted(parts, key=lambda part: _bearing(part, *wanted), reverse=True)
    if not ranked or states_a_secret(ranked[0]):
        return ""
    if len(ranked[0]) > MAX_CARRIED:
        return _excerpt(ranked[0], *wanted)
    chosen: set[str] = set()
    room = MAX_CARRIED
    # A secret may follow its name in the next sentence, so nothing is added around one.
    for part in ranked[:1] if states_a_secret(whole) else ranked:
        if len(part) <= room and (not chosen or _stems(part) & wanted[1]):
            chosen.add(part)
            room -= len(part) + 1
    return " ".join(dict.fromkeys(part for part in parts if part in chosen))


def outdated_part(older: str, newer: str) -> str:
    """Return the clause of the older note that the newer one bears on most."""
    parts = [part for each in sentences(older) for part in clauses(each) or _PAUSE.split(each)]
    return max(parts, key=lambda part: len(_stems(part) & _stems(newer))).strip(" ,.:")


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in content_words(text)}


def _bearing(part: str, hinted: set[str], carriers: set[str]) -> tuple[int, float]:
    stems = _stems(part)
    return len(stems & hinted), len(stems & carriers) + announces_change(part) / 2


def _excerpt(sentence: str, hinted: set[str], carriers: set[str]) -> str:
    """Return the best run of clauses of one overlong sentence, marking each cut."""
    pieces = [
        piece for clause in _PAUSE.split(sentence) for piece in textwrap.wrap(clause, MAX_CARRIED)
    ]
    runs = []
    for start in range(len(pieces)):
        stop = start + 1
        while stop < len(pieces) and len(" ".join(pieces[start : stop + 1])) <= MAX_CARRIED:
            stop += 1
        runs.append("…" * bool(start) + " ".join(pieces[start:stop]) + "…" * (stop < len(pieces)))
    return max(runs, key=lambda run: _bearing(run, hinted, carriers))
