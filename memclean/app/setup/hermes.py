"""The settings that `init` proposes for Hermes, each only where it will work."""

import os
import re
import shlex
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from memclean.app.workspace import Workspace
from memclean.core.documents import VARIABLE, dig, expanded, keys_beside, read_document
from memclean.core.files import read_text
from memclean.stores.configs import HERMES_CONFIG
from memclean.vault.hooks import hook_environment

_MODEL_KEYS = ("model.default", "model.model", "model.name", "model")
_UNSET_USER = "hermes-user"  # Hermes then files notes under each gateway user's own id
_WATCHED_USERS = 3
_SYSTEM_UNITS = Path("/etc/systemd/system")
_UNIT_HOME = re.compile(r'^Environment="HERMES_HOME=(.*)"$', re.MULTILINE)
_SECONDS_TO_STAY_UP = 10
_COST = (
    "On nights with something to write, Hermes's gateway is stopped for the write: that interrupts "
    "its running work, and it says so in the home chat. An open Hermes terminal or desktop session "
    "holds the store too, and is not stopped."
)
_NO_SERVICE = (
    "No running systemd service that this user may restart serves this Hermes profile, so "
    "before_apply and after_apply are left unset, and a clean exits 11 while Hermes holds the "
    "store. Run `hermes gateway install`, start it and run init again, or fill them in."
)


class Proposals(NamedTuple):
    settings: dict[str, Any]
    remarks: list[str]


def propose(workspace: Workspace, users: Counter[str]) -> Proposals:
    """`users` counts each user's notes. Nothing is proposed unless the store is Hermes's."""
    named = Path(workspace.location.name)
    home = named.parent if named.name == HERMES_CONFIG else named
    if not (home / HERMES_CONFIG).is_file():
        return Proposals({}, [])
    settings: dict[str, Any] = {"scope": ["user_id"]}  # Hermes reads by user_id alone
    remarks = []
    if workspace.store.needs_agent_stopped:
        hooks = _hooks(home)
        settings |= hooks
        remarks.append(_COST if hooks else _NO_SERVICE)
    if watches := _watches(home, users):
        settings["watch"] = watches
    return Proposals(settings, remarks)


def _hooks(home: Path) -> dict[str, str]:
    """Go through systemd: `hermes gateway stop` would also kill a gateway started by hand."""
    systemctl = shutil.which("systemctl")
    managers = {Path.home() / ".config" / "systemd" / "user": ["--user"]}
    managers |= {_SYSTEM_UNITS: []} if os.getuid() == 0 else {}
    for folder, flags in managers.items() if systemctl else ():
        for unit in sorted(folder.glob("hermes-gateway*.service")):
            stop, start, check = (
                [str(systemctl), *flags, verb, unit.name] for verb in ("stop", "start", "is-active")
            )
            if home_served(unit) == home and _succeeds(check):
                pause = [shutil.which("sleep") or "sleep", str(_SECONDS_TO_STAY_UP)]
                after = " && ".join(map(shlex.join, (start, pause, check)))
                return {"before_apply": shlex.join(stop), "after_apply": after}
    return {}


def home_served(unit: Path) -> Path | None:
    """Return the home that a gateway's unit starts in. The default one follows `active_profile`."""
    if not (found := _UNIT_HOME.search(read_text(unit))):
        return None
    home = Path(found[1])
    chosen = home / "active_profile"
    profile = read_text(chosen).strip() if chosen.is_file() else ""
    return (home if profile in ("", "default") else home / "profiles" / profile).resolve()


def _succeeds(command: list[str]) -> bool:
    return not subprocess.run(command, capture_output=True, env=hook_environment()).returncode


def _watches(home: Path, users: Counter[str]) -> list[dict[str, str]]:
    file = home / "config.yaml"
    config, variables = read_document(file) if file.is_file() else None, keys_beside(file)
    values = {key: dig(config, key) for key in _MODEL_KEYS}
    key = next((key for key, value in values.items() if value and isinstance(value, str)), None)
    if key is None or VARIABLE.search(expanded(values[key], variables)):
        return []
    configured = read_document(home / HERMES_CONFIG).get("user_id") or variables.get("MEM0_USER_ID")
    busiest = [user for user, _ in users.most_common(_WATCHED_USERS) if user]
    owners = [str(configured)] if configured not in (None, _UNSET_USER) else busiest
    says = "The main chat model of Hermes is {value}."
    return [{"file": str(file), "key": key, "says": says, "user_id": user} for user in owners]
