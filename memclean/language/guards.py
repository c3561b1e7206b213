"""Checks that overrule the reader where a model is known to be careless.

They can only keep a note. Each must let a true translation through.
"""

from __future__ import annotations

import calendar
import re
import unicodedata
from collections import Counter
from itertools import takewhile

from anyascii import anyascii

from memclean.core.verdicts import Pair, Relation
from memclean.language import dates, letters, lexicon, naming
from memclean.language.detection import is_readable, language_of, reading
from memclean.language.echoes import unwrapped
from memclean.language.figures import figures, missing_quantity, time_zones
from memclean.language.languages import compiled, others
from memclean.language.sentences import sentences

_STEM = 4
_LONGEST_TERM = 4  # in Chinese characters
_UNREADABLE = "memclean does not read their language"


def objection(pair: Pair, relation: Relation) -> str:
    """Return why the relation must not be acted on, as a clause, or ""."""
    older, newer = pair.older.text, pair.newer.text
    if _swaps_roles(older, newer):
        return "they give the same words other roles"
    if _adds_subject(older, newer) or _adds_subject(newer, older):
        return "they may be about different people"
    if relation is Relation.CONFLICT:
        if not (is_readable(older) and is_readable(newer)):
            return _UNREADABLE
        if lexicon.opens_with_the_user(older) and lexicon.opens_with_a_relative(newer):
            return "one is about the user, and one about a relative"
        if lexicon.opens_with_the_user(older) and lexicon.opens_with_a_name(newer):
            return "they may be about different people"
        return "the change may be only for a while" if lexicon.pauses(newer) else ""
    if relation is Relation.SAME:
        return missing_from(newer, older) or missing_from(older, newer)
    if relation is Relation.NEWER_COVERS:
        return missing_from(newer, older)
    return missing_from(older, newer)


def are_separate_days(pair: Pair, relation: Relation) -> bool:
    """Tell whether look-alike notes report different days, as "migraine today" does each time."""
    older, newer = pair.older, pair.newer
    if older.day == newer.day and older.day is not None:
        return False
    if relation is Relation.CONFLICT:
        return lexicon.reports_its_day(older.text) and lexicon.reports_its_day(newer.text)
    if not all(dates.is_tied_to_day(n.text) and not lexicon.recurs(n.text) for n in (older, newer)):
        return False
    end = dates.last_day(older.text, older.day)
    return end is None or end != dates.last_day(newer.text, newer.day)


def may_share_a_language(pair: Pair) -> bool:
    return len({language_of(note.text) for note in (pair.older, pair.newer)} - {None}) < 2


def is_loosely_worded(pair: Pair) -> bool:
    """Tell whether the shorter note has a word that the other, in the same language, lacks."""
    if not may_share_a_language(pair):
        return False
    shorter, longer = sorted(
        (lexicon.after_plain_subject(note.text) for note in (pair.older, pair.newer)), key=len
    )
    stems = {word[:_STEM] for word in longer}
    return not letters.stems(" ".join(shorter), _STEM) <= stems


def states_outright(kept: str, removed: str) -> bool:
    """Tell whether `kept` has all the words of `removed` in one run, grammar apart."""
    ours, theirs = (f" {' '.join(lexicon.content_words(text))} " for text in (removed, kept))
    return ours in theirs


def missing_from(kept: str, removed: str) -> str:
    """Return what would be lost if `removed` went because `kept` says it all, or ""."""
    removed = unwrapped(removed)
    if not (is_readable(kept) and is_readable(removed)):
        return "" if _has_every_word(kept, removed) else f"their words differ and {_UNREADABLE}"
    if lost := _missing_figures(kept, removed):
        return f"only one of them gives the figure {min(lost)}"
    if quantity := missing_quantity(kept, removed):
        return f"only one of them says {quantity}"
    days = lexicon.calendar_words(removed) - lexicon.calendar_words(kept, generous=True)
    if times := days or time_zones(removed) - time_zones(kept):
        return f"only one of them mentions {min(times)}"
    if exact := naming.missing_strings(removed, kept):
        return f"only one of them has {min(exact)}"
    if names := naming.missing_names(removed, kept):
        return f"only one of them names {min(names).title()}"
    if _is_denied(kept, removed):
        return "only one of them is a denial"
    if term := _replaced_term(kept, removed):
        return f"only one of them has {term}"
    return ""


