"""Conversations for the tests: an agent's work with tools, in each shape."""

import json
import random

SHAPES = ("openai", "anthropic", "langchain", "langchain-flat", "langchain-dumpd")
_THINGS = "parser router cache mailer billing search export login upload ledger queue proxy"
_TRAITS = "retries locking paging logging encoding caching sorting batching hashing pooling"


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def call(name, result, number, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": f"call_{number}", "type": "function", "function": function}]
    return [
        {"role": "assistant", "content": None, "tool_calls": calls},
        {"role": "tool", "tool_call_id": f"call_{number}", "content": result},
    ]


def agent_session(rounds=60, inserted=None, seed=0, lines=8):
    """Rounds of a request, a tool call and a report; `inserted` adds messages before a round."""
    chance = random.Random(seed)
    messages = [{"role": "system", "content": "You are a coding agent."}]
    for number in range(rounds):
        thing, trait = chance.choice(_THINGS.split()), chance.choice(_TRAITS.split())
        path = f"src/{thing}/{trait}_{number}.py"
        log = "\n".join(f"row {chance.randrange(10**6)} of {path} checked ok" for _ in range(lines))
        ask, report = chat(
            f"Please review the {trait} in the {thing}. I wrote it in sprint {number}.",
            f"The {thing} has {chance.randrange(2, 90)} functions for {trait}. Anything else?",
        )
        messages += [*(inserted or {}).get(number, []), ask]
        messages += [*call("read_file", log, number, path=path), report]
    return messages


def in_shape(messages, shape):
    if shape == "openai":
        return messages
    return [_anthropic(m) if shape == "anthropic" else _langchain(m, shape) for m in messages]


def _calls(message, arguments):
    return [
        {
            "id": c["id"],
            "name": c["function"]["name"],
            arguments: json.loads(c["function"]["arguments"]),
        }
        for c in message.get("tool_calls", [])
    ]


def _anthropic(message):
    if message["role"] == "tool":
        result = {"tool_use_id": message["tool_call_id"], "content": message["content"]}
        return {"role": "user", "content": [{"type": "tool_result", **result}]}
    uses = [{"type": "tool_use", **each} for each in _calls(message, "input")]
    return {"role": message["role"], "content": uses or message["content"]}


def _langchain(message, shape):
    kind = {"user": "human", "assistant": "ai"}.get(message["role"], message["role"])
    fields = {"type": kind, "content": message["content"] or ""}
    if "tool_calls" in message:
        fields["tool_calls"] = _calls(message, "args")
    if kind == "tool":
        fields["tool_call_id"] = message["tool_call_id"]
    if shape == "langchain-dumpd":
        path = [
            "langchain",
            "schema",
            "messages",
            f"{'AI' if kind == 'ai' else kind.title()}Message",
        ]
        return {"lc": 1, "type": "constructor", "id": path, "kwargs": fields}
    return {"type": kind, "data": fields} if shape == "langchain" else fields


def summary_of(messages):
    (text,) = [m["content"] for m in messages if str(m["content"]).startswith("[Summary")]
    return text
