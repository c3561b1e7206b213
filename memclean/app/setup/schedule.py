"""A crontab line or a systemd user timer for the nightly clean."""

import hashlib
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from datetime import time
from pathlib import Path

import platformdirs

from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError
from memclean.vault.folder import state_path

# Where models are cached, and Mem0 keeps its history; cron would not know.
_CARRIED_VARIABLES = (
    "HF_HOME",
    "HF_HUB_CACHE",
    "XDG_CACHE_HOME",
    "SENTENCE_TRANSFORMERS_HOME",
    "MEM0_DIR",
)
_FLAGS = ("user", "scope", "judge", "model", "base_url")
_NOT_AS_VARIABLES = {
    *_FLAGS,
    "store",
    "collection",
    "state_dir",
    "where",
    "shard",
    "embedder",
    "now",
}


@dataclass(frozen=True)
class Job:
    """`name` marks this store's entry among the user's others."""

    name: str
    command: tuple[str, ...]
    at: time

    @property
    def cron_line(self) -> str:
        # cron ends a command at a bare %.
        command = shlex.join(self.command).replace("%", r"\%")
        return f"{self.at.minute} {self.at.hour} * * * {command} # {self.name}"

    @property
    def units(self) -> dict[str, str]:
        words = (word.replace("\\", "\\\\").replace('"', '\\"') for word in self.command)
        command = " ".join(f'"{word}"' for word in words).replace("%", "%%").replace("$", "$$")
        return {
            f"{self.name}.service": "[Unit]\nDescription=Clean the agent's memory\n\n"
            # By default systemd would end an agent that after_apply starts, along with the job.
            f"[Service]\nType=oneshot\nKillMode=process\nNice=10\nExecStart={command}\n",
            f"{self.name}.timer": "[Unit]\nDescription=Clean the agent's memory every night\n\n"
            f"[Timer]\nOnCalendar=*-*-* {self.at:%H:%M}:00\nPersistent=true\n\n"
            "[Install]\nWantedBy=timers.target\n",
        }


def nightly_job(workspace: Workspace, at: time = time(4)) -> Job:
    settings = workspace.settings
    variables = [f"{name}={os.environ[name]}" for name in _CARRIED_VARIABLES if name in os.environ]
    values = settings.model_dump(mode="json")
    for key, origin in workspace.configuration.origins.items():
        if origin == f"MEMCLEAN_{key.upper()}" and key not in _NOT_AS_VARIABLES:
            if key in ("ping_url", "notify"):  # they may hold a key
                raise MemcleanError(f"cron will not see {origin}; set {key} in memclean.toml")
            value = values[key]
            variables.append(f"{origin}={','.join(value) if isinstance(value, list) else value}")
    # -P keeps a folder called memclean in cron's working directory from shadowing the package.
    command = [
        sys.executable,
        "-P",
        "-m",
        "memclean",
        "clean",
        *workspace.arguments(*_FLAGS),
    ]
    if not settings.state_dir:
        command += ["--state-dir", str(state_path(workspace.store.identity, None, None))]
    command = [*(["/usr/bin/env", *variables] if variables else []), *command, "--quiet"]
    if not all(word.isprintable() for word in command):
        raise MemcleanError("a path or name holds a control character, which a schedule cannot")
    what = f"{workspace.store.identity}|{settings.user}|{settings.shard}{''.join(settings.where)}"
    return Job(f"memclean-{hashlib.sha256(what.encode()).hexdigest()[:8]}", tuple(command), at)


def _run(*command: str, given: str | None = None) -> str:
    try:
        done = subprocess.run(
            command,
            input=given,
            capture_output=True,
            errors="surrogateescape",
            env=os.environ | {"LC_ALL": "C"},
        )
    except FileNotFoundError:
        raise MemcleanError(f"{command[0]} is not installed") from None
    # Any other failure to list must stop us, or the user's entries would be written over.
    if done.returncode and not (command == ("crontab", "-l") and "no crontab" in done.stderr):
        raise MemcleanError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
    return done.stdout


def in_crontab(job: Job) -> bool:
    return f"# {job.name}" in _run("crontab", "-l")


def set_crontab(job: Job, *, wanted: bool) -> None:
    lines = _run("crontab", "-l").splitlines()
    kept = [line for line in lines if not line.endswith(f"# {job.name}")]
    kept += [job.cron_line] * wanted
    if kept != lines:
        _run("crontab", "-", given="".join(f"{line}\n" for line in kept))


def _unit_folder() -> Path:
    return platformdirs.user_config_path("systemd") / "user"


def has_timer(job: Job) -> bool:
    return (_unit_folder() / f"{job.name}.timer").exists()


def set_timer(job: Job, *, wanted: bool) -> None:
    if not wanted and not has_timer(job):
        return
    if not wanted:
        _run("systemctl", "--user", "disable", "--now", f"{job.name}.timer")
    _run("systemctl", "--user", "daemon-reload")  # fails early where there is no user manager
    _unit_folder().mkdir(parents=True, exist_ok=True)
    for name, text in job.units.items():
        if wanted:
            (_unit_folder() / name).write_text(text, "utf-8")
        else:
            (_unit_folder() / name).unlink(missing_ok=True)
    _run("systemctl", "--user", "daemon-reload")
    if wanted:
        _run("systemctl", "--user", "enable", "--now", f"{job.name}.timer")
