"""Floods of notes that repeat one another, which neighbours alone would drain a few at a time.

A note goes only to one that it was judged against. Left to the neighbour search, a flood's best
note would meet a handful more each round, so it is put to the whole flood at once.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from memclean.cleaning.neighbours import connected
from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.scopes import ScopeNotes
from memclean.core.notes import Note
from memclean.core.plans import Kind
from memclean.core.verdicts import COVERS, Pair, Pass

_SMALLEST = 24
_PAIRS_PER_NOTE = 16  # bounds the work where guards or metadata split a flood many ways


def flood_pairs(scope: ScopeNotes, draft: Draft) -> list[Pair]:
    """Return the unjudged pairs of each flood's best keeper that still has any.

    Only a draft that absorbs something has floods, so a settled store asks nothing.
    """
    absorbed = {step.id: step.by for step in draft.steps if step.kind is Kind.DUPLICATE}
    if not absorbed or draft.rules.focus:
        return []
    turns = {keeper: turn for turn, keeper in enumerate(dict.fromkeys(absorbed.values()))}
    notes = [n for n in scope.unjudged.notes.values() if n.id in absorbed or draft.current(n)]
    pairs = []
    for flood in _floods(notes, absorbed, draft):
        keepers = (note for note in flood if note.id in turns and note.id not in absorbed)
        best_first = sorted(keepers, key=lambda note: turns[note.id])
        if found := _next_meeting(flood, best_first, draft):
            keeper, unmet = found
            cosines = (scope.matrix(unmet) @ scope.matrix([keeper])[0]).tolist()
            met = zip(unmet, cosines, strict=True)
            pairs += [Pair.of(note, keeper, Pass.FLOOD, cosine) for note, cosine in met]
    return pairs


def _floods(notes: Sequence[Note], absorbed: Collection[str], draft: Draft) -> list[list[Note]]:
    """Group the notes that are connected by "covers" verdicts on absorbed ones."""
    keys = {note.key for note in notes}
    gone = {note.key for note in notes if note.id in absorbed}
    group_of = connected(
        [
            (a, b)
            for (a, b), verdict in draft.findings.verdicts.items()
            if verdict.relation in COVERS and a in keys and b in keys and (a in gone or b in gone)
        ]
    )
    groups = defaultdict(list)
    for note in notes:
        if note.key in group_of:
            groups[group_of[note.key]].append(note)
    return [group for group in groups.values() if len(group) > _SMALLEST]


def _next_meeting(
    flood: Sequence[Note], keepers: Sequence[Note], draft: Draft
) -> tuple[Note, list[Note]] | None:
    """Find the first keeper that has yet to meet notes that no better one took, and those."""
    rest, allowance = flood, _PAIRS_PER_NOTE * len(flood)
    for keeper in keepers:
        taken = {keeper.id, *(claim.note.id for claim in draft.claims[keeper.id])}
        rest = [note for note in rest if note.id not in taken]
        allowance -= len(rest)
        if allowance < 0 or len(rest) < _SMALLEST:
            break
        if unmet := [note for note in rest if draft.verdict(note, keeper) is None]:
            return keeper, unmet
    return None
