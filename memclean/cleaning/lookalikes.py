"""Reporting the look-alikes that stay, so that none does so unexplained."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from memclean.cleaning.neighbours import Search, connected, nearest_by_meaning
from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.scopes import ScopeNotes
from memclean.core.notes import Scope
from memclean.core.plans import Cause, Skip
from memclean.core.verdicts import UNRELATED, Findings, Pair, Pass

_TEXTS_SHOWN = 4


def standing_clusters(candidates: Sequence[Pair], findings: Findings) -> Iterator[Skip]:
    """Yield each cluster of twins and near notes that the judge found to be different facts."""
    verdicts = findings.verdicts
    standing = [
        pair
        for pair in candidates
        if pair.found_by is not Pass.NEIGHBOURHOOD
        and pair.key in verdicts
        and verdicts[pair.key].relation in UNRELATED
    ]
    cluster_of = connected([(pair.older.id, pair.newer.id) for pair in standing])
    clusters: dict[int, list[Pair]] = defaultdict(list)
    for pair in standing:
        clusters[cluster_of[pair.older.id]].append(pair)
    for pairs in clusters.values():
        texts = {note.id: note.text for pair in pairs for note in (pair.older, pair.newer)}
        said = verdicts[pairs[0].key].reason
        reason = f"alike (cosine up to {pairs[0].cosine:.2f}), but both stand. The judge: {said}"
        yield Skip(tuple(texts), Cause.BOTH_STAND, reason, tuple(texts.values())[:_TEXTS_SHOWN])


def twins_across_scopes(
    wave: Sequence[ScopeNotes], drafts: Mapping[Scope, Draft], search: Search
) -> Iterator[Skip]:
    """Count, per user, the notes whose twin is under another agent or run."""
    by_user = defaultdict(list)
    for each in wave:
        if drafts[each.scope].notes and "user_id" in dict(each.scope):
            by_user[dict(each.scope)["user_id"]].append(each)
    for user, scopes in by_user.items():
        if len(scopes) < 2:
            continue
        matrices = [each.matrix(list(drafts[each.scope].notes.values())) for each in scopes]
        if len({matrix.shape[1] for matrix in matrices}) != 1:
            continue
        notes = [note for each in scopes for note in drafts[each.scope].notes.values()]
        owner = np.repeat(np.arange(len(scopes)), [len(matrix) for matrix in matrices])
        cosines, nearest = nearest_by_meaning(np.concatenate(matrices), search.neighbours + 1)
        apart = ((cosines >= search.twins) & (owner[nearest] != owner[:, None])).any(axis=1)
        if twins := [note for note, kept in zip(notes, apart, strict=True) if kept]:
            reason = (
                f"{len(twins)} notes of {user} have a twin under another scope; "
                "--scope user_id lets them meet"
            )
            texts = tuple(note.text for note in twins[:_TEXTS_SHOWN])
            yield Skip(tuple(note.id for note in twins), Cause.OTHER_SCOPE, reason, texts)
