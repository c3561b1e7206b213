"""Finding an agent's memory, and writing a memclean.toml that cron's environment cannot sway."""

import os
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from memclean.documents import dig, read_document
from memclean.embedding.sentences import DEFAULT_EMBEDDER
from memclean.errors import MemcleanError
from memclean.judges.claude import DEFAULT_MODEL
from memclean.judges.dialogue import estimate_first_run
from memclean.notes import text_of
from memclean.selection import user_of
from memclean.state.folder import state_path
from memclean.stores.json_files import JsonFileStore
from memclean.stores.locate import HERMES_CONFIG, OPENCLAW_CONFIG
from memclean.workspace import Workspace

_HERMES_MODEL_KEYS = ("model.default", "model.model", "model.name", "model")


def find_store() -> Path:
    home = Path.home()
    places = [
        Path(os.environ.get("HERMES_HOME") or home / ".hermes") / HERMES_CONFIG,
        home / ".openclaw" / OPENCLAW_CONFIG,
        *(Path(f"{stem}.{kind}") for stem in ("mem0", "mem0_config") for kind in ("json", "yaml")),
        home / ".mem0" / "vector_store.db",
        Path("/tmp/qdrant/meta.json"),  # Mem0's default
    ]
    found = next((place for place in places if place.is_file()), None)
    if found is None:
        raise MemcleanError("found no Hermes, OpenClaw or Mem0 set-up; name the STORE")
    in_a_home = found.name in (HERMES_CONFIG, OPENCLAW_CONFIG, "meta.json") and found.is_absolute()
    return found.parent if in_a_home else found.resolve()


@dataclass(frozen=True)
class Survey:
    notes: int
    users: set[str]
    tokens: int


def survey(workspace: Workspace) -> Survey:
    with workspace.store.read() as view:
        sizes = [
            (user_of(p), len(text_of(p))) for _, p in view.payloads() if p in workspace.selection
        ]
    tokens = estimate_first_run(len(sizes), sum(size for _, size in sizes))
    return Survey(len(sizes), {user for user, _ in sizes}, tokens)


def hermes_home(workspace: Workspace) -> Path | None:
    named = Path(workspace.location.name)
    home = named.parent if named.name == HERMES_CONFIG else named
    return home if (home / HERMES_CONFIG).is_file() else None


def hermes_proposals(home: Path, users: set[str]) -> dict[str, Any]:
    """Hermes reads by user_id alone, holds its Qdrant folder for good, and names its model."""
    proposals: dict[str, Any] = {"scope": ["user_id"]}
    # Its gateway is a systemd user service, which cron cannot reach without the runtime folder.
    variables = [f"HERMES_HOME={home}", f"XDG_RUNTIME_DIR=/run/user/{os.getuid()}"]
    gateway = shlex.join(
        ["/usr/bin/env", *variables, shutil.which("hermes") or "hermes", "gateway"]
    )
    proposals |= {"before_apply": f"{gateway} stop", "after_apply": f"{gateway} start"}
    file = home / "config.yaml"
    config = read_document(file) if file.is_file() else None
    key = next((key for key in _HERMES_MODEL_KEYS if isinstance(dig(config, key), str)), None)
    user = read_document(home / HERMES_CONFIG).get("user_id") or min(users, default="hermes-user")
    if key:
        says = "The main chat model of Hermes is {value}."
        proposals["watch"] = [{"file": str(file), "key": key, "says": says, "user_id": str(user)}]
    return proposals


def write_config(
    workspace: Workspace, judge: dict[str, Any], proposals: dict[str, Any], *, accepted: bool
) -> str:
    """Return the file's text. What is not set, or not accepted, is there as a comment."""
    settings, location = workspace.settings, workspace.location
    needs_model = isinstance(workspace.store, JsonFileStore)
    own = location.embedder
    vectors = (
        f"The store's vectors are used; new text goes through its {own.provider} embedder "
        f"({own.config.get('model', 'default model')})."
        if own
        else "A sentence-transformers model, used in place of any vectors that the store holds."
    )
    hooks = accepted and shutil.which("hermes") is not None
    scope = (
        proposals.get("scope")
        if accepted and "scope" not in workspace.configuration.origins
        else None
    )
    model = judge["model"] or (DEFAULT_MODEL if judge["judge"] == "claude" else None)
    sections: list[tuple[str, dict[str, Any], bool]] = [
        ("The notes to clean.", {"store": location.name}, True),
        ("", {"collection": getattr(workspace.store, "collection", None)}, True),
        ("", {"user": settings.user, "shard": settings.shard}, True),
        (
            vectors,
            {"embedder": settings.embedder or DEFAULT_EMBEDDER},
            bool(settings.embedder or needs_model),
        ),
        (
            "Snapshots, the archive and reports.",
            {
                "state_dir": str(
                    settings.state_dir or state_path(workspace.store.identity, None, None)
                )
            },
            True,
        ),
        (
            "Notes meet only if they agree on these keys.",
            {"scope": scope or list(settings.scope)},
            True,
        ),
        (
            "embedded keeps notes on this machine; claude and openai send them to that API.",
            judge | {"model": model},
            True,
        ),
        (
            "Keys never go in this file. cron has no environment, so put them in an env file.",
            {"env_file": str(settings.env_file or "keys.env")},
            bool(settings.env_file),
        ),
        (
            "Stop the agent while notes are written, and start it again.",
            {key: proposals.get(key, "") for key in ("before_apply", "after_apply")},
            hooks and "before_apply" in proposals,
        ),
        (
            "Told of each night's success or failure.",
            {"ping_url": "https://hc-ping.com/UUID"},
            False,
        ),
        ("Questions whose answers no clean may bury.", {"questions": "questions.yaml"}, False),
        (
            "Keep one pinned note equal to a value in a file.",
            {"watch": proposals.get("watch")},
            accepted,
        ),
    ]
    parts = []
    for comment, values, active in sections:
        if given := {key: value for key, value in values.items() if value is not None}:
            lines = tomlkit.dumps(given).strip().splitlines()
            parts += [f"\n# {comment}"] * bool(comment) + [
                line if active else f"# {line}" for line in lines
            ]
    return "\n".join(parts).lstrip() + "\n"
