"""init, doctor, schedule, the ping, and the commands around a write."""

import json
import os
import signal
import subprocess
import sys
import tomllib

import pytest

from memclean import MemcleanError
from memclean.vault import hooks
from tests.mem0_stores import Mem0Store, contents, openai_embedder, pgvector, qdrant
from tests.support import BEES, NOTEBOOK, install_gateway, notes_of, scripted, texts_in, write_notes

HOOKS = {"before_apply": "echo stop >> log", "after_apply": "echo start >> log"}


@pytest.mark.slow
def test_from_init_to_a_night_under_a_bare_environment(cli, api, programs, tmp_path, monkeypatch):
    home = tmp_path / "hermes home"
    home.mkdir()
    mem0 = Mem0Store(home, qdrant(home), openai_embedder(api))
    mem0.add(notes_of(*NOTEBOOK))
    (home / "mem0.json").write_text(
        json.dumps({"mode": "oss", "user_id": "ana", "oss": mem0.config})
    )
    (home / "config.yaml").write_text("model:\n  default: lark\n")
    (tmp_path / "keys.env").write_text("OPENAI_API_KEY=judge-secret\n")
    monkeypatch.setenv("HERMES_HOME", str(home))
    monkeypatch.setenv("MEMCLEAN_OUTDATED", "remove")
    install_gateway(home)
    judge = ("--judge", "openai", "--model", "local", "--base-url", f"{api.url}/v1")

    said = cli("init", *judge, "--env-file", "keys.env").output

    assert "notes go to Anthropic; about" in said
    written = tomllib.loads((tmp_path / "memclean.toml").read_text())
    assert (written["store"], written["scope"]) == (str(home), ["user_id"])
    assert written["watch"][0]["key"] == "model.default"
    assert "exists" in cli("init", code=1).stderr
    checks = cli("doctor", "--json").data["checks"]
    assert [check["name"] for check in checks if check["status"] != "ok"] == ["schedule"]

    line = cli("schedule").stdout
    command = line.removeprefix("0 4 * * * ")
    night = subprocess.run(["env", "-i", "/bin/sh", "-c", command], cwd="/", capture_output=True)

    assert (night.returncode, night.stdout, night.stderr) == (0, b"", b"")
    assert len(contents(home)) == 4
    assert (programs / "calls").read_text().splitlines() == [
        f"--user {verb} hermes-gateway.service"
        for verb in ("is-active", "stop", "start", "is-active")
    ]
    cli("report")
    kept = [path for path in (tmp_path / "xdg-data").rglob("*") if path.is_file()]
    assert kept and not any(
        b"-secret" in path.read_bytes() for path in [*kept, tmp_path / "memclean.toml"]
    )
    assert "secret" not in line + said


def test_a_database_password_is_never_shown_or_kept(cli, llm, tmp_path):
    options = pgvector()
    Mem0Store(tmp_path, options, openai_embedder(llm)).add(notes_of(*NOTEBOOK))
    url = options["config"]["connection_string"]
    password = url.split(":")[2].partition("@")[0]
    where = (url, "--collection", options["config"]["collection_name"], "--state-dir", "out/state")
    shown = (
        cli("clean", *where, "--dry-run").output
        + cli("clean", *where, "--plan", "out/plan.json", "--json").output
    )
    shown += cli("apply", "out/plan.json", "--store", url).output + cli("report", *where).output
    shown += (
        cli("init", *where, "--config", "out/memclean.toml").output + cli("schedule", *where).output
    )
    shown += cli("clean", url.replace(password, f"{password}-wrong"), code=1).output
    assert password not in shown
    assert not any(
        password.encode() in p.read_bytes() for p in (tmp_path / "out").rglob("*") if p.is_file()
    )


def test_the_crontab_keeps_other_entries(cli, store, programs):
    cli("schedule", store, "--install")
    (programs / "tab").write_text("# mine\n@daily backup\n" + (programs / "tab").read_text())
    cli("schedule", store, "--install", "--at", "03:30", "--state-dir", "100%")
    mine, theirs, line = (programs / "tab").read_text().splitlines()
    assert line.startswith("30 3 * * * /") and "100\\%" in line
    cli("schedule", store, "--remove")
    assert (programs / "tab").read_text() == f"{mine}\n{theirs}\n" == "# mine\n@daily backup\n"


def test_a_crontab_that_cannot_be_read_is_not_written(cli, store, programs):
    (programs / "crontab").write_text("#!/bin/sh\necho denied >&2; exit 1")
    assert "`crontab -l` failed: denied" in cli("schedule", store, "--install", code=1).stderr


