"""The real hermes-agent package, with memclean as its context engine."""

import json
import os
import subprocess
import sysconfig
import tomllib

import pytest

from tests.support import ROOT
from tests.transcripts import agent_session, chat, summary_of

CONFIG = """
model: {default: local, provider: custom, context_length: 64000}
plugins: {enabled: [memclean]}
context: {engine: memclean}
"""


@pytest.mark.slow
def test_hermes_loads_the_engine_and_compresses_a_session(cli, tmp_path):
    if not (python := os.environ.get("TEST_HERMES_PYTHON")):
        pytest.skip("TEST_HERMES_PYTHON names no Python with hermes-agent; .ci/run builds one")
    # What installing the package would leave for Hermes to find.
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    (installed := tmp_path / "memclean-0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: memclean\nVersion: 0\n")
    (installed / "entry_points.txt").write_text(
        f"[hermes_agent.plugins]\nmemclean = {groups['hermes_agent.plugins']['memclean']}\n"
    )
    (tmp_path / "config.yaml").write_text(CONFIG)
    inserted = {n: chat(f"Change the port to {n}80.", "Okay.") for n in (10, 20, 30)}
    inserted[12] = chat("Thanks, that's awesome!", "Okay.")
    session = agent_session(inserted=inserted, lines=60)[1:]

    script = ROOT / "tests" / "hermes_session.py"
    run = subprocess.run(
        [python, script, tmp_path, ROOT, sysconfig.get_path("purelib")],
        input=json.dumps(session),
        env={"HOME": str(tmp_path), "HERMES_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=300,
    )

    assert run.returncode == 0, run.stderr
    result = json.loads(run.stdout.splitlines()[-1])
    after = result["messages"]
    assert (result["engine"], result["fires"], result["heavy"]) == ("memclean", [False, True], [])
    assert (after[:3], after[-20:], len(after)) == (session[:3], session[-20:], 24)
    assert "Change the port to 3080." in summary_of(after)
    assert len(result["squeezed"]) < 24
    assert result["squeezed"][-1] == session[-1]
    assert result["without_a_window"][0]
    assert "the window is unknown" in result["without_a_window"][1]

    stored = ["state.db", "--session", "s"]
    cli("compact", *stored, "--ratio", 1, "--output", "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == after
    found = cli("drift", *stored, "--question", "Happy?", "--answer", "awesome", "--json").data
    assert (found["diagnosis"], found["certain"]) == ("lost_in_compaction", True)
