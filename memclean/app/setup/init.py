"""Finding an agent's memory, and writing a memclean.toml that cron's environment cannot sway."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from memclean.app.workspace import Workspace
from memclean.cleaning.planning.holds import Rules
from memclean.cleaning.questions.registry import questions_under
from memclean.core.errors import MemcleanError
from memclean.core.notes import text_of
from memclean.core.selection import user_of
from memclean.embedding.sentences import DEFAULT_EMBEDDER
from memclean.judges.claude import DEFAULT_MODEL
from memclean.judges.dialogue import tokens_in
from memclean.judges.estimates import Estimate, estimate
from memclean.stores.configs import HERMES_CONFIG, OPENCLAW_CONFIG
from memclean.vault.folder import state_path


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
    users: Counter[str]
    tokens: Estimate


def survey(workspace: Workspace) -> Survey:
    with workspace.store.read() as view:
        sizes = [
            (user_of(p), tokens_in(text_of(p)))
            for _, p in view.payloads()
            if p in workspace.selection
        ]
    tokens = estimate(
        len(sizes), sum(size for _, size in sizes), questions_under(Rules(workspace.now))
    )
    return Survey(len(sizes), Counter(user for user, _ in sizes), tokens)


def config_text(
    workspace: Workspace, judge: dict[str, Any], proposals: dict[str, Any], *, accepted: bool
) -> str:
    """Return the file's text. What is not set, or not accepted, is there as a comment."""
    from jinja2 import Environment, PackageLoader

    environment = Environment(loader=PackageLoader(__package__, "."), trim_blocks=True)
    environment.filters["toml"] = lambda value: tomlkit.item(value).as_string()
    settings, own = workspace.settings, workspace.location.embedder
    chose_scope = "scope" in workspace.configuration.origins or not accepted
    default_model = DEFAULT_MODEL if judge["judge"] == "claude" else None
    return environment.get_template("config.toml.jinja").render(
        settings=settings,
        store=workspace.location.name,
        collection=workspace.store.collection,
        own_embedder=own and f"{own.provider} {own.config.get('model', '')}".strip(),
        embedder=settings.embedder or DEFAULT_EMBEDDER,
        embedder_in_use=settings.embedder or not workspace.store.keeps_vectors,
        state_dir=str(settings.state_dir or state_path(workspace.store.identity, None, None)),
        scope=list(settings.scope if chose_scope else proposals.get("scope", settings.scope)),
        judge=judge | {"model": judge["model"] or default_model},
        proposals=proposals,
        accepted=accepted,
        hooks=accepted and "before_apply" in proposals,
    )
