"""Hermes homes as people have them."""

import json
import os
import shutil
import sqlite3
import subprocess
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from memclean import MemcleanError
from memclean.app.setup.hermes import home_served
from memclean.core.notes import text_of
from memclean.stores.locate import locate
from tests.mem0_stores import Mem0Store, contents, openai_embedder, pgvector, qdrant
from tests.support import BEES, BERN, install_gateway, notes_of, scripted


def make_home(home, api, vector_store=qdrant):
    home.mkdir(parents=True)
    mem0 = Mem0Store(home, vector_store(home), openai_embedder(api))
    mem0.add(notes_of(*((text, {"user_id": "4242"}) for text in (BEES, BEES, BERN))))
    oss = {key: mem0.config[key] for key in ("vector_store", "embedder")}
    (home / "mem0.json").write_text(
        json.dumps({"mode": "oss", "user_id": "hermes-user", "oss": oss})
    )
    return home


@pytest.fixture
def home(tmp_path, api, programs):
    return make_home(tmp_path / ".hermes", api)


@pytest.fixture
def init(cli):
    def run(home):
        said = " ".join(cli("init", home, "--force").stderr.split())
        return tomllib.loads(Path("memclean.toml").read_text()), said

    return run


def test_hooks_are_proposed_only_for_a_running_service(home, init, programs):
    written, said = init(home)
    assert "before_apply" not in written and "hermes gateway install" in said
    install_gateway(home)
    written, said = init(home)
    assert written["before_apply"].endswith("--user stop hermes-gateway.service")
    assert "interrupts its running work" in said
    (programs / "systemctl").write_text("#!/bin/sh\nexit 3")
    assert "before_apply" not in init(home)[0]


def test_hooks_stop_the_service_of_this_profile(home, api, init):
    coder = make_home(home / "profiles" / "coder", api)
    install_gateway(home)
    assert "before_apply" not in init(coder)[0]
    install_gateway(coder, "hermes-gateway-coder")
    assert init(coder)[0]["before_apply"].endswith("hermes-gateway-coder.service")
    (home / "active_profile").write_text("coder\n")
    assert "before_apply" not in init(home)[0]


def test_no_hooks_for_a_store_without_a_lock(tmp_path, api, programs, init):
    home = make_home(tmp_path / ".hermes", api, lambda _: pgvector())
    install_gateway(home)
    written, said = init(home)
    assert "before_apply" not in written and "gateway" not in said


def test_a_gateway_that_does_not_stay_up_is_an_error(home, init, programs):
    install_gateway(home)
    init(home)
    (programs / "systemctl").write_text(
        '#!/bin/sh\n[ "$2" != is-active ] || { echo failed; exit 3; }'
    )
    report = scripted(home).clean()
    assert report.exit_code == 1 and "may still be stopped" in report.warnings[0]


def test_the_watch_goes_to_the_gateways_user_with_the_variable_filled_in(home, init):
    (home / "config.yaml").write_text("model:\n  default: ${CHAT_MODEL}\n")
    assert "watch" not in init(home)[0]
    (home / ".env").write_text("CHAT_MODEL=lark\nCHAT_TOKEN=hush\n")
    init(home)
    scripted(home).clean()
    notes = {text_of(r.payload): r.payload["user_id"] for r in contents(home).values()}
    assert notes["The main chat model of Hermes is lark."] == "4242"
    for name, told in (("UNSET_MODEL", "set it in the .env"), ("CHAT_TOKEN", "like a secret")):
        (home / "config.yaml").write_text(f"model:\n  default: ${{{name}}}\n")
        with pytest.raises(MemcleanError, match=told):
            scripted(home).clean()


def test_an_empty_model_is_not_watched(home, init):
    (home / "config.yaml").write_text('model: ""\n')
    assert "watch" not in init(home)[0]


def test_the_mode_may_be_in_the_env_file_and_history_is_at_mem0s_default(home, monkeypatch):
    config = json.loads((home / "mem0.json").read_text())
    (home / "mem0.json").write_text(json.dumps({"oss": config["oss"]}))
    (home / ".env").write_text("MEM0_MODE=oss\n")
    monkeypatch.delenv("MEM0_DIR")
    (Path.home() / ".mem0").mkdir()
    history = shutil.move(home / "history.db", Path.home() / ".mem0")
    scripted(home).clean()
    with closing(sqlite3.connect(history)) as database:
        rows = database.execute("SELECT old_memory FROM history WHERE event = 'DELETE'").fetchall()
    assert rows == [(BEES,)]


def test_a_self_hosted_server_is_told_from_the_hosted_one(tmp_path):
    (tmp_path / "mem0.json").write_text('{"mode": "platform", "host": "http://127.0.0.1:8888"}')
    with pytest.raises(MemcleanError, match=r"self-hosted Mem0 server.*postgresql://"):
        locate(str(tmp_path), None, {})


_UNIT = """
from hermes_cli import gateway
print(gateway.get_systemd_unit_path(), gateway.generate_systemd_unit(), sep="\\n")
"""


@pytest.mark.slow
@pytest.mark.parametrize(("installed", "active"), [("", ""), ("", "coder"), ("profiles/coder", "")])
def test_the_real_hermes_starts_where_its_unit_is_read_to(home, api, init, installed, active):
    python = os.environ.get("TEST_HERMES_PYTHON")
    if not python:
        pytest.skip("TEST_HERMES_PYTHON names no Python with hermes-agent; .ci/run installs one")
    make_home(home / "profiles" / "coder", api)
    (home / "active_profile").write_text(active)

    def hermes(*words):
        variables = os.environ | {"HERMES_HOME": str(home / installed)}
        return subprocess.check_output([python, *words], env=variables, text=True)

    name, _, text = hermes("-c", _UNIT).partition("\n")
    unit = Path(name)
    unit.parent.mkdir(parents=True)
    unit.write_text(text)
    served = Path(hermes("-m", "hermes_cli.main", "config", "path").strip()).parent

    assert home_served(unit) == served
    assert init(served)[0]["before_apply"].endswith(f"stop {unit.name}")
