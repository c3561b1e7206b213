"""Chooses the sentences that say most in the room there is, word for word and with no model."""

import heapq
import math
import re
from bisect import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from memclean.conversations import summary
from memclean.conversations.parts import USER, Part, terms
from memclean.language.boilerplate import boilerplate
from memclean.language.languages import ALL, whole
from memclean.language.letters import fold, words
from memclean.language.wording import normalise

# Figures, paths, identifiers and names.
_VALUE = re.compile(r"(?<!\S)\S*?(?:\d|\w[/_@]\w|\w\w\.\w\w)\S*|(?<=[^.!?] )[\"“`']?[A-Z][\w-]+")
_REVISION = f"{ALL.change}|{ALL.correction}"
_EVENT = f"{ALL.past}|{ALL.looks_back}"
_RARITY = 1.5  # how much more a rare word is worth, as a power
_BULKY = 400  # characters of a tool's text
_LOOK_AHEAD = 6  # later sentences tried for each word, which keeps the time linear
_LONGEST_CHAIN = 4  # a value further behind than this is not worth all its updates

# Factors on a sentence's worth.
_OWN_AFFAIRS = 1.3
_HAPPENED = 1.2
_ABOUT_THE_LISTENER = 0.5
_QUESTION = 0.4
_REPLY = 1.3
_HAS_VALUE = 1.3
_DECIDES = 1.5
_FAILS = 2.0
_FROM_A_TOOL = 0.5
_SAID_AGAIN_LATER = 0.3
_MOST_FOR_THE_USER = 3.0
_WORD_KEPT_ALREADY = 0.5


@dataclass
class _Sentence:
    part: Part
    terms: frozenset[str]
    values: frozenset[str]
    topic: frozenset[str]  # its terms, less values and words of change
    revises: bool
    weight: float
    update: int | None = None  # the later sentence that may give its present value


def pick(parts: Sequence[Part], room: int) -> list[Part]:
    """Return, in their order, sentences that take at most `room` characters of a summary."""
    found = _read(parts)
    _link_updates(found)
    counts = Counter(term for sentence in found for term in sentence.terms)
    worth = {term: math.log(1 + len(found) / count) ** _RARITY for term, count in counts.items()}

    def rank(at: int) -> tuple[float, int]:
        sentence = found[at]
        said = math.fsum(worth[term] for term in sentence.terms)
        return -sentence.weight * said / summary.cost(None, sentence.part), -at

    queue = [rank(at) for at, sentence in enumerate(found) if sentence.terms and sentence.weight]
    heapq.heapify(queue)
    chosen = _Choice([sentence.part for sentence in found], room)
    while queue:
        at = -heapq.heappop(queue)[1]
        # Worth only falls, so a sentence that still leads after a recount is the best.
        if queue and (recount := rank(at)) > queue[0]:
            heapq.heappush(queue, recount)
            continue
        for each in _with_updates(found, at, chosen):
            if not chosen.add(each):
                break
            for term in found[each].terms:
                worth[term] *= _WORD_KEPT_ALREADY
    return [found[at].part for at in chosen.order]


class _Choice:
    """The sentences taken so far. Neighbours of one speaker share a label, and so cost less."""

    def __init__(self, parts: Sequence[Part], room: int) -> None:
        self._parts, self._room = parts, room
        self.order: list[int] = []
        self.taken: set[int] = set()

    def add(self, at: int) -> bool:
        place, part = bisect(self.order, at), self._parts[at]
        before = self._parts[self.order[place - 1]] if place else None
        cost = summary.cost(before, part)
        if place < len(self.order):
            after = self._parts[self.order[place]]
            cost += summary.cost(part, after) - summary.cost(before, after)
        if cost > self._room:
            return False
        self._room -= cost
        self.order.insert(place, at)
        self.taken.add(at)
        return True


