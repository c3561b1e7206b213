import json
import os
import sys
import tempfile
import zlib
from collections import Counter
from functools import cache
from types import SimpleNamespace

if "PYTEST_XDIST_WORKER" in os.environ:  # each worker has one core
    os.environ["OMP_NUM_THREADS"] = "1"
os.environ["MEM0_TELEMETRY"] = "False"
os.environ["MEM0_DIR"] = tempfile.mkdtemp(prefix="mem0-")

import numpy as np
import pytest
import typer.testing
from typer.testing import CliRunner

from memclean.cli import app
from memclean.embedding import sentences
from memclean.judges.embedded import EmbeddedJudge
from tests.loopback import Api
from tests.support import NOTEBOOK, NOW, USUAL, hashed_vectors, notes_of, write_notes

typer.testing._get_command = cache(typer.testing._get_command)  # half of a command's time
_real_model = cache(sentences.sentence_model)


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """Keep the developer's settings, keys and state out of every test."""
    for name in list(os.environ):
        if name.startswith(("MEMCLEAN_", "ANTHROPIC_", "OPENAI_", "QDRANT_", "HERMES_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg-data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg-config"))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sentences, "sentence_model", lambda *_: hashed_vectors)


@pytest.fixture
def real_model(_isolated, monkeypatch):
    monkeypatch.setattr(sentences, "sentence_model", _real_model)


@pytest.fixture(scope="session")
def shipped_judge():
    return EmbeddedJudge()


@pytest.fixture
def api():
    server = Api()
    server.reply = USUAL
    yield server
    server.close()


@pytest.fixture
def llm(api, monkeypatch):
    """Make the loopback server the judge of every command, and have outdated notes removed."""
    settings = {"JUDGE": "openai", "MODEL": "local", "BASE_URL": f"{api.url}/v1", "NOW": NOW}
    for name, value in (settings | {"OUTDATED": "remove", "SKIP": "junk"}).items():
        monkeypatch.setenv(f"MEMCLEAN_{name}", value)
    return api


@pytest.fixture
def store(tmp_path):
    return write_notes(tmp_path / "notes.jsonl", notes_of(*NOTEBOOK))


@pytest.fixture
def cli():
    """Run a command and check its exit code; with --json, `.data` is what it printed."""

    def run(*arguments, code=0, answer=None):
        words = list(map(str, arguments))
        result = CliRunner().invoke(app, words, input=answer, catch_exceptions=False)
        assert result.exit_code == code, result.output
        result.data = json.loads(result.stdout) if "--json" in words else None
        return result

    return run


class _WordCounts:
    def __init__(self, model_name):
        pass

    def embed(self, texts):
        for text in texts:
            counts = Counter(zlib.crc32(word.encode()) >> 1 for word in text.lower().split())
            yield SimpleNamespace(
                indices=np.array([*counts]), values=np.array([*counts.values()], float)
            )


@pytest.fixture
def bm25(monkeypatch):
    """Give Mem0 and memclean a sparse encoder that needs no download."""
    monkeypatch.setitem(sys.modules, "fastembed", SimpleNamespace(SparseTextEmbedding=_WordCounts))


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Put shell scripts on PATH in place of programs that would change this machine."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def add(name, body):
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)

    add(
        "crontab",
        f'cd {folder}; [ "$1" = - ] && exec cat > tab; '
        f"cat tab 2>/dev/null || {{ echo no crontab >&2; exit 1; }}",
    )
    add("systemctl", f'echo "$@" >> {folder}/calls')
    add("sleep", "")
    monkeypatch.setenv("HOME", str(tmp_path))
    return folder
