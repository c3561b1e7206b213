"""Tells why an agent missed something in its conversation."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memclean.conversations.messages import Message, Raw, parse, tokens
from memclean.conversations.parts import USER, Part, stem, terms
from memclean.core.errors import UsageError
from memclean.language.languages import ALL, either, whole
from memclean.language.letters import fold, words
from memclean.language.sentences import sentences
from memclean.language.wording import normalise, numbers

_LOOK_ALIKES = 5
# A different word of the answer's own kind competes with it: "evening" with "morning".
_KINDS = (ALL.time_of_day, either({*ALL.weekday, *ALL.every_weekday}), either(ALL.month))


@dataclass(frozen=True)
class Quote:
    message: int  # counted from 1, like the next
    interaction: int  # a message of the user's, with all that answers it
    speaker: str
    text: str


@dataclass(frozen=True)
class Drift:
    """Why an agent may have missed an answer, and what to do about it."""

    diagnosis: str  # "never_said", "outside_window", "lost_in_compaction" or "drift"
    reason: str
    cure: str
    certain: bool = True  # not if the match is off the topic, or a summary may hide it
    said: Quote | None = None
    depth: int | None = None  # the interactions since
    tokens_above: int | None = None  # estimated
    look_alikes: tuple[Quote, ...] = ()


def diagnose(
    raws: Sequence[Raw], question: str, answer: str, window: int | None, dropped: Sequence[Raw] = ()
) -> Drift:
    """`window` counts interactions. `dropped` are the messages that compactions took out."""
    if not sentences(question) or not sentences(answer):
        raise UsageError("the question and the answer each need a word")
    messages = parse(raws)
    quotes = list(_quotes(messages))
    total = sum(map(_opens_interaction, messages))
    archived = list(_quotes(parse(dropped))) if dropped else []
    # The best match decides: a stray "morning" in view does not show that the preference is.
    fits, lost_fits = (_fits(each, question, answer) for each in (quotes, archived))
    best = max((*fits.values(), *lost_fits.values()), default=0)
    found = [quote for quote, fit in fits.items() if fit == best]
    if not found:
        lost = max(lost_fits, key=lost_fits.__getitem__, default=None)
        return _absent(question, lost, unseen=not dropped and any(m.is_summary for m in messages))
    oldest = total - window + 1 if window else 0
    in_view = {q for q in quotes if q.interaction >= oldest or _is_system(messages, q)}
    said = max(found, key=lambda q: (q in in_view, q.interaction, q.speaker == USER))
    depth, above = total - said.interaction, tokens(messages[said.message :])
    where = f"It was said in interaction {said.interaction} of {total}"
    if said not in in_view:
        reason = f"{where}, outside the last {window} that the agent is sent."
        cure = f"Widen the window to at least {depth + 1}, or store the fact in long-term memory."
        return Drift("outside_window", reason, cure, best > 1, said, depth, above)
    rivals = _look_alikes(
        [q for q in quotes if q in in_view and q not in fits], said, question, answer
    )
    reason = (
        f"{where} and is in the context, {depth} interactions deep, under about {above:,} tokens "
        f"and beside {len(rivals)} look-alike{'' if len(rivals) == 1 else 's'}."
    )
    cure = (
        "A wider window will not help. Shorten the context with `memclean compact`, or repeat "
        "the fact in the system prompt or beside the question."
    )
    return Drift("drift", reason, cure, best > 1, said, depth, above, rivals)


def _absent(question: str, lost: Quote | None, *, unseen: bool) -> Drift:
    explain = f"`memclean explain --question {shlex.quote(question)}`"
    result = Drift(
        "lost_in_compaction",
        "It was said, but a compaction took it out and no summary holds it.",
        "Say it again, or store it with `memclean remember`. A higher ratio keeps more.",
        said=lost,
    )
    if lost:
        return result
    if unseen:
        return replace(
            result,
            reason="It is not in the conversation, part of which is now a summary: if it was "
            "said there, the compaction lost it.",
            cure=f"{result.cure} If it was never said, run {explain}.",
            certain=False,
        )
    return Drift(
        "never_said",
        "It was never said in this conversation, in these words.",
        f"If long-term memory should have supplied it, run {explain}.",
    )


def _is_system(messages: Sequence[Message], quote: Quote) -> bool:
    return messages[quote.message - 1].role == "system"


def _opens_interaction(message: Message) -> bool:
    return message.role == "user" and not (message.is_result or message.is_summary)


def _quotes(messages: Sequence[Message]) -> Iterator[Quote]:
    interaction = 0
    for number, message in enumerate(messages, 1):
        interaction += _opens_interaction(message)
        for part in message.parts:
            speaker = "System" if message.role == "system" else part.speaker
            for sentence in part.sentences():
                yield Quote(number, interaction, speaker, sentence.text)


def _plain(text: str) -> str:
    return re.sub(rf"\b{ALL.greeting}\b", " ", fold(text))


def _fits(quotes: Sequence[Quote], question: str, answer: str) -> dict[Quote, int]:
    """Rank the sentences that give the answer. 1 is off the topic; a statement on it is best."""
    answer = max(sentences(answer), key=len)
    topic, given = terms(question), terms(answer)
    wanted = {t for t in given - topic or given or map(stem, words(answer)) if not t.isdigit()}
    by_message = defaultdict[int, set[str]](set)
    fits = {}
    for quote in quotes:
        text = _plain(quote.text)
        held = terms(text) | set(map(stem, words(text)))
        by_message[quote.message] |= held
        if not (wanted <= held and numbers(answer) <= numbers(text)):
            continue
        # A short reply takes its topic from the message before it.
        nearby = by_message[quote.message] | by_message[quote.message - 1]
        closeness = sum(bool((topic - wanted) & each) for each in (held, nearby))
        if (closeness or given <= held) and normalise(quote.text) != normalise(question):
            fits[quote] = 1 + closeness + 3 * bool(closeness and not _asks(quote))
    return fits


def _asks(quote: Quote) -> bool:
    return Part(quote.speaker, quote.text).asks


def _look_alikes(
    quotes: Sequence[Quote], said: Quote, question: str, answer: str
) -> tuple[Quote, ...]:
    """Return the statements that share the topic's rarer words, or offer the answer's kind."""
    statements = {
        quote: terms(_plain(quote.text))
        for quote in {q.text: q for q in quotes}.values()
        if quote.message != said.message
        and normalise(quote.text) != normalise(question)
        and (quote.speaker == USER or not _asks(quote))
    }
    topic = terms(question) | terms(said.text)
    worth = {t: 1 / n for t in topic if (n := sum(t in held for held in statements.values()))}
    kinds = [whole(kind) for kind in _KINDS if whole(kind).search(fold(answer))]

    def likeness(quote: Quote) -> float:
        shared = sum(worth[term] for term in sorted(topic & statements[quote]))
        return shared + any(kind.search(_plain(quote.text)) for kind in kinds)

    return tuple(sorted(filter(likeness, statements), key=likeness, reverse=True)[:_LOOK_ALIKES])
