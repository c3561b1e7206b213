"""Packing pairs and single notes into a judge's requests."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from memclean.core.notes import MAX_NOTE_CHARS, Note
from memclean.core.paging import pages
from memclean.core.verdicts import Ask, Pair, Pass, Request

GROUP_SIZE = 24
_GROUP_CHARS = 2 * MAX_NOTE_CHARS
_PAIR_BATCH = 1024  # few pass the screen, and the reader sorts those by length


def batches(work: Sequence[Request]) -> list[Request]:
    """Cut a round for a judge that reads pairs. Look-alikes go first, and thin out the rest."""
    pairs = [pair for part in work for pair in part.pairs]
    first = min({pair.found_by for pair in pairs}, key=list(Pass).index, default=None)
    pairs = [pair for pair in pairs if pair.found_by is first]
    asks = [ask for part in work for ask in part.asks]
    samples = {scope: sample for part in work for scope, sample in part.samples.items()}
    cuts = zip_longest(pages(pairs, _PAIR_BATCH), pages(asks, _PAIR_BATCH), fillvalue=())
    return [Request(tuple(some), tuple(asked), work[0].questions, samples) for some, asked in cuts]


def groups(work: Sequence[Request], failures: int, *, whole: bool) -> list[Request]:
    """Cut a round for a judge that reads clusters. Each failure halves their size."""
    requests = []
    for part in work:
        found = clusters(part, max(2, GROUP_SIZE >> failures))
        requests += found if whole else found[: max(8, len(found) // 4)]
    return sorted(requests, key=lambda request: -request.pairs[0].cosine if request.pairs else 0)


def clusters(work: Request, size: int = GROUP_SIZE) -> list[Request]:
    """Cover one scope's work with few small clusters, the likeliest pairs in the first ones."""
    found = list(_cover(work.pairs, size))
    placed = {key for members, _ in found for key in members}
    asks: dict[int, list[Ask]] = defaultdict(list)
    room = 0
    for ask in work.asks:
        asks[ask.note.key].append(ask)
        if ask.note.key in placed:
            continue
        while room < len(found) and not _fits(found[room][0], [ask.note], size):
            room += 1
        if room == len(found):
            found.append(({}, []))
        found[room][0][ask.note.key] = ask.note
        placed.add(ask.note.key)
    return [
        Request(
            tuple(sorted(covered, key=lambda pair: -pair.cosine)),
            tuple(ask for key in members for ask in asks.pop(key, ())),
            work.questions,
        )
        for members, covered in found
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
