"""Runs in Hermes's Python: starts an agent, has it compress a session, and prints the result."""

import json
import sys


def stay_offline(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "subprocess.Popen"):
        raise OSError("this test reaches nothing outside its process")


sys.addaudithook(stay_offline)
sys.path += sys.argv[1:]  # last, so that Hermes keeps its own versions of shared libraries

from hermes_state import SessionDB  # noqa: E402
from run_agent import AIAgent  # noqa: E402

messages = json.load(sys.stdin)
database = SessionDB()
agent = AIAgent(
    model="local",
    provider="custom",
    base_url="http://model.invalid/v1",
    api_key="none",
    enabled_toolsets=[],
    quiet_mode=True,
    skip_memory=True,
    skip_context_files=True,
    session_id="s",
    session_db=database,
)
agent._persist_session(messages)
engine = agent.context_compressor
fires = [engine.should_compress(tokens) for tokens in (32_000, 32_001)]
after, _ = agent._compress_context(messages, "")

bulky = [m | {"content": "row fine\n" * 4000} if m["role"] == "tool" else m for m in messages]
squeezed = engine.compress(bulky)
engine.update_model("local", 0)
untouched = engine.compress(messages) == messages
result = {
    "engine": engine.name,
    "fires": fires,
    "messages": after,
    "squeezed": squeezed,
    "without_a_window": [untouched, engine._last_summary_error],
    "heavy": [name for name in ("torch", "mem0", "faiss", "qdrant_client") if name in sys.modules],
}
print(json.dumps(result))
