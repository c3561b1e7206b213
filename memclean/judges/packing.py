"""Packing pairs and single notes into a judge's requests."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from memclean.core.notes import MAX_NOTE_CHARS, Note
from memclean.core.verdicts import Pair, Request

GROUP_SIZE = 24
_GROUP_CHARS = 2 * MAX_NOTE_CHARS
_PAIR_BATCH = 1024  # few pass the screen, and the reader sorts those by length


def batches(pairs: Sequence[Pair], dated: Sequence[Note]) -> list[Request]:
    """Cut the work for a judge that reads pairs."""
    starts = range(0, max(len(pairs), len(dated)), _PAIR_BATCH)
    return [
        Request(tuple(pairs[at : at + _PAIR_BATCH]), tuple(dated[at : at + _PAIR_BATCH]))
        for at in starts
    ]


def clusters(
    pairs: Sequence[Pair],
    dated: Sequence[Note] = (),
    to_translate: Sequence[Note] = (),
    language: str = "",
    size: int = GROUP_SIZE,
) -> list[Request]:
    """Cover one scope's pairs with few small groups, the likeliest pairs in the first ones."""
    groups = list(_cover(pairs, size))
    placed = {key for members, _ in groups for key in members}
    room = 0
    for note in (*dated, *to_translate):
        if note.key in placed:
            continue
        while room < len(groups) and not _fits(groups[room][0], [note], size):
            room += 1
        if room == len(groups):
            groups.append(({}, []))
        groups[room][0][note.key] = note
        placed.add(note.key)
    undated = {note.key: note for note in dated}
    untranslated = {note.key: note for note in to_translate}
    return [
        Request(
            tuple(sorted(covered, key=lambda pair: -pair.cosine)),
            tuple(undated.pop(key) for key in members if key in undated),
            tuple(untranslated.pop(key) for key in members if key in untranslated),
            language,
        )
        for members, covered in groups
    ]


def _fits(members: dict[int, Note], joining: Sequence[Note], size: int) -> bool:
    notes = [*members.values(), *joining]
    return len(notes) <= size and sum(len(note.text) for note in notes) <= _GROUP_CHARS


def _cover(pairs: Sequence[Pair], size: int) -> Iterator[tuple[dict[int, Note], list[Pair]]]:
    """Grow each group by the note that brings in most pairs not yet covered."""
    notes = {note.key: note for pair in pairs for note in (pair.older, pair.newer)}
    uncovered: dict[int, dict[int, Pair]] = defaultdict(dict)
    for pair in pairs:
        older, newer = pair.key
        uncovered[older][newer] = uncovered[newer][older] = pair
    members: dict[int, Note] = {}
    covered: list[Pair] = []
    gains: Counter[int] = Counter()

    def join(key: int) -> None:
        members[key] = notes[key]
        gains.pop(key, None)
        for other, pair in list(uncovered[key].items()):
            if other in members:
                covered.append(pair)
                del uncovered[key][other], uncovered[other][key]
            else:
                gains[other] += 1

    for seed in pairs:
        if seed.newer.key not in uncovered[seed.older.key]:
            continue
        joining = [note for note in (seed.older, seed.newer) if note.key not in members]
        if members and not _fits(members, joining, size):
            yield members, covered
            members, covered, gains = {}, [], Counter()
            joining = [seed.older, seed.newer]
        for note in joining:
            join(note.key)
        while gains:
            # On a tie, take the note that this group comes closest to finishing with.
            best = max(gains, key=lambda key: (gains[key], -len(uncovered[key])))
            if not _fits(members, [notes[best]], size):
                break
            join(best)
    if members:
        yield members, covered