def test_the_systemd_timer(cli, store, programs, tmp_path):
    name = cli("schedule", store, "--systemd", "--install", "--json").data["name"]
    units = tmp_path / "xdg-config" / "systemd" / "user"
    assert "OnCalendar=*-*-* 04:00:00" in (units / f"{name}.timer").read_text()
    assert f'"clean" "{store}"' in (units / f"{name}.service").read_text()
    assert "KillMode=process" in (units / f"{name}.service").read_text()
    assert f"--user enable --now {name}.timer" in (programs / "calls").read_text()
    cli("schedule", store, "--systemd", "--remove")
    assert list(units.iterdir()) == []


def test_the_ping_tells_success_from_failure_and_holds_no_text(cli, llm, store, monkeypatch):
    monkeypatch.setenv("MEMCLEAN_PING_URL", f"{llm.url}/ping/uuid")
    cli("clean", store, "--dry-run")
    assert cli("clean", store, "--quiet").output == ""
    store.unlink()
    cli("clean", store, "--quiet", code=1)
    pings = [request for request in llm.requests if "ping" in request[0]]
    assert pings == [("/ping/uuid", None), ("/ping/uuid/fail", None)]


def test_hooks_run_only_around_a_write(store, tmp_path):
    notebook = scripted(store, **HOOKS)
    notebook.clean(dry_run=True)
    notebook.snapshot()
    assert not (tmp_path / "log").exists()
    notebook.clean()
    notebook.clean()
    notebook.undo()
    assert (tmp_path / "log").read_text().split() == ["stop", "start"] * 2


def test_the_agent_is_started_again_when_stopping_it_fails(store, tmp_path):
    with pytest.raises(MemcleanError, match="before_apply failed with status 3: no unit"):
        scripted(store, **HOOKS | {"before_apply": "echo no unit; exit 3"}).clean()
    assert ((tmp_path / "log").read_text(), texts_in(store)) == ("start\n", NOTEBOOK)


@pytest.mark.parametrize(("name", "code"), [("TERM", 130), ("HUP", 130), ("KILL", -signal.SIGKILL)])
@pytest.mark.slow
def test_the_agent_is_started_again_after_a_signal(cli, store, tmp_path, name, code):
    write_notes(store, [{"id": n, "text": BEES, "vector": [1]} for n in range(2)])
    (tmp_path / "memclean.toml").write_text(
        f'before_apply = "echo stop >> log; kill -{name} $PPID"\nafter_apply = "echo start >> log"'
    )
    assert subprocess.run([sys.executable, "-m", "memclean", "clean", store]).returncode == code
    assert (tmp_path / "log").read_text().split() == ["stop", "start"][: 1 + (name != "KILL")]
    cli("clean", store, "--dry-run")
    assert (tmp_path / "log").read_text().split() == ["stop", "start"]


def test_a_failing_after_apply_is_an_error_that_does_not_bar_the_way_back(store):
    notebook = scripted(store, after_apply="false")
    report = notebook.clean()
    assert (report.exit_code, report.notes_after) == (1, 3)
    assert "may still be stopped" in report.warnings[0]
    notebook.undo()
    assert texts_in(store) == NOTEBOOK


def test_the_schedule_carries_settings_from_the_environment(cli, store, monkeypatch):
    monkeypatch.setenv("MEMCLEAN_PINNED", "n0,n1")
    line = cli("schedule", store, "--base-url", "http://me:hunter2@127.0.0.1/v1").stdout
    assert "MEMCLEAN_PINNED=n0,n1" in line
    assert "hunter2" not in line


def test_hooks_can_reach_the_user_manager_from_cron(store, tmp_path, monkeypatch):
    (runtime := tmp_path / "run" / str(os.getuid())).mkdir(parents=True)
    monkeypatch.setattr(hooks, "_RUNTIME_FOLDERS", runtime.parent)
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)
    scripted(store, before_apply="echo $XDG_RUNTIME_DIR > log").clean()
    assert (tmp_path / "log").read_text() == f"{runtime}\n"


def test_a_hook_that_times_out_takes_its_children_along(store, tmp_path, monkeypatch):
    monkeypatch.setattr(hooks, "_TIMEOUT", 0.3)
    os.mkfifo("pipe")
    pipe = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    with pytest.raises(MemcleanError, match="did not finish"):
        scripted(store, before_apply="(sleep 5; echo too late) > pipe & wait").clean()
    os.set_blocking(pipe, True)
    with os.fdopen(pipe) as said:
        assert said.read() == ""
