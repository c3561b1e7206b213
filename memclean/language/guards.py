"""Checks that overrule the reader where a model is known to be careless.

They can only keep a note. Each must let a true translation through.
"""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher

from memclean.core.verdicts import Pair, Relation
from memclean.language import dates, lexicon, wording
from memclean.language.detection import language_of
from memclean.language.languages import ALL, LANGUAGES

_IDENTIFIER = re.compile(r"\w*(?:[^\W\d][\d_]|_\w)\w*|(?<!\w)[~.]?/[\w./-]*\w")
_WORD = re.compile(r"\w+")
# A capital proves nothing on a first word, but one that is the whole subject is mostly a name.
_SUBJECT = re.compile(rf"(\w+){ALL.copula}\b")
_BARE_NOUNS = {None} | {language.code for language in LANGUAGES if language.bare_nouns}
_ALIKE_SPELLING = 0.7
_STEM = 4


def objection(pair: Pair, relation: Relation) -> str:
    """Return why the relation must not be acted on, as a clause, or ""."""
    older, newer = pair.older.text, pair.newer.text
    if _swaps_roles(older, newer):
        return "they give the same words other roles"
    if _adds_subject(older, newer) or _adds_subject(newer, older):
        return "they may be about different people"
    if relation is Relation.CONFLICT:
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
    return any(len(word) >= _STEM and word[:_STEM] not in stems for word in shorter)


def states_outright(kept: str, removed: str) -> bool:
    """Tell whether `kept` has all the words of `removed` in one run, grammar apart."""
    ours, theirs = (f" {' '.join(lexicon.content_words(text))} " for text in (removed, kept))
    return ours in theirs


def missing_from(kept: str, removed: str) -> str:
    """Return what would be lost if `removed` went because `kept` says it all, or ""."""
    if figures := lexicon.figures(removed) - lexicon.figures(kept, generous=True):
        return f"only one of them gives the figure {min(figures)}"
    if days := lexicon.calendar_words(removed) - lexicon.calendar_words(kept, generous=True):
        return f"only one of them mentions {min(days)}"
    if exact := _exact_strings(removed, kept):
        return f"only one of them has {min(exact)}"
    if names := _missing_names(removed, kept):
        return f"only one of them names {min(names).title()}"
    one_denies = bool(wording.denials(removed)) != bool(wording.denials(kept))
    if one_denies and _nearly_same_words(removed, kept):
        return "only one of them is a denial"
    return ""


def _exact_strings(removed: str, kept: str) -> set[str]:
    """Return the addresses, paths and identifiers that `kept` lacks. They are never translated."""
    found = wording.addresses(removed) | set(_IDENTIFIER.findall(removed))
    return {string for string in found if string.casefold() not in kept.casefold()}


def _missing_names(removed: str, kept: str) -> set[str]:
    kept_words = set(wording.words(kept))
    surely_one_language = language_of(removed) == language_of(kept) is not None
    named = wording.names(removed)
    # A plain noun without its article ("Rent is ...") looks like a name, but is translated.
    subject = _SUBJECT.match(removed)
    if subject and (surely_one_language or language_of(removed) not in _BARE_NOUNS):
        named |= set(lexicon.after_plain_subject(subject[1]))
    missing = {
        name
        for name in named - kept_words - ALL.common_nouns
        if len(name) > 1 and not lexicon.calendar_words(name, generous=True)
    }
    if surely_one_language:
        return missing
    # Places and languages change their names in translation: Londres, inglés, Alemania.
    return {
        name
        for name in missing
        if not lexicon.translations(name) & kept_words
        and all(SequenceMatcher(None, name, word).ratio() < _ALIKE_SPELLING for word in kept_words)
    }


def _nearly_same_words(a: str, b: str) -> bool:
    """A rewording may turn "avoids meat" into "doesn't eat meat", but then its words differ too."""
    ours, theirs = (lexicon.stems_without_denial(text) for text in (a, b))
    return ours == theirs


def _adds_subject(plain: str, named: str) -> bool:
    """Tell "User likes figs" from "Teo likes figs". No pair shows whether Teo is the user."""
    ours, theirs = lexicon.after_plain_subject(plain), lexicon.after_plain_subject(named)
    owns = theirs[1:2] == ["s"]
    if lexicon.opens_with_a_thing(plain) and not owns:
        return False
    rest = theirs[2:] if owns else theirs[1:]
    if len(ours) < 2 or ours[:2] != rest[:2]:
        return False
    return any(wording.fold(word) == theirs[0] for word in _WORD.findall(named) if word.istitle())


def _swaps_roles(a: str, b: str) -> bool:
    """Tell "Ann owes Bob" from "Bob owes Ann": the same words, with two of them exchanged."""
    ours, theirs = wording.words(a), wording.words(b)
    if Counter(ours) != Counter(theirs):
        return False
    moved = [index for index, word in enumerate(ours) if word != theirs[index]]
    return len(moved) == 2 and bool(set(ours[moved[0] + 1 : moved[1]]) - ALL.conjunctions)
