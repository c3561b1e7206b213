"""Gathering doubts into topics, and choosing the few that are worth a person's time."""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from memclean.cleaning.planning.excerpts import carried_words
from memclean.cleaning.planning.holds import Rules, hidden_from
from memclean.core.annotations import Annotation, annotation_from
from memclean.core.notes import Note
from memclean.core.plans import AWAITING_APPROVAL, Cause, Kind, Skip

_WORTH_ASKING = 0.5

Topic = tuple[Skip, ...]  # doubts about several notes, all raised by one other; or a single doubt


@dataclass(frozen=True)
class ReviewItem:
    """One decision. `notes` are those in doubt, and last the one that may account for them.

    `proposal` is what accepting does to those in doubt; with None, a person must choose.
    """

    doubts: Topic
    notes: tuple[Note, ...]
    proposal: Kind | None

    @property
    def name(self) -> str:
        """Stays the same from night to night."""
        ids = sorted(note.id for note in self.notes)
        return hashlib.sha256(json.dumps(ids).encode()).hexdigest()[:8]

    @property
    def kind(self) -> Kind:
        return self.doubts[0].kind or Kind.SUPERSEDED

    @property
    def held(self) -> bool:
        """Tell whether it is a change that awaits approval, and not a doubt."""
        return self.doubts[0].cause in AWAITING_APPROVAL

    @property
    def in_doubt(self) -> tuple[Note, ...]:
        return self.notes[: len(self.doubts)]

    @property
    def other(self) -> Note | None:
        return self.notes[-1] if len(self.notes) > 1 else None

    @property
    def parts(self) -> list[ReviewItem]:
        """One item for each note in doubt."""
        rest = self.notes[len(self.doubts) :]
        pairs = zip(self.doubts, self.in_doubt, strict=True)
        return [replace(self, doubts=(doubt,), notes=(note, *rest)) for doubt, note in pairs]


def topics(doubts: Iterable[Skip]) -> list[Topic]:
    """Return the topics that most affect recall first. Each note is asked about once."""
    groups = defaultdict(list)
    for doubt in doubts:
        groups[doubt.kind, doubt.cause, len(doubt.ids), doubt.ids[-1]].append(doubt)
    found: list[Topic] = []
    asked: set[str] = set()
    for group in sorted(groups.values(), key=_weight, reverse=True):
        if fresh := {doubt.ids[0]: doubt for doubt in group if doubt.ids[0] not in asked}:
            found.append(tuple(fresh.values()))
            asked |= fresh.keys()
    return sorted(found, key=_weight, reverse=True)


def _weight(topic: Sequence[Skip]) -> tuple[bool, float]:
    """An outdated note misleads, and the more so with each repeat. A spare copy only crowds."""
    return topic[0].kind is Kind.SUPERSEDED, sum(doubt.confidence or 0 for doubt in topic)


def within_budget(doubts: Iterable[Skip], users: Mapping[str, str], most: int) -> list[Topic]:
    """Return the first `most` topics of each user. `users` has each doubted note's."""
    counts = Counter[str]()
    chosen = []
    for topic in topics(doubt for doubt in doubts if (doubt.confidence or 0) >= _WORTH_ASKING):
        counts[user := users[topic[0].ids[0]]] += 1
        if counts[user] <= most:
            chosen.append(topic)
    return chosen


def few_for_review(skips: Sequence[Skip], users: Mapping[str, str], rules: Rules) -> list[Skip]:
    """Mark the doubts that are beyond the budget as left out."""
    chosen = within_budget((skip for skip in skips if skip.for_review), users, rules.max_review)
    asked = {doubt for topic in chosen for doubt in topic}
    return [skip if skip in asked else _left_out(skip, rules) for skip in skips]


def _left_out(skip: Skip, rules: Rules) -> Skip:
    if rules.annotate and skip.cause in (Cause.UNSURE, Cause.MINOR_DOUBT):
        return replace(skip, cause=Cause.MINOR_DOUBT, left_out=True)
    return replace(skip, left_out=skip.for_review)


def item_of(topic: Topic, notes: Mapping[str, Note], rules: Rules) -> ReviewItem:
    """Accepting never removes a note that still holds in part, or one that a rule holds back."""
    doubts = tuple(sorted(topic, key=lambda doubt: notes[doubt.ids[0]].age_order))
    ids = (*(doubt.ids[0] for doubt in doubts), *doubts[0].ids[1:])
    item = ReviewItem(doubts, tuple(notes[note] for note in ids), None)
    stays = rules.annotate or any(doubt.partly for doubt in doubts)
    if item.other and item.kind is Kind.SUPERSEDED and stays and not item.held:
        possible = all(words_for(note, item.other, rules) for note in item.in_doubt)
        return replace(item, proposal=Kind.ANNOTATED if possible else None)
    free = item.held or doubts[0].cause is Cause.UNSURE
    return replace(item, proposal=item.kind if free else None)


def words_for(note: Note, source: Note, rules: Rules) -> Annotation | None:
    """Return what the note would carry of the source, if it may."""
    words = carried_words(source.text, "", note.text)
    if not words or not source.day or hidden_from(note, source, rules):
        return None
    return annotation_from(source.id, source.text, source.day, words)