def _has_every_word(kept: str, removed: str) -> bool:
    """Compare with the accents on, as nothing says which of them matter."""
    ours, theirs = (unicodedata.normalize("NFKC", text).casefold() for text in (removed, kept))
    denials = {len(compiled(others.DENIAL).findall(text)) for text in (ours, theirs)}
    return len(denials) == 1 and set(letters.cut(ours)) <= set(letters.cut(theirs))


def _missing_figures(kept: str, removed: str) -> frozenset[str]:
    theirs, months = figures(kept, generous=True), lexicon.calendar_words(kept)

    def unless_spelt_out(day: re.Match[str]) -> str:
        """Drop 12/03 if the other note says March 12."""
        a, b = map(int, day.groups())
        readings = ((month, number) for month, number in ((a, b), (b, a)) if 0 < month <= 12)
        is_given = any(calendar.month_name[m] in months and str(n) in theirs for m, n in readings)
        return " " if is_given else day[0]

    return figures(lexicon.NUMERIC_DAY.sub(unless_spelt_out, removed)) - theirs


def _is_denied(kept: str, removed: str) -> bool:
    """A rewording may turn "avoids meat" into "doesn't eat meat", but then its words differ too."""
    if lexicon.denies_the_opening(kept, removed) or lexicon.denies_the_opening(removed, kept):
        return True
    ours, theirs = (
        [lexicon.denial_and_stems(part, reading(text)) for part in (text, *sentences(text))]
        for text in (removed, kept)
    )
    return any(
        claim not in theirs and any(claim[1] == stems for _, stems in theirs) for claim in ours
    )


def _replaced_term(kept: str, removed: str) -> str:
    """Return the one short term in which two notes differ, where no capital would show a name."""
    if not (letters.is_unspaced(kept) and letters.is_unspaced(removed)):
        return ""
    ours, theirs = _differing(letters.tokens(removed), letters.tokens(kept))
    term, rival = "".join(ours), "".join(theirs)
    is_short = all(0 < len(part) <= _LONGEST_TERM for part in (ours, theirs))
    is_word = all(letters.is_unspaced(token) for token in ours + theirs)
    # The same sound is mostly the same word in the other script.
    is_other = anyascii(term) != anyascii(rival) and set(ours).isdisjoint(theirs)
    return term if is_short and is_word and is_other else ""


def _differing(ours: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    """Cut off what the two have in common at the start and at the end."""
    start = _shared_length(ours, theirs)
    end = _shared_length(ours[start:][::-1], theirs[start:][::-1])
    return ours[start : len(ours) - end], theirs[start : len(theirs) - end]


def _shared_length(ours: list[str], theirs: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, ours, theirs))))


def _adds_subject(plain: str, named: str) -> bool:
    """Tell "User likes figs" from "Teo likes figs". No pair shows whether Teo is the user."""
    ours, theirs = lexicon.after_plain_subject(plain), lexicon.after_plain_subject(named)
    owns = theirs[1:2] == ["s"]
    if lexicon.opens_with_a_thing(plain) and not owns:
        return False
    rest = theirs[2:] if owns else theirs[1:]
    if len(ours) < 2 or ours[:2] != rest[:2]:
        return False
    return any(letters.fold(word) == theirs[0] for word in letters.cut(named) if word.istitle())


def _swaps_roles(a: str, b: str) -> bool:
    """Tell "Ann owes Bob" from "Bob owes Ann": the same words, with two of them exchanged."""
    ours, theirs = letters.tokens(a), letters.tokens(b)
    if Counter(ours) != Counter(theirs):
        return False
    ours, theirs = _differing(ours, theirs)
    sizes = range(1, _LONGEST_TERM if letters.is_unspaced("".join(ours)) else 2)
    return any(
        theirs == ours[-last:] + ours[first:-last] + ours[:first]
        and bool(set(ours[first:-last]) - reading(a).conjunctions)
        for first in sizes
        for last in sizes
    )
