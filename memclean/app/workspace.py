"""One store with its settings and state: what every command starts from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from memclean.app.settings import Configuration
from memclean.cleaning.candidates import Search
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.plans import Plan
from memclean.core.secrets import without_secrets
from memclean.core.selection import Selection
from memclean.embedding.own import OwnEmbedder
from memclean.embedding.sentences import Progress
from memclean.judges.base import Judge
from memclean.judges.choose import choose_judge
from memclean.stores.json_files import JsonFileStore
from memclean.stores.locate import Embedder, locate
from memclean.vault.folder import StateFolder, state_path
from memclean.vault.hooks import pay_debt
from memclean.vault.journal import Journal


class Workspace:
    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration
        self.settings = settings = configuration.settings
        if not settings.store:
            raise UsageError("name a STORE, or set `store` in memclean.toml")
        self.location = locate(settings.store, settings.collection, configuration.environment)
        self.store = self.location.store
        self.selection = Selection(settings.user, settings.shard, settings.scope)
        self.search = Search(
            settings.twins, settings.near, settings.neighbours, neighbourhood=settings.neighbourhood
        )
        path = state_path(self.store.identity, settings.state_dir, settings.shard)
        if path.is_relative_to(Path(self.store.identity.rpartition("#")[0] or self.store.identity)):
            raise MemcleanError(f"the state folder {path} must be outside the store")
        self.state = StateFolder(path, self.store.identity)
        self.warnings: list[str] = []
        self.progress: Progress = lambda label, done, total: None

    @property
    def now(self) -> datetime:
        return self.settings.now or datetime.now(UTC)

    @property
    def journal(self) -> Journal:
        return Journal(self.state.database)

    @cached_property
    def judge(self) -> Judge:
        return choose_judge(self.settings, self.configuration.environment)

    @cached_property
    def own_embedder(self) -> OwnEmbedder:
        named = self.settings.embedder
        return OwnEmbedder(
            self.location.embedder
            or (Embedder("huggingface", {"model": named}) if named else None),
            self.location.environment or self.configuration.environment,
            optional=isinstance(self.store, JsonFileStore),
        )

    def arguments(self, *more: str) -> list[str]:
        """The arguments that name this store and state, and repeat `more` settings, anywhere."""
        origins, file = self.configuration.origins, self.configuration.file
        words = [] if origins.get("store") == str(file) else [self.location.name]
        words += ["--config", str(file)] if file else []
        for key in ("collection", "state_dir", "shard", "embedder", *more):
            if origins.get(key, str(file)) != str(file):
                value = getattr(self.settings, key)
                text = ",".join(value) if isinstance(value, tuple) else without_secrets(str(value))
                words += [f"--{key.replace('_', '-')}", text]
        return words

    def check_store(self, plan: Plan) -> None:
        if plan.identity != self.store.identity:
            raise MemcleanError(f"the plan is for {plan.identity}, not {self.store.identity}")

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other runs out, and start the agent if a killed run left it stopped."""
        self.warnings = []
        with self.state.lock():
            try:
                pay_debt(self.settings.after_apply, self.state.debt, self.warn)
                yield
            finally:
                self.state.close()
