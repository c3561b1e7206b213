"""What `compact` reads and writes, and what it says of bad input."""

import json
import os
import uuid
from pathlib import Path

import psycopg
import pytest
from psycopg.types.json import Jsonb

from memclean import compact
from tests.transcripts import SHAPES, agent_session, in_shape

SESSION = agent_session(30)


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def output():
    return [json.loads(line) for line in Path("out").read_text().splitlines()]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_written_as_it_was_read(cli, shape):
    Path("in.jsonl").write_text(text := lines(in_shape(SESSION, shape)))
    data = cli("compact", "in.jsonl", "--output", "out", "--json").data
    assert (data["trigger"], data["messages_after"]) == ("ratio", len(output()))
    assert data["settings"]["keep_last"] == {"value": 20, "origin": "default"}
    assert output() == in_shape(compact(SESSION).messages, shape)
    assert Path("in.jsonl").read_text() == text


@pytest.mark.parametrize("indent", [None, 2])
def test_a_request_keeps_its_other_keys(cli, indent):
    system, *messages = in_shape(SESSION, "anthropic")
    body = {"model": "m", "system": system["content"], "messages": messages}
    Path("in.json").write_text(json.dumps(body, indent=indent))
    cli("compact", "in.json", "--output", "out")
    assert json.loads(Path("out").read_text()) == body | {
        "messages": in_shape(compact(SESSION).messages, "anthropic")[1:]
    }


def test_a_file_of_several_conversations_takes_a_session(cli):
    Path("in.jsonl").write_text(lines({"id": n, "messages": SESSION} for n in (1, 2)))
    assert "--session" in cli("compact", "in.jsonl", "--output", "out", code=2).stderr
    cli("compact", "in.jsonl", "--output", "out", "--session", "2")
    assert output() == [{"id": 2, "messages": compact(SESSION).messages}]


def test_a_short_conversation_is_copied_and_the_output_says_why(cli):
    Path("in.jsonl").write_text(lines(SESSION))
    printed = cli("compact", "in.jsonl", "--output", "out", "--window", 100_000).stdout
    assert "within 50% of the window of 100,000" in printed
    assert "compact_messages=400" in printed
    assert output() == SESSION


@pytest.mark.parametrize(
    ("name", "text", "flags", "code", "message"),
    [
        ("a.jsonl", lines(SESSION[:2]) + '{"role": \n', [], 1, "line 3: not valid JSON"),
        ("a.json", "[\n{},\n{]", [], 1, "line 3: not valid JSON"),
        ("a.json", "", [], 1, "one or more messages"),
        ("a.json", '{"messages": 3}', [], 1, "is not a list"),
        ("a.json", '[{"from": "me", "value": "Hi"}]', [], 1, "message 1 is not in the OpenAI"),
        ("a.json", '[{"role": "user", "content": 7}]', [], 1, "message 1 is not in the OpenAI"),
        ("a.json", '[{"role": "user", "parts": ["Hi"]}]', [], 1, "message 1 is not in the OpenAI"),
        ("a.jsonl", lines(SESSION), ["--ratio", "0.05"], 1, "leaves no room for a summary"),
        ("a.jsonl", lines(SESSION), ["--window", "500"], 1, "leaves no room for a summary"),
        ("a.jsonl", lines(SESSION), ["--ratio", "25"], 2, "--ratio: "),
        ("a.jsonl", lines(SESSION), ["--ratio", ".5", "--window", "9"], 2, "not both"),
        ("a.jsonl", lines(SESSION), ["--output", "a.jsonl"], 2, "never changed"),
        ("a.jsonl", lines(SESSION), ["--output", "no/out"], 1, "cannot write"),
        ("a.db", "text", [], 2, "--session"),
        ("a.db", "text", ["--session", "s"], 1, "as Hermes's state.db"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_one_line_and_no_file(cli, name, text, flags, code, message):
    Path(name).write_text(text)
    (line,) = cli("compact", name, "--output", "out", *flags, code=code).stderr.splitlines()
    assert message in line
    assert [path.name for path in Path().iterdir()] == [name]
    assert Path(name).read_text() == text


def test_n8ns_table(cli):
    if not (url := os.environ.get("TEST_POSTGRES_URL")):
        pytest.skip("TEST_POSTGRES_URL names no PostgreSQL; .ci/run starts one")
    table, messages = f"chat_{uuid.uuid4().hex}", in_shape(SESSION, "langchain-flat")
    with psycopg.connect(url) as database:
        database.execute(f"CREATE TABLE {table} (id SERIAL, session_id TEXT, message JSONB)")
        rows = [(session, Jsonb(message)) for message in messages for session in "ab"]
        database.cursor().executemany(f"INSERT INTO {table} VALUES (DEFAULT, %s, %s)", rows)
    command = ["compact", url, "--output", "out", "--table", table, "--session"]
    assert "has no session" in cli(*command, "a' OR ''='", code=1).stderr
    cli(*command, "a")
    assert json.loads(Path("out").read_text()) == compact(messages).messages
