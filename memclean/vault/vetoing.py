"""The vetoes that keep the next clean from making a reversed change again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from memclean.core.edits import Edit
from memclean.core.notes import WATCH_KEY
from memclean.core.plans import Change, Kind
from memclean.core.records import Record
from memclean.core.selection import user_of
from memclean.core.vetoes import Veto
from memclean.vault.journal import Journal, Row, Status
from memclean.vault.past import Past

_NEEDS_NO_SURVIVOR = (Kind.EXPIRED, Kind.JUNK)


def vetoes_for(past: Past, reverted: Sequence[Row]) -> list[Veto]:
    """One veto per survivor, so that its returning copies do not absorb each other instead."""
    vetoes = []
    clusters: dict[str, list[Edit]] = defaultdict(list)
    returning = {row.id for row in reverted}
    for edit in (past.edit(row) or _as_journalled(row) for row in reverted):
        change, user = edit.change, user_of(edit.record.payload)
        written = edit.after.payload if edit.after else {}
        if change.kind in (Kind.RESTORED, Kind.REMOVED, Kind.UPDATED, Kind.RETIRED) or edit.reverts:
            continue
        if change.kind is Kind.ANNOTATED:
            sources = {*change.involved[1:], *change.related}
            sources |= {row.by for row in _onwards(past.journal, change.involved[1:]) if row.by}
            veto = Veto((edit.id,), tuple(sorted(sources - {edit.id})), user=user)
            vetoes += [] if change.withdraws else [veto]
            continue
        if WATCH_KEY in written and written.get("pinned"):
            watch = str(written[WATCH_KEY])
            vetoes.append(Veto((edit.id,), watch=watch, text=change.new_text, user=user))
        elif change.kind in _NEEDS_NO_SURVIVOR or len(change.involved) == 1:
            vetoes.append(Veto((edit.id,), kind=change.kind, user=user))
        if len(change.involved) > 1:
            clusters[change.by or change.depends[-1]].append(edit)
    for edits in clusters.values():
        vetoes += _for_cluster(past.journal, edits, returning)
    return vetoes


def _for_cluster(
    journal: Journal, edits: Sequence[Edit], returning: Collection[str]
) -> Iterator[Veto]:
    """What later took the survivor's place would take the returning notes' too."""
    user = user_of(edits[0].record.payload)
    returned = sorted({edit.id for edit in edits})
    notes = {note for edit in edits for note in edit.change.involved}
    later = list(_onwards(journal, notes.difference(returned)))
    others = {row.by for row in later if row.by}
    fellows = journal.rows("by", notes | others)
    others |= {row.id for row in fellows if row.status is Status.UNDONE or row.id in returning}
    others |= {note for edit in edits for note in edit.change.related}
    barred = tuple(sorted(others - notes))
    yield Veto(tuple(sorted(notes)), barred, user=user, returned=tuple(returned))
    ended = {row.kind for row in later if row.kind in _NEEDS_NO_SURVIVOR}
    for edit in (edit for edit in edits if edit.change.kind is Kind.DUPLICATE):
        yield from (Veto((edit.id,), kind=kind, user=user) for kind in sorted(ended))


def _onwards(journal: Journal, notes: Iterable[str]) -> Iterator[Row]:
    """Yield what runs have done to these notes, to those that took their place, and so on."""
    ends = set(notes)
    seen = set(ends)
    while ends:
        rows = [row for row in journal.rows("id", ends) if row.status is not Status.SKIPPED]
        yield from rows
        ends = {row.by for row in rows if row.by} - seen
        seen |= ends


def _as_journalled(row: Row) -> Edit:
    """Stand in for an edit that the archive has lost."""
    return Edit(Change(row.kind, row.id, row.by, ""), Record(row.id, {"user_id": row.user}), None)
