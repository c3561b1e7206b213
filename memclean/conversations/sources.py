"""Reads a conversation from a file, Hermes's state.db or n8n's table. None is ever written to."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memclean.conversations.messages import Raw
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.files import json_bytes, read_text, user_path
from memclean.stores.backend import driver_of

N8N_TABLE = "n8n_chat_histories"
_HERMES_JSON = "\0json:"


def _as_list(messages: Any) -> bytes:
    return json_bytes(messages, indent=1) + b"\n"


def _as_lines(messages: Sequence[Any]) -> bytes:
    return b"".join(json_bytes(message) + b"\n" for message in messages)


@dataclass(frozen=True)
class Conversation:
    messages: Sequence[Raw]
    encode: Callable[[Sequence[Raw]], bytes] = _as_list  # in the form that was read
    path: Path | None = None
    dropped: Sequence[Raw] = ()  # by earlier compactions, where the source keeps them


def read(source: str, session: str | None, table: str = N8N_TABLE) -> Conversation:
    if source.startswith(("postgres://", "postgresql://")):
        return _n8n(source, _needed(session), table)
    path = user_path(source)
    if path.suffix.lower() in (".db", ".sqlite", ".sqlite3"):
        return _hermes(path, _needed(session))
    return _file(path, session)


def _needed(session: str | None) -> str:
    if session is None:
        raise UsageError("a database holds many conversations: name one with `session`")
    return session


def _file(path: Path, session: str | None) -> Conversation:
    values, in_lines = _json(path)
    if not any(isinstance(value, dict) and "messages" in value for value in values):
        if session is not None:
            raise UsageError(f"{path} holds one conversation: leave `session` out")
        return Conversation(values, _as_lines if in_lines else _as_list, path)
    named = [v for v in values if isinstance(v, dict) and session in (None, str(v.get("id")))]
    if not named:
        raise MemcleanError(f"{path} has no conversation with the id {session!r}")
    if len(named) > 1:
        raise UsageError(f"{path} holds {len(named)} conversations: give one's id as `session`")
    body = named[0]
    if not isinstance(body["messages"], list):
        raise MemcleanError(f'{path}: "messages" is not a list')
    # Anthropic keeps the system prompt beside the messages, where it takes room all the same.
    system = [{"role": "system", "content": body["system"]}] if body.get("system") else []

    def encode(messages: Sequence[Raw]) -> bytes:
        whole = body | {"messages": messages[len(system) :]}
        return _as_lines([whole]) if in_lines else _as_list(whole)

    return Conversation([*system, *body["messages"]], encode, path)


def _json(path: Path) -> tuple[list[Any], bool]:
    """Return a file's values, and whether it is JSON Lines."""
    text = read_text(path)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    in_lines = all(line.lstrip().startswith("{") and line.strip() != "{" for _, line in lines[:2])
    values = []
    for number, chunk in lines if in_lines else [(1, text)]:
        try:
            value = json.loads(chunk)
        except (ValueError, RecursionError) as error:
            line, problem = number + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
            raise MemcleanError(f"{path}, line {line}: not valid JSON ({problem})") from None
        values += value if isinstance(value, list) and not in_lines else [value]
    return values, in_lines


def _hermes(path: Path, session: str) -> Conversation:
    query = "SELECT * FROM messages WHERE session_id = ? AND (active OR compacted) ORDER BY id"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            rows = database.execute(query, [session]).fetchall()
        live, dropped = (
            [_hermes_message(row) for row in rows if row["active"] == active] for active in (1, 0)
        )
    except (sqlite3.Error, ValueError, IndexError) as error:
        raise MemcleanError(f"cannot read {path} as Hermes's state.db: {error}") from None
    if not live:
        raise MemcleanError(f"{path} has no session {session!r}")
    return Conversation(live, path=path, dropped=dropped)


def _hermes_message(row: sqlite3.Row) -> Raw:
    content = row["content"]
    if isinstance(content, str) and content.startswith(_HERMES_JSON):
        content = json.loads(content.removeprefix(_HERMES_JSON))
    calls = {
        "tool_calls": json.loads(row["tool_calls"] or "[]"),
        "tool_call_id": row["tool_call_id"],
    }
    return {"role": row["role"], "content": content} | {k: v for k, v in calls.items() if v}


def _n8n(url: str, session: str, table: str) -> Conversation:
    with driver_of("pgvector"):
        import psycopg
        from psycopg import sql
        from psycopg.conninfo import conninfo_to_dict

    try:
        options: dict[str, Any] = {"connect_timeout": 20, **conninfo_to_dict(url)}
    except psycopg.Error:
        # The driver's message may quote the password.
        raise MemcleanError("the PostgreSQL connection string is malformed") from None
    query = sql.SQL("SELECT message FROM {} WHERE session_id = %s ORDER BY id")
    try:
        with psycopg.connect(**options) as connection:
            connection.read_only = True
            rows = connection.execute(query.format(sql.Identifier(*table.split("."))), [session])
            messages = [message for (message,) in rows]
    except psycopg.Error as error:
        raise MemcleanError(f"cannot read {table}: {str(error).splitlines()[0]}") from None
    if not messages:
        raise MemcleanError(f"{table} has no session {session!r}")
    return Conversation(messages)
