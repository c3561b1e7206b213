"""Takes pairs through the models: what is read, and in which order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, product

from memclean.core.notes import Note, Scope
from memclean.core.verdicts import COVERS, Pair, PairKey, Relation, Verdict
from memclean.judges.embedded import decide, signs
from memclean.judges.embedded.coverage import covered
from memclean.judges.embedded.decide import Calibration, Logits
from memclean.judges.embedded.labels import Hint
from memclean.judges.embedded.models import Models, Texts
from memclean.judges.embedded.passages import MAX_TOKENS, claims
from memclean.judges.embedded.signs import Signs
from memclean.language import guards
from memclean.language.echoes import recalls
from memclean.models.runtime import side_by_side

_FEWEST_TO_TYPIFY = 20  # notes; a smaller scope says too little about its kind
_LONGER_YET_COVERED = 1.5  # a note with more tokens than this, to the other's one, says more
_PARTS_LESS_ALIKE = 3.0  # logits by which one sentence of a repeat may fall short of the whole
_PARTS_SCREENED = 2  # pairs of sentences, where a note is long
_DILUTED = 2  # a note this many times longer hides the sentence that it repeats

Samples = Mapping[Scope, Sequence[Note]]


@dataclass(frozen=True, eq=False)
class Glance:
    """A pair before the reader has seen it.

    `texts` are those in which an update is likeliest, the one that may be outdated first. Of a long
    note, that is one sentence. An echo comes first though it is newer, as its value is the old one.
    """

    pair: Pair
    texts: Texts
    signs: Signs
    hint: Hint | None  # on the whole notes in their order, unless one is long
    is_echo: bool
    nearest_repeat: float  # the screen's highest logit for one, among the notes' parts
    shares_a_part: bool  # word for word, which the screen is not shown

    @property
    def whole(self) -> Texts:
        return self.pair.older.text, self.pair.newer.text


def compare(
    pairs: Sequence[Pair], samples: Samples, models: Models, limits: Calibration
) -> dict[PairKey, Verdict]:
    glances = glance_at(pairs, models, limits)
    updates = {each for each in glances if limits.may_outdate(each.signs)}
    repeats = {each for each in glances if each.hint and _may_repeat(each.pair, each.hint, limits)}
    wanted = [each.texts for each in glances if each in updates]
    wanted += [each.whole for each in glances if each in repeats]
    wanted = list(dict.fromkeys(wanted))
    read = dict(zip(wanted, models.relations(wanted), strict=True))
    close = [each for each in glances if each in updates or each in repeats or not each.hint]
    chatty_scopes = _chatty_scopes({each.pair.older.scope for each in close}, samples, models)
    in_chatty_scope = {each for each in close if each.pair.older.scope in chatty_scopes}
    chatty = in_chatty_scope | _chatty_pairs(close, models)

    def finished(item: tuple[Glance, Verdict]) -> tuple[PairKey, Verdict]:
        each, found = item
        if found.relation not in COVERS:
            found = _read_by_sentence(each, read, each in chatty, models, limits) or found
        if each.texts in read:
            found = _with_lean(each, found, read[each.texts], each in in_chatty_scope, limits)
        return each.pair.key, found

    verdicts = {each.pair.key: decide.screened_out(signs.hint_in(each.signs)) for each in glances}
    read_whole = list(_read_whole(close, read, chatty, models, limits))
    return verdicts | dict(side_by_side(finished, read_whole))


def glance_at(pairs: Sequence[Pair], models: Models, limits: Calibration) -> list[Glance]:
    cut, echoes = cache(partial(claims, length=models.length)), cache(recalls)
    wholes = [(pair.older.text, pair.newer.text) for pair in pairs]
    turned = {(a, b) for a, b in wholes if echoes(b) and not echoes(a)}
    ordered = ((b, a) if (a, b) in turned else (a, b) for a, b in wholes)
    options = models.most_alike([_differing(cut(a), cut(b)) for a, b in ordered], _PARTS_SCREENED)
    short = [(a, b) for a, b in wholes if cut(a) == [a] and cut(b) == [b]]
    wanted = list(dict.fromkeys(chain(*options, short)))
    seen = dict(zip(wanted, signs.before_reading(wanted, models), strict=True))
    hints = {whole: signs.hint_in(seen[whole]) for whole in short}
    glances = []
    for pair, (a, b), some in zip(pairs, wholes, options, strict=True):
        texts = max(some, key=lambda at: signs.chance(limits.gate, seen[at]))
        chosen = signs.among(seen[texts], len(cut(a)), len(cut(b)))
        repeat = max(signs.hint_in(seen[each]).repeat for each in some)
        hint, shares = hints.get((a, b)), not set(cut(a)).isdisjoint(cut(b))
        glances.append(Glance(pair, texts, chosen, hint, (a, b) in turned, repeat, shares))
    return glances


def _may_repeat(pair: Pair, hint: Hint, limits: Calibration) -> bool:
    """The screen takes some repeats in the very same words for updates."""
    return limits.may_repeat(pair, hint) or (
        limits.admits(pair, hint)
        and guards.may_share_a_language(pair)
        and not guards.is_loosely_worded(pair)
    )


def _differing(older: list[str], newer: list[str]) -> list[Texts]:
    """Two long notes may be editions of one text, and then only the parts that differ count."""
    options, shared = list(product(older, newer)), set(older) & set(newer)
    return [texts for texts in options if shared.isdisjoint(texts)] or options


def _read_whole(
    glances: Sequence[Glance],
    read: Mapping[Texts, Logits],
    chatty: set[Glance],
    models: Models,
    limits: Calibration,
) -> Iterator[tuple[Glance, Verdict]]:
    verdicts = [
        decide.verdict(each.pair, each.hint, read[each.whole], limits, small_talk=each in chatty)
        if each.hint and each.whole in read
        else decide.screened_out(signs.hint_in(each.signs))
        for each in glances
    ]
    checks = list(map(decide.clause_checks, (each.pair for each in glances), verdicts))
    parts = list(dict.fromkeys(chain.from_iterable(checks)))
    by_part = dict(zip(parts, models.relations(parts), strict=True))
    for each, verdict, wanted in zip(glances, verdicts, checks, strict=True):
        by_clause = {clause: by_part[clause, other] for clause, other in wanted}
        yield each, decide.after_clauses(verdict, by_clause, limits)


def _read_by_sentence(
    glance: Glance,
    read: Mapping[Texts, Logits],
    small_talk: bool,
    models: Models,
    limits: Calibration,
) -> Verdict | None:
    """Look for a repeat in a long note, or in one that seemed to hold a much shorter one."""
    pair, (older, newer) = glance.pair, glance.whole
    readings = {Relation.NEWER_COVERS: (older, newer), Relation.OLDER_COVERS: (newer, older)}
    for relation, (removed, kept) in readings.items():
        ratio = models.length(removed) / max(1, models.length(kept))
        if not glance.hint:
            is_alike = glance.nearest_repeat >= Hint(*limits.screen).repeat - _PARTS_LESS_ALIKE
            is_open = ratio <= _LONGER_YET_COVERED and (is_alike or glance.shares_a_part)
        elif glance.whole in read and ratio <= 1 / _DILUTED:
            suspected = decide.covering(limits.chances(read[glance.whole], glance.hint))[relation]
            is_open = limits.review <= suspected < limits.covers
        else:
            is_open = False
        if is_open and not guards.objection(pair, relation):
            chance = covered(removed, kept, models, limits)
            needed = limits.to_act(pair, small_talk=small_talk)[relation]
            if chance >= needed and not guards.are_separate_days(pair, relation):
                return decide.repeat(relation, chance)
    return None


def _with_lean(
    glance: Glance, found: Verdict, logits: Logits, small_talk: bool, limits: Calibration
) -> Verdict:
    chance = signs.chance(limits.outdates, signs.after_reading(glance.signs, logits))
    found = decide.with_lean(glance.pair, found, chance, limits, small_talk=small_talk)
    is_part = glance.texts[1] not in glance.whole
    return replace(found, quote=glance.texts[1]) if found.outdates and is_part else found


def _chatty_pairs(glances: Sequence[Glance], models: Models) -> set[Glance]:
    texts = list(dict.fromkeys(text for each in glances for text in each.texts))
    logits = dict(zip(texts, models.small_talk(texts), strict=True))
    return {each for each in glances if sum(logits[text] for text in each.texts) > 0}


def _chatty_scopes(scopes: set[Scope], samples: Samples, models: Models) -> set[Scope]:
    """Return the scopes that read as small talk on the whole.

    In such a scope, even a note that reads as a fact has often lost the context that it needs.
    """
    typical = {
        scope: [note.text for note in samples[scope] if models.length(note.text) <= MAX_TOKENS]
        for scope in scopes
        if len(samples.get(scope, ())) >= _FEWEST_TO_TYPIFY
    }
    return {scope for scope, texts in typical.items() if sum(models.small_talk(texts)) > 0}
