"""Seating one scope's notes in the requests of a judge that reads groups."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from memclean.core.notes import Note
from memclean.core.paging import pages
from memclean.core.verdicts import Ask, Pair, Pass, Request, Turn
from memclean.judges import dialogue

GROUP_SIZE = 60
_SEAT = 0.18  # the worth of pairs for which a note is sent, when nothing requires it
_SEATS_FOR_THE_PROMPT = 25
_ROUND = 8
_TOKENS_AROUND_A_NOTE = 3  # its marks


def groups(work: Sequence[Request], failures: int, room: int, *, whole: bool) -> list[Request]:
    """Cut a round. Each failure halves the groups, and `room` bounds the tokens of their notes."""
    requests: list[Request] = []
    for part in work:
        half = -(-len(part.notes) // 2)
        size = max(2, min(GROUP_SIZE >> failures, half)) if failures else GROUP_SIZE
        if not whole and _unsifted(part):
            requests += first_sight(part, size, room)
        elif not whole and (flood := [p for p in part.pairs if p.found_by is Pass.FLOOD]):
            for page in pages(flood, size - 1):  # all at once: they share one note
                requests += clusters(Request(tuple(page), (), part.questions), size, room)
        else:
            most = None if whole else max(_ROUND, len(part.notes) // GROUP_SIZE)
            requests += islice(_Seating(part, size, room).requests(), most)
    return sorted(requests, key=lambda request: -request.pairs[0].cosine if request.pairs else 0)


def clusters(work: Request, size: int = GROUP_SIZE, room: int = 1 << 30) -> list[Request]:
    """Cover all that is due, likeliest first, and whatever else is worth its seats."""
    return list(_Seating(work, size, room).requests())


def first_sight(work: Request, size: int, room: int) -> Iterator[Request]:
    """Send each unsifted note just once, so that junk takes no second seat."""
    unsifted = _unsifted(work)
    pairs = tuple(pair for pair in work.pairs if not unsifted.isdisjoint(pair.key))
    seating = _Seating(Request(pairs, work.asks, work.questions), size, room)
    for request in seating.requests():
        yield request
        seating.withdraw(unsifted.intersection(note.key for note in request.notes))


def _unsifted(work: Request) -> set[int]:
    return {ask.note.key for ask in work.asks if ask.question.turn is Turn.BEFORE_PAIRS}


class _Group:
    """`gains` holds what each other note would bring in, and `profits` follows the seats."""

    def __init__(self) -> None:
        self.members: dict[int, None] = {}
        self.gains: dict[int, float] = defaultdict(float)
        self.profits = [0.0]
        self.required = 0  # the first so many seats
        self.tokens = 0


class _Seating:
    """Grows each group by the note that brings in most worth."""

    def __init__(self, work: Request, size: int, room: int) -> None:
        self._size, self._room, self._questions = size, room, work.questions
        self._tokens = {note.key: _tokens_of(note) for note in work.notes}
        self._open: dict[int, dict[int, Pair]] = defaultdict(dict)
        for pair in work.pairs:
            older, newer = pair.key
            self._open[older][newer] = self._open[newer][older] = pair
        self._asks: dict[int, list[Ask]] = {}
        for ask in work.asks:
            self._asks.setdefault(ask.note.key, []).append(ask)
        # Both are popped from the end.
        self._due = [pair for pair in reversed(work.pairs) if pair.is_due]
        self._spare = [pair for pair in reversed(work.pairs) if not pair.is_due]

    def requests(self) -> Iterator[Request]:
        while members := self._grow():
            pairs = [
                self._open[a].pop(b)
                for a in members
                for b in [other for other in self._open[a] if other in members]
            ]
            pairs = sorted(dict.fromkeys(pairs), key=lambda pair: (-pair.worth, -pair.cosine))
            asks = [ask for key in members for ask in self._asks.pop(key, ())]
            yield Request(tuple(pairs), tuple(asks), self._questions)

    def withdraw(self, keys: set[int]) -> None:
        for key in keys:
            for other in self._open.pop(key, ()):
                del self._open[other][key]

    def _grow(self) -> dict[int, None]:
        group = _Group()
        while True:
            best = max(group.gains, key=group.gains.__getitem__, default=None)
            gain = 0.0 if best is None else group.gains[best]
            joining: Sequence[int] = () if best is None else (best,)
            if gain < _SEAT and (required := self._next_required(group)):
                joining = required
            elif (spare := self._next(self._spare, group)) and spare.worth > 2 * gain:
                joining = spare.key
            joining = [key for key in joining if key not in group.members]
            if not joining or (group.members and not self._fits(group, joining)):
                break
            for key in joining:
                self._join(group, key)
        # Seats were filled on trial, since worth gathers as a group grows.
        seats = max(range(group.required, len(group.profits)), key=group.profits.__getitem__)
        pays = group.required or group.profits[seats] >= _SEAT * _SEATS_FOR_THE_PROMPT
        return dict.fromkeys(islice(group.members, seats if pays else 0))

    def _next_required(self, group: _Group) -> Sequence[int]:
        if pair := self._next(self._due, group):
            return pair.key
        return next(((key,) for key in self._asks if key not in group.members), ())

    def _next(self, queue: list[Pair], group: _Group) -> Pair | None:
        while queue and queue[-1].newer.key not in self._open[queue[-1].older.key]:
            queue.pop()
        for pair in reversed(queue):
            older, newer = pair.key
            if newer in self._open[older] and not {older, newer} <= group.members.keys():
                return pair
        return None

    def _fits(self, group: _Group, joining: Sequence[int]) -> bool:
        tokens = group.tokens + sum(self._tokens[key] for key in joining)
        return len(group.members) + len(joining) <= self._size and tokens <= self._room

    def _join(self, group: _Group, key: int) -> None:
        group.members[key] = None
        group.tokens += self._tokens[key]
        group.profits.append(group.profits[-1] + group.gains.pop(key, 0) - _SEAT)
        required = key in self._asks
        for other, pair in self._open[key].items():
            if other in group.members:
                required |= pair.is_due
            else:
                group.gains[other] += pair.worth
        if required:
            group.required = len(group.members)


def _tokens_of(note: Note) -> int:
    return dialogue.most_tokens_in(dialogue.line(note)) + _TOKENS_AROUND_A_NOTE
