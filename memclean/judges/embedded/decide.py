"""Turns the models' scores into verdicts. Pure functions, with no model behind them."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import mul
from pathlib import Path
from statistics import fmean

from memclean.core.verdicts import CONFLICTS, COVERS, NoteVerdict, Pair, Relation, Says, Verdict
from memclean.judges.embedded import signs
from memclean.judges.embedded.labels import Hint, JunkVotes, Kind, Label
from memclean.language import guards
from memclean.language.clauses import clauses

Logits = Sequence[float]

_NO_HINT = Hint(0.0, 0.0)
_EVEN = 0.02
_CLAUSE_STANDS = 0.8
_PLAINLY_WORTH = -2.5  # a logit for junk, of one sentence
_BOTH_STAND = "Each note says something of its own."
_REASONS = {
    Relation.SAME: "Both notes say the same thing.",
    Relation.NEWER_COVERS: "The newer note says all that the older one says.",
    Relation.OLDER_COVERS: "The older note says all that the newer one says.",
    Relation.CONFLICT: "The newer note updates what the older one says.",
}
_SUSPICIONS = {
    Relation.SAME: "The notes may say the same thing",
    Relation.NEWER_COVERS: "The newer note may say all that the older one says",
    Relation.OLDER_COVERS: "The older note may say all that the newer one says",
    Relation.CONFLICT: "The newer note may make the older one outdated",
}


@dataclass(frozen=True)
class Calibration:
    """The figures that training sets on whole notebooks.

    `screen` has the least hints that are taken seriously. `reader_weight`, `screen_weights` and
    `biases` pool the two models' logits, allowing for how rare each label is in a notebook. From
    the chances `covers`, `replaces` and `passing` up a note may go, and from `review` up the judge
    is unsure.

    `gate` weighs the signs of an update, and from the chance `to_read` up the reader is asked.
    `outdates` weighs them again with its answer, and from `lean` up the older note is annotated.
    `junk` and `afterwards` are the logits that the heads for single notes must reach.

    Within one language, the models take a shared mood for a repeat. So a loosely worded one needs
    a hint of `loose_repeat` to be read at all. They err most in small talk. There, all but a
    translation or a repeat in the same words needs `in_small_talk`.
    """

    screen: Sequence[float]
    reader_weight: float
    screen_weights: Sequence[float]
    biases: Sequence[float]
    covers: float
    replaces: float
    passing: float
    review: float
    loose_repeat: float
    in_small_talk: float
    gate: Mapping[str, float] = field(default_factory=lambda: {"update": 1.0})
    to_read: float = 0.5
    outdates: Mapping[str, float] = field(default_factory=lambda: {"reader": 1.0})
    lean: float = 0.5
    junk: float = 0.5
    afterwards: float = 0.0

    @classmethod
    def read(cls, path: Path) -> Calibration:
        return cls(**json.loads(path.read_text("utf-8")))

    def admits(self, pair: Pair, hint: Hint) -> bool:
        return hint.update >= Hint(*self.screen).update or self.may_repeat(pair, hint)

    def may_repeat(self, pair: Pair, hint: Hint) -> bool:
        if hint.repeat < Hint(*self.screen).repeat:
            return False
        return hint.repeat >= self.loose_repeat or not guards.is_loosely_worded(pair)

    def may_outdate(self, seen: signs.Signs) -> bool:
        return signs.chance(self.gate, seen) >= self.to_read

    def suspects(self, votes: JunkVotes) -> bool:
        return votes.logit >= (self.junk if votes.agree else 2 * self.junk)

    def to_act(self, pair: Pair, *, small_talk: bool) -> dict[Relation, float]:
        """Return the chance that each relation needs before a note of this pair may go."""
        is_strict = small_talk and guards.may_share_a_language(pair)

        def to_cover(*, kept: str, removed: str) -> float:
            if is_strict and not guards.states_outright(kept, removed):
                return self.in_small_talk
            return self.covers

        newer_covers = to_cover(kept=pair.newer.text, removed=pair.older.text)
        older_covers = to_cover(kept=pair.older.text, removed=pair.newer.text)
        return {
            Relation.SAME: max(newer_covers, older_covers),
            Relation.NEWER_COVERS: newer_covers,
            Relation.OLDER_COVERS: older_covers,
            Relation.CONFLICT: self.in_small_talk if small_talk else self.replaces,
        }

    def chances(self, logits: Logits, hint: Hint = _NO_HINT) -> list[float]:
        hints = Hint(*map(mul, hint, self.screen_weights)).by_label()
        terms = zip(logits, hints, self.biases, strict=True)
        return _softmax([self.reader_weight * read + seen + bias for read, seen, bias in terms])


def screened_out(hint: Hint) -> Verdict:
    return Verdict(Relation.BOTH, _BOTH_STAND, _softmax([0, *hint])[0])


def covering(chance: Sequence[float]) -> dict[Relation, float]:
    """Return, from the labels' chances, those that each note says all that the other does."""
    return {
        Relation.NEWER_COVERS: chance[Label.SAME] + chance[Label.NEWER_COVERS],
        Relation.OLDER_COVERS: chance[Label.SAME] + chance[Label.OLDER_COVERS],
    }


def repeat(relation: Relation, confidence: float) -> Verdict:
    return Verdict(relation, _REASONS[relation], confidence)


