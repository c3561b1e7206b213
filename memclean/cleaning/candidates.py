"""What a judge has yet to see of a scope: pairs among the survivors, and single notes."""

from collections.abc import Collection
from heapq import nsmallest

from memclean.cleaning.floods import flood_pairs
from memclean.cleaning.neighbours import Search, find_pairs
from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.duplicates import exact_groups
from memclean.cleaning.prospects import find_prospects
from memclean.cleaning.questions.registry import NOTE_RULES
from memclean.cleaning.scopes import ScopeNotes
from memclean.core.notes import Note
from memclean.core.verdicts import Ask, Pair, Request, Turn

_SAMPLE_SIZE = 32
_ALREADY_OUTDATED = 0.2  # of a pair's worth


class Candidates:
    """Finds one scope's candidates, and searches again only when the survivors change.

    A judge that reads them `in_groups` sifts a note and compares it in one request.
    """

    def __init__(self, scope: ScopeNotes, search: Search, *, in_groups: bool = False) -> None:
        self._scope = scope
        self._search = search
        self._in_groups = in_groups
        self._searched: list[int] = []
        self._pairs: list[Pair] = []
        # Keys are hashes, so the lowest make a fair sample that changes little between runs.
        self._sample = nsmallest(_SAMPLE_SIZE, scope.unjudged.notes.values(), key=lambda n: n.key)

    def pairs(self, draft: Draft) -> list[Pair]:
        """Return the candidate pairs among the draft's survivors, likeliest first."""
        sifting = () if self._in_groups else draft.notes.values()
        unsifted = {ask.note.id for ask in _open_asks(draft, sifting, Turn.BEFORE_PAIRS)}
        survivors = [draft.notes[n] for n in sorted(draft.notes.keys() - draft.sifted - unsifted)]
        if (keys := [note.key for note in survivors]) != self._searched:
            copies = {n.key: i for i, group in enumerate(exact_groups(survivors)) for n in group}
            self._searched = keys
            find = find_prospects if self._in_groups and not draft.rules.focus else find_pairs
            self._pairs = [
                pair
                for pair in find(survivors, self._scope.matrix(survivors), self._search)
                if copies.get(pair.older.key, -1) != copies.get(pair.newer.key, -2)
                and draft.rules.focus in (None, pair.older.id, pair.newer.id)
            ]
        return self._pairs

    def open_work(self, draft: Draft) -> Request:
        """Return all that has no verdict yet, likeliest first."""
        notes: Collection[Note] = self._scope.unjudged.notes.values()
        asks = _open_asks(draft, notes, Turn.BEFORE_PAIRS)
        found = {pair.key: pair for pair in self.pairs(draft)}
        found |= {key: found.get(key, p)._replace(worth=1.0) for key, p in draft.needs.items()}
        found |= {pair.key: pair for pair in flood_pairs(self._scope, draft)}
        outdated = {older.key for older, _, verdict in draft.conflicts() if not verdict.echo}
        pairs = [
            pair._replace(worth=pair.worth * _ALREADY_OUTDATED)
            if not pair.is_due and pair.older.key in outdated
            else pair
            for key, pair in found.items()
            if key not in draft.findings.verdicts
        ]
        if draft.rules.focus:
            notes = Request(tuple(self.pairs(draft))).notes
        asks += _open_asks(draft, [n for n in notes if n.id not in draft.sifted], Turn.WITH_PAIRS)
        if not asks and not any(pair.is_due for pair in pairs):
            asks = _open_asks(draft, draft.notes.values(), Turn.AFTER_PAIRS)
        samples = {self._scope.scope: self._sample}
        return Request(tuple(pairs), tuple(asks), tuple(draft.questions), samples)


def _open_asks(draft: Draft, notes: Collection[Note], turn: Turn) -> list[Ask]:
    return [
        Ask(note, question)
        for rule, question in zip(NOTE_RULES, draft.questions, strict=True)
        if question.turn is turn
        for note in notes
        if not draft.said(question, note) and rule.concerns(draft, note)
    ]