def _with_updates(found: Sequence[_Sentence], start: int, chosen: _Choice) -> list[int]:
    """Return a sentence after its updates, so that no old value is kept without the new one."""
    chain: list[int] = []
    at: int | None = start
    while at is not None and at not in chosen.taken:
        if len(chain) == _LONGEST_CHAIN:
            return []
        chain.append(at)
        at = found[at].update
    return [at for at in reversed(chain) if found[at].weight]


def _read(parts: Sequence[Part]) -> list[_Sentence]:
    # The less the user says, the more each of their words counts.
    theirs = sum(len(part.text) for part in parts if part.speaker == USER)
    for_the_user = sum(len(part.text) for part in parts) / (2 * theirs or 1)
    for_the_user = min(max(for_the_user, 1.1), _MOST_FOR_THE_USER)
    found = []
    was_asked = False
    for part in parts:
        pieces = [] if boilerplate(part.text) else part.sentences()
        if part.from_tool and len(part.text) > _BULKY:
            pieces = [each for each in pieces if len(each.text) <= _BULKY and _fails(each)]
        for piece in pieces:
            sentence = _sentence(piece)
            sentence.weight *= for_the_user if part.speaker == USER else 1
            sentence.weight *= _REPLY if was_asked else 1
            found.append(sentence)
        was_asked = any(piece.asks for piece in pieces)
    # Of repeats the last stays: a value may have changed, and changed back.
    last = {(each.part.speaker, normalise(each.part.text)): each for each in found}
    stays = set(map(id, last.values()))
    return [each for each in found if id(each) in stays]


def _fails(part: Part) -> bool:
    return bool(whole(ALL.failure).search(fold(part.text)))


def _sentence(part: Part) -> _Sentence:
    folded, used = fold(part.text), set(words(part.text))
    values = terms(" ".join(_VALUE.findall(part.text)))
    plain, revises = whole(_REVISION).subn(" ", folded)
    plain, decides = whole(ALL.decision).subn(" ", plain)
    if part.from_tool:
        factors = [(_FROM_A_TOOL, True)]
    else:
        own = bool(used & ALL.oneself)
        factors = [
            (_OWN_AFFAIRS, own),
            (_ABOUT_THE_LISTENER, bool(used & ALL.listener) and not own),
            (_HAPPENED, bool(whole(_EVENT).search(part.text.lower()))),
            (_QUESTION, part.asks and not (revises and values)),
            (_DECIDES, bool(revises or decides)),
        ]
    factors += [(_HAS_VALUE, bool(values)), (_FAILS, _fails(part))]
    weight = math.prod(factor for factor, applies in factors if applies)
    return _Sentence(part, terms(part.text), values, terms(plain) - values, bool(revises), weight)


def _link_updates(found: Sequence[_Sentence]) -> None:
    """Point each sentence that has a value at the next which gives its topic another."""
    later: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_LOOK_AHEAD))
    for at in reversed(range(len(found))):
        sentence = found[at]
        others = sorted({other for term in sentence.topic for other in later[term]})
        sentence.update = next((o for o in others if _updates(found[o], sentence)), None)
        if sentence.update is not None and (new := found[sentence.update]).topic == sentence.topic:
            sentence.weight *= 0 if _replaces(new, sentence) else _SAID_AGAIN_LATER
            if new.update is not None and found[new.update].topic == sentence.topic:
                sentence.update = new.update
        if sentence.values or sentence.revises:
            for term in sentence.topic:
                later[term].appendleft(at)


def _updates(new: _Sentence, old: _Sentence) -> bool:
    if not old.values or not new.values - old.values or new.part.from_tool > old.part.from_tool:
        return False
    shared = len(new.topic & old.topic)
    return new.topic == old.topic or (new.revises and 2 * shared >= min(len(old.topic), 4))


def _replaces(new: _Sentence, old: _Sentence) -> bool:
    """Tell "port to 80" from "worker 2", where the figure is a name and the other is another's."""
    if not new.revises or new.part.speaker not in (USER, old.part.speaker):
        return False
    values = list(_VALUE.finditer(old.part.text))
    before = words(old.part.text[: values[0].start()])
    return len(values) == 1 and not ALL.small_words.isdisjoint(before[-1:])