def verdict(
    pair: Pair, hint: Hint, logits: Logits, limits: Calibration, *, small_talk: bool = False
) -> Verdict:
    """Give the first claim that passes its threshold and the guards, or say what is suspected."""
    chance = limits.chances(logits, hint)
    # Of two notes that are nearly the same, the one likelier to hold everything stays.
    claims = sorted(covering(chance).items(), key=lambda claim: -claim[1])
    (_, likelier), (_, other) = claims
    if likelier - other < _EVEN:
        claims.insert(0, (Relation.SAME, other))
    claims.append((Relation.CONFLICT, chance[Label.REPLACES]))
    needed = limits.to_act(pair, small_talk=small_talk)
    for relation, confidence in claims:
        if confidence >= needed[relation] and not guards.objection(pair, relation):
            if guards.are_separate_days(pair, relation):
                break
            return Verdict(relation, _REASONS[relation], confidence)

    relation, confidence = max(claims, key=lambda claim: claim[1])
    if chance[Label.REPLACES_PART] > max(confidence, chance[Label.BOTH]):
        reason = "The newer note seems to update only part of the older one."
        return Verdict(Relation.PART_CONFLICT, reason, chance[Label.REPLACES_PART])
    if confidence < limits.review:
        return Verdict(Relation.BOTH, _BOTH_STAND, 1 - confidence)
    if guards.are_separate_days(pair, relation):
        return Verdict(Relation.BOTH, "Each note speaks of the day on which it was written.")
    doubt = guards.objection(pair, relation) or "the judge is not sure enough"
    return _unsure(relation, f"{doubt}.", confidence)


def _unsure(suspected: Relation, doubt: str, confidence: float) -> Verdict:
    """Whether a suspected conflict leans is for `with_lean` to say."""
    leans = suspected if suspected in COVERS else None
    return Verdict(
        Relation.UNSURE, f"{_SUSPICIONS[suspected]}, but {doubt}", confidence, leans=leans
    )


def clause_checks(pair: Pair, found: Verdict) -> list[tuple[str, str]]:
    """Return each clause of a compound note that the verdict would remove, with the other note."""
    if found.relation not in _REASONS:
        return []
    older_stays = found.relation is Relation.OLDER_COVERS
    gone, kept = (pair.newer, pair.older) if older_stays else (pair.older, pair.newer)
    return [(clause, kept.text) for clause in clauses(gone.text)]


def after_clauses(found: Verdict, read: Mapping[str, Logits], limits: Calibration) -> Verdict:
    """Hold a removal back if a clause, read alone, is neither replaced nor repeated."""
    for clause, logits in read.items():
        chance = limits.chances(logits)
        if chance[Label.BOTH] + chance[Label.OLDER_COVERS] >= _CLAUSE_STANDS:
            return _unsure(found.relation, f'this part may stand: "{clause}"', found.confidence)
    return found


def with_lean(
    pair: Pair, found: Verdict, chance: float, limits: Calibration, *, small_talk: bool = False
) -> Verdict:
    """Weigh in the chance that one note outdates the other, which all such verdicts then carry.

    A wrong annotation loses nothing, so a lean needs far less than a removal does.
    """
    if found.relation in COVERS or guards.are_separate_days(pair, Relation.CONFLICT):
        return found
    is_likely = chance >= (limits.replaces if small_talk else limits.lean)
    if found.relation is Relation.PART_CONFLICT and not is_likely:
        return Verdict(Relation.UNSURE, found.reason, chance)
    if found.relation in CONFLICTS:
        return replace(found, confidence=chance)
    if not is_likely:
        return found
    is_explained = found.reason.startswith(_SUSPICIONS[Relation.CONFLICT])
    reason = found.reason if is_explained else "One note seems to update what the other says."
    return Verdict(Relation.UNSURE, reason, chance, leans=Relation.PART_CONFLICT)


def mean_votes(votes: Sequence[JunkVotes]) -> JunkVotes:
    return JunkVotes(*map(fmean, zip(*votes, strict=True)))


def has_worth(votes: JunkVotes) -> bool:
    return votes.logit < _PLAINLY_WORTH


def stands(logits: Logits) -> bool:
    """Tell a standing fact or rule, such as how to answer, which has the very words of junk."""
    return logits[Kind.STANDING] == max(logits)


def passing(logits: Logits, calibration: Calibration, worthless: float = math.inf) -> NoteVerdict:
    chance = _softmax(logits)
    plan = chance[Kind.PLAN]
    if plan >= calibration.passing:
        if worthless < calibration.afterwards:
            return NoteVerdict(Says.UNSURE, "It is a plan, but may matter afterwards.", 0.5)
        return NoteVerdict(Says.YES, "It is a plan or a passing state.", plan)
    if plan >= 0.5:
        return NoteVerdict(Says.UNSURE, "It may be a plan, or may hold a lasting fact.", plan)
    if chance[Kind.EVENT] > chance[Kind.STANDING]:
        return NoteVerdict(Says.NO, "It records something that happened.", 1 - plan)
    return NoteVerdict(Says.NO, "It stays true after the time that it names.", 1 - plan)


def _softmax(logits: Logits) -> list[float]:
    powers = [math.exp(logit - max(logits)) for logit in logits]
    return [power / sum(powers) for power in powers]
