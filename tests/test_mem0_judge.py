"""The mem0 judge, through Mem0's own classes and the real SDKs."""

import json
import sqlite3

import pytest

from memclean import compact, open_store
from memclean.judges.base import JudgeOptions
from memclean.judges.mem0_llm import Mem0Judge
from tests.loopback import hashed_vector, ollama_message
from tests.support import BERN, NOW, ZURICH, day, outcome

PATHS = {"openai": "/v1/chat/completions", "ollama": "/api/chat", "anthropic": "/v1/messages"}


@pytest.fixture(autouse=True)
def _no_router(monkeypatch):
    monkeypatch.delenv("OPENROUTER_API_KEY", raising=False)


def home_of(agent, provider, folder, api):
    """Write an agent's home, with two notes and its key in the .env file."""
    (home := folder / agent).mkdir()
    with sqlite3.connect(home / "notes.db") as database:
        database.execute("CREATE TABLE vectors (id TEXT PRIMARY KEY, vector BLOB, payload TEXT)")
        for at, text in enumerate((BERN, ZURICH)):
            payload = json.dumps({"data": text, "createdAt": day(at), "user_id": "ana"})
            row = f"n{at}", hashed_vector(text).tobytes(), payload
            database.execute("INSERT INTO vectors VALUES (?, ?, ?)", row)
    database.close()
    variable, url = f"{provider.upper()}_API_KEY", api.url + "/v1" * (provider == "openai")
    (home / ".env").write_text(f"{variable}=good-key\n")
    store = {"provider": "memory", "config": {"path": str(home / "notes.db")}}
    if agent == "hermes":
        llm = {"provider": provider, "config": {"model": "claude-haiku-4-5", "api_base": url}}
        config = {"mode": "oss", "oss": {"llm": llm, "vector_store": store}}
        (home / "mem0.json").write_text(json.dumps(config))
    else:
        options = {"model": "claude-haiku-4-5", "baseURL": url, "apiKey": f"${{{variable}}}"}
        embedder = {"provider": "openai", "config": {"baseURL": f"{api.url}/v1", "apiKey": "k"}}
        oss = {"llm": {"provider": provider, "config": options}, "vectorStore": store}
        plugin = {"config": {"mode": "open-source", "oss": oss | {"embedder": embedder}}}
        config = {"plugins": {"entries": {"openclaw-mem0": plugin}}}
        (home / "openclaw.json").write_text(json.dumps(config))
    return home


@pytest.mark.parametrize("provider", PATHS)
@pytest.mark.parametrize("agent", ["hermes", "openclaw"])
def test_the_stores_own_model_judges(api, tmp_path, agent, provider):
    notebook = open_store(home_of(agent, provider, tmp_path, api), judge="mem0", now=NOW)
    report = notebook.clean()
    assert outcome(report) == {"n0": ("annotated", "n1")}
    assert report.usage.tokens > 2000
    path, body = api.requests[-1]
    assert (path, body["model"]) == (PATHS[provider], "claude-haiku-4-5")
    assert body.get("options", body).get("temperature") == (None if provider == "anthropic" else 0)
    assert notebook.clean().usage.judge_calls == 0


def test_it_writes_free_text(api, tmp_path):
    judge = Mem0Judge(JudgeOptions(store=str(home_of("hermes", "ollama", tmp_path, api))))
    api.route = lambda *_: (200, ollama_message("Short."))
    assert judge.write("Shorten it.", "A long text.", 100).text == "Short."
    _, body = api.requests[-1]
    assert (body["options"]["num_predict"], body.get("format")) == (100, None)


def test_init_offers_it_and_sends_nothing_unasked(cli, api, tmp_path):
    home = home_of("openclaw", "openai", tmp_path, api)
    offered = cli("init", home, "--json")
    assert api.url in offered.stderr
    assert (offered.data["judge"], api.requests) == ("embedded", [])
    assert offered.data["tokens_by_night"] > offered.data["tokens"] > 0
    assert cli("init", home, "--judge", "mem0", "--force", "--json").data["judge"] == "mem0"


def test_it_says_what_it_lacks(cli, api, store, tmp_path):
    assert "needs a Mem0 config" in cli("clean", store, "--judge", "mem0", code=2).stderr
    (home_of("hermes", "anthropic", tmp_path, api) / ".env").unlink()
    assert "ANTHROPIC_API_KEY" in cli("clean", "hermes", "--judge", "mem0", code=1).stderr


def test_it_compacts_a_conversation(api, tmp_path):
    home = home_of("hermes", "ollama", tmp_path, api)
    said = "The boiler in flat {} was serviced, and the plumber left a long list of remarks."
    messages = [
        {"role": ("user", "assistant")[at % 2], "content": said.format(at)} for at in range(200)
    ]
    api.route = lambda *_: (200, ollama_message("user: The boiler was serviced."))
    result = compact(messages, judge="mem0", store=home)
    assert "The boiler was serviced." in json.dumps(result.messages)
