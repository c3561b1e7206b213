"""Who said what in a message, whether it is in OpenAI's, Anthropic's or LangChain's shape."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memclean.conversations import summary
from memclean.conversations.parts import ASSISTANT, USER, Part, tool
from memclean.core.errors import MemcleanError

Raw = Mapping[str, Any]

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class Message:
    role: str  # as the API sees it: Anthropic sends a tool's result in a user's message
    parts: tuple[Part, ...]
    text: str  # all that takes room
    is_result: bool  # it must follow the message before it
    is_summary: bool
    attachments: int  # images, files and thinking, which are not read


def tokens(messages: Iterable[Message]) -> int:
    """Estimate, since the agent's own tokenizer is unknown."""
    size = sum(len(message.text.encode(errors="replace")) for message in messages)
    return -(-size // _BYTES_PER_TOKEN)


def size(messages: Iterable[Message]) -> int:
    return sum(len(message.text) for message in messages)


def parse(raws: Sequence[Raw]) -> list[Message]:
    if not isinstance(raws, list | tuple) or not raws:
        raise MemcleanError("the conversation is not a list of one or more messages")
    called: dict[str, str] = {}
    found = []
    for number, raw in enumerate(raws, 1):
        try:
            found.append(_message(raw, called))
        except (AttributeError, LookupError, TypeError):
            raise MemcleanError(
                f"message {number} is not in the OpenAI, Anthropic or LangChain shape: it needs "
                "a role such as user or assistant, text or blocks as content, and named tool calls"
            ) from None
    return found


def shaped_like(example: Raw, role: str, text: str) -> Raw:
    """Return a new message of the user or the assistant, in the example's shape."""
    kind = {"user": "human", "assistant": "ai"}[role]
    fields = {"type": kind, "content": text}
    if "kwargs" in example:
        path = [*example["id"][:-1], {"human": "HumanMessage", "ai": "AIMessage"}[kind]]
        return {**example, "id": path, "kwargs": fields}
    if "role" in example:
        return {"role": role, "content": text}
    return {"type": kind, "data": fields} if "data" in example else fields


def _unwrapped(raw: Raw) -> tuple[str, Raw]:
    if "kwargs" in raw:
        return raw["id"][-1].partition("Message")[0].lower(), raw["kwargs"]
    return (raw["role"], raw) if "role" in raw else (raw["type"], raw.get("data", raw))


def _message(raw: Raw, called: dict[str, str]) -> Message:
    """Read one message. `called` gathers the tools' names by the ids of their calls."""
    kind, fields = _unwrapped(raw)
    role = _ROLES[kind]
    calls = [*(fields.get("tool_calls") or ()), *filter(None, [fields.get("function_call")])]
    blocks = _blocks(fields.get("content") if calls else fields["content"])
    if role == "tool":
        result = {"tool_use_id": fields.get("tool_call_id"), "name": fields.get("name")}
        blocks = [{"type": "tool_result", "content": blocks, **result}]
    # LangChain repeats Anthropic's calls outside the content.
    if not any(block["type"] == "tool_use" for block in blocks):
        blocks += [{**call, **call.get("function", {}), "type": "tool_use"} for call in calls]
    read = list(_parts(blocks, USER if role == "user" else ASSISTANT, called))
    said = [part for part in read if part]
    earlier = [summary.read(part) for part in said]
    return Message(
        role,
        tuple(
            each
            for part, held in zip(said, earlier, strict=True)
            for each in ([part] if held is None else held)
        ),
        "".join(part.text for part in said),
        is_result=role != "assistant" and any(block["type"] == "tool_result" for block in blocks),
        is_summary=any(held is not None for held in earlier),
        attachments=len(read) - len(said),
    )


def _blocks(content: Any) -> list[Raw]:
    items = content if isinstance(content, list) else [] if content is None else [content]
    return [{"type": "text", "text": item} if isinstance(item, str) else item for item in items]


def _parts(blocks: list[Raw], speaker: str, called: dict[str, str]) -> Iterator[Part | None]:
    """Yield each block's text with its speaker, or None for a block that has none."""
    for block in blocks:
        if block["type"].endswith("tool_use"):
            called[block.get("id", "")] = block["name"]
            given = block.get("input", block.get("arguments", block.get("args", "")))
            text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
            yield Part(tool(block["name"], call=True), text)
        elif block["type"].endswith("tool_result"):
            name = called.get(block.get("tool_use_id", "")) or block.get("name") or "unknown"
            yield from _parts(_blocks(block.get("content")), tool(name), called)
        elif block["type"].endswith("text"):
            yield Part(speaker, "" + block["text"])  # a TypeError, unless it is text
        else:
            yield None
