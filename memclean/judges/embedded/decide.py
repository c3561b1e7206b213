"""Turns the models' scores into verdicts. Pure functions, with no model behind them."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import mul
from pathlib import Path

from memclean.core.verdicts import NoteVerdict, Pair, Relation, Says, Verdict
from memclean.judges.embedded.labels import Hint, Kind, Label
from memclean.language import guards
from memclean.language.clauses import clauses

Logits = Sequence[float]

_NO_HINT = Hint(0.0, 0.0)
_EVEN = 0.02
_CLAUSE_STANDS = 0.8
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

    Either logit of `screen` sends a pair to the reader. `reader_weight`, `screen_weights` and
    `biases` pool the two models' logits, allowing for how rare each label is in a notebook. The
    rest are chances: from `covers`, `replaces` and `passing` up the judge acts, and from `review`
    up it is unsure.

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

    @classmethod
    def read(cls, path: Path) -> Calibration:
        return cls(**json.loads(path.read_text("utf-8")))

    def admits(self, pair: Pair, hint: Hint) -> bool:
        bars = Hint(*self.screen)
        if hint.update >= bars.update or hint.repeat >= max(bars.repeat, self.loose_repeat):
            return True
        return hint.repeat >= bars.repeat and not guards.is_loosely_worded(pair)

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


def verdict(
    pair: Pair, hint: Hint, logits: Logits, limits: Calibration, *, small_talk: bool = False
) -> Verdict:
    """Give the first claim that passes its threshold and the guards, or say what is suspected."""
    chance = limits.chances(logits, hint)
    newer_covers = chance[Label.SAME] + chance[Label.NEWER_COVERS]
    older_covers = chance[Label.SAME] + chance[Label.OLDER_COVERS]
    claims = [(Relation.NEWER_COVERS, newer_covers), (Relation.OLDER_COVERS, older_covers)]
    # Of two notes that are nearly the same, the one likelier to hold everything stays.
    claims.sort(key=lambda claim: -claim[1])
    if abs(newer_covers - older_covers) < _EVEN:
        claims.insert(0, (Relation.SAME, min(newer_covers, older_covers)))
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
    return Verdict(Relation.UNSURE, f"{_SUSPICIONS[relation]}, but {doubt}.", confidence)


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
            reason = f'{_SUSPICIONS[found.relation]}, but this part may stand: "{clause}"'
            return Verdict(Relation.UNSURE, reason, found.confidence)
    return found


def passing(logits: Logits, calibration: Calibration) -> NoteVerdict:
    chance = _softmax(logits)
    plan = chance[Kind.PLAN]
    if plan >= calibration.passing:
        return NoteVerdict(Says.YES, "It is a plan or a passing state.", plan)
    if plan >= 0.5:
        return NoteVerdict(Says.UNSURE, "It may be a plan, or may hold a lasting fact.", plan)
    if chance[Kind.EVENT] > chance[Kind.STANDING]:
        return NoteVerdict(Says.NO, "It records something that happened.", 1 - plan)
    return NoteVerdict(Says.NO, "It stays true after the time that it names.", 1 - plan)


def _softmax(logits: Logits) -> list[float]:
    powers = [math.exp(logit - max(logits)) for logit in logits]
    return [power / sum(powers) for power in powers]
