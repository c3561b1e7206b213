"""Floods of notes that repeat one another, which neighbours alone would drain a few at a time.

A note goes only to one that it was judged against. Left to the neighbour search, a flood's best
note would meet a handful more each round, so it is put to the whole flood at once.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.scopes import ScopeNotes
from memclean.core.notes import Note
from memclean.core.plans import Kind
from memclean.core.verdicts import COVERS, Pair, Pass

_SMALLEST = 24  # absorbed notes; a run that absorbs none asks nothing, and so stays settled
_PAIRS_PER_NOTE = 16  # bounds the work where guards or metadata split a flood many ways


def flood_pairs(scope: ScopeNotes, draft: Draft) -> list[Pair]:
    """Return the unjudged pairs of each flood's best keeper that still has any."""
    absorbed = {step.id: step.by for step in draft.steps if step.kind is Kind.DUPLICATE}
    if len(absorbed) < _SMALLEST or draft.rules.focus:
        return []
    # Keepers take their turns best first.
    keepers = dict.fromkeys(absorbed.values())
    turns = {keeper: turn for turn, keeper in enumerate(keepers) if keeper in draft.notes}
    pairs = []
    notes = [n for n in scope.unjudged.notes.values() if n.id in absorbed or draft.current(n)]
    for flood in _floods(notes, draft):
        ranked = sorted((n for n in flood if n.id in turns), key=lambda note: turns[note.id])
        for keeper, unmet in _meetings(flood, ranked, draft):
            if unmet:
                cosines = (scope.matrix(unmet) @ scope.matrix([keeper])[0]).tolist()
                met = zip(unmet, cosines, strict=True)
                pairs += [Pair.of(note, keeper, Pass.FLOOD, cosine) for note, cosine in met]
                break
    return pairs


def _floods(notes: Sequence[Note], draft: Draft) -> list[list[Note]]:
    """Group the notes that a run of "covers" verdicts connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = {note.key: at for at, note in enumerate(notes)}
    links = [
        (rows[older], rows[newer])
        for (older, newer), verdict in draft.findings.verdicts.items()
        if verdict.relation in COVERS and older in rows and newer in rows
    ]
    ends = tuple(np.array(links, int).reshape(-1, 2).T)
    graph = coo_array((np.ones(len(links)), ends), shape=(len(notes), len(notes)))
    groups = defaultdict(list)
    for note, label in zip(notes, connected_components(graph, directed=False)[1], strict=True):
        groups[label].append(note)
    return [group for group in groups.values() if len(group) > _SMALLEST]


def _meetings(
    flood: Sequence[Note], keepers: Sequence[Note], draft: Draft
) -> Iterator[tuple[Note, list[Note]]]:
    """Yield each keeper, with the notes that no better one took and that it has yet to meet."""
    rest, allowance = list(flood), _PAIRS_PER_NOTE * len(flood)
    for keeper in keepers:
        taken = {keeper.id, *(claim.note.id for claim in draft.claims[keeper.id])}
        rest = [note for note in rest if note.id not in taken]
        allowance -= len(rest)
        if allowance < 0 or sum(note.id in draft.removed for note in rest) < _SMALLEST:
            return
        yield keeper, [note for note in rest if draft.verdict(note, keeper) is None]
