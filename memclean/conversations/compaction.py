"""Replaces the middle of a conversation with a summary."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from memclean.conversations import summary
from memclean.conversations.messages import Message, Raw, parse, shaped_like, size, tokens
from memclean.conversations.parts import Part
from memclean.conversations.picking import pick
from memclean.conversations.summarising import ModelError, Summariser
from memclean.core.errors import MemcleanError


class NoRoomError(MemcleanError):
    """What must stay as it is leaves no room for a summary."""


@dataclass(frozen=True)
class Limits:
    """The settings that concern compaction."""

    ratio: float
    keep_first: int
    keep_last: int
    compact_at: float
    compact_messages: int


@dataclass(frozen=True)
class Compaction:
    """A conversation after `compact`. Tokens are estimates."""

    messages: list[Raw] = field(repr=False)
    compacted: bool
    trigger: str | None  # "ratio", "window" or "messages"
    reason: str
    messages_before: int
    messages_after: int
    tokens_before: int
    tokens_after: int
    summarised: int = 0  # the messages that the summary stands for
    summariser: str | None = None  # "picker", or the model's name
    failure: str = ""  # why the picker took the model's place
    rejected: int = 0  # the model's sentences with a figure or name that the source lacks


def compact(
    raws: Sequence[Raw], limits: Limits, window: int | None, model: Summariser | None = None
) -> Compaction:
    """Compact now; or with a `window`, only if the conversation has grown too long for it."""
    messages = parse(raws)
    before = tokens(messages)
    trigger, reason = _trigger(len(messages), before, limits, window)
    as_it_is = Compaction(list(raws), False, trigger, reason, len(raws), len(raws), before, before)
    if not trigger:
        return as_it_is
    start, end = _middle(messages, limits)
    head = [at for at in range(end) if at < start or messages[at].role == "system"]
    middle = [message for message in messages[start:end] if message.role != "system"]
    kept = [*(messages[at] for at in head), *messages[end:]]
    roles = [messages[at].role for at in range(start) if messages[at].role != "system"]
    bridge = [shaped_like(raws[-1], "user", summary.BRIDGE)]
    lead = bridge if not roles or roles[-1] == "assistant" else []
    trail = bridge if [m.role for m in messages[end : end + 1]] == ["assistant"] else []

    def text(parts: Sequence[Part], *, quoted: bool) -> str:
        attachments = sum(message.attachments for message in middle)
        return summary.write(parts, len(middle), attachments, quoted=quoted)

    room = _room(kept, middle, limits, window)
    room -= len(text([], quoted=False)) + len(summary.BRIDGE) * len(lead + trail)
    if room < 0 or not middle:
        if window and before <= limits.compact_at * window:
            return replace(as_it_is, reason=f"{reason}, but a summary would save nothing")
        budget = limits.compact_at * window if window else limits.ratio * before
        raise NoRoomError(
            f"the {len(kept)} messages that stay as they are take {tokens(kept):,} tokens, which "
            f"leaves no room for a summary in a budget of {int(budget):,}; raise "
            f"`{'window' if window else 'ratio'}`, or lower `keep_first` or `keep_last`"
        )
    chosen, result = _summarise([part for m in middle for part in m.parts], room, model, as_it_is)
    written = shaped_like(raws[-1], "assistant", text(chosen, quoted=result.summariser == "picker"))
    after = [*(raws[at] for at in head), *lead, written, *trail, *raws[end:]]
    return replace(
        result,
        messages=after,
        compacted=True,
        messages_after=len(after),
        tokens_after=tokens(parse(after)),
        summarised=len(middle),
    )


def _trigger(count: int, used: int, limits: Limits, window: int | None) -> tuple[str | None, str]:
    if window is None:
        return "ratio" if limits.ratio < 1 else None, f"asked for {limits.ratio:.0%} of the whole"
    share = f"{limits.compact_at:.0%} of the window of {window:,}"
    if used > limits.compact_at * window:
        return "window", f"{used:,} tokens are past {share}"
    if count > limits.compact_messages:
        return "messages", f"{count:,} messages are past the limit of {limits.compact_messages:,}"
    return None, (
        f"{used:,} tokens are within {share}, "
        f"and {count:,} messages within the limit of {limits.compact_messages:,}"
    )


def _middle(messages: Sequence[Message], limits: Limits) -> tuple[int, int]:
    """Return where the middle starts and ends. An end grows until it parts no call and result."""
    turns = [at for at, message in enumerate(messages) if message.role != "system"]
    # An earlier summary is never part of the head, or summaries would pile up there.
    first = next((n for n, at in enumerate(turns) if messages[at].is_summary), len(turns))
    first = min(first, limits.keep_first)
    while first < len(turns) and messages[turns[first]].is_result:
        first += 1
    last = max(first, len(turns) - limits.keep_last)
    while first < last and messages[turns[last]].is_result:
        last -= 1
    turns.append(len(messages))
    return turns[first], turns[last]


def _room(kept: list[Message], middle: list[Message], limits: Limits, window: int | None) -> int:
    """Return the characters that may take the middle's place."""
    if window is None:
        return int(limits.ratio * size(kept + middle)) - size(kept)
    # Half of what is free stays free, or the next turn would set off another compaction.
    free = (limits.compact_at * window - tokens(kept)) / 2
    return int(size(middle) * min(limits.ratio, free / max(1, tokens(middle))))


def _summarise(
    parts: list[Part], room: int, model: Summariser | None, result: Compaction
) -> tuple[list[Part], Compaction]:
    if model:
        try:
            written, rejected = model.summarise(parts, room)
            return written, replace(result, summariser=model.model.name, rejected=rejected)
        except ModelError as error:
            result = replace(result, failure=f"{model.model.name}: {error}")
    return pick(parts, room), replace(result, summariser="picker")
