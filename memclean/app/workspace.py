"""One store with its settings and state. It builds each part, and hands it what it needs."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from memclean.app.census import Census, openmemory_refusal, take_census
from memclean.app.settings import Configuration
from memclean.cleaning.consulting import DEFAULT_TOKEN_BUDGET, Budget, Consultation
from memclean.cleaning.neighbours import Search
from memclean.cleaning.planning.additions import Statement
from memclean.cleaning.planning.holds import Rules, TextRule
from memclean.cleaning.reading import Embedders, Reader
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.paging import Progress, no_progress
from memclean.core.plans import Plan
from memclean.core.secrets import without_secrets
from memclean.core.selection import Selection
from memclean.core.vetoes import Vetoes
from memclean.embedding.own import OwnEmbedder
from memclean.embedding.sentences import DEFAULT_EMBEDDER, SentenceEmbedder
from memclean.exam.examiner import Examiner
from memclean.exam.questions import Question
from memclean.judges.base import Judge
from memclean.judges.registry import JUDGES
from memclean.stores.base import View
from memclean.stores.configs import Embedder
from memclean.stores.locate import Location, locate, locate_given
from memclean.vault import archive
from memclean.vault.caches import JudgeCache, VectorCache
from memclean.vault.folder import StateFolder, state_path
from memclean.vault.hooks import Hooks
from memclean.vault.journal import Journal, Row
from memclean.vault.writer import Writer


def _located(configuration: Configuration) -> tuple[Configuration, Location]:
    settings, environment = configuration.settings, configuration.environment
    if configuration.mem0 is None:
        if not settings.store:
            raise UsageError("name a STORE, or set `store` in memclean.toml")
        return configuration, locate(settings.store, settings.collection, environment)
    location = locate_given(configuration.mem0, settings.collection, environment)
    # Plans and printed commands must find the store without the config.
    named = {"store": location.name, "collection": location.store.collection}
    origins = {**configuration.origins, **dict.fromkeys(named, "the Mem0 config")}
    return replace(
        configuration, settings=settings.model_copy(update=named), origins=origins
    ), location


class Workspace:
    def __init__(
        self,
        configuration: Configuration,
        judge: Judge | None = None,
        progress: Progress = no_progress,
    ) -> None:
        configuration, location = _located(configuration)
        self.configuration = configuration
        self.settings = settings = configuration.settings
        self.location = location
        self.store = self.location.store
        self.selection = Selection(settings.user, settings.shard, settings.scope, settings.where)
        self.search = Search(
            settings.twins, settings.near, settings.neighbours, neighbourhood=settings.neighbourhood
        )
        path = state_path(self.store.identity, settings.state_dir, settings.shard)
        if path.is_relative_to(Path(self.store.identity.rpartition("#")[0] or self.store.identity)):
            raise MemcleanError(f"the state folder {path} must be outside the store")
        self.state = StateFolder(path, self.store.identity)
        self.warnings: list[str] = []
        self.progress = progress
        self._given_judge = judge

    @property
    def writer(self) -> Writer:
        """Not kept: it refers back here, and the cycle would hold a judge's models in memory."""
        settings = self.settings
        hooks = Hooks(settings.before_apply, settings.after_apply, self.state.debt, self.warn)
        parts = (self.store, self.state, self.selection, hooks)
        return Writer(*parts, settings.lock_wait, self.location.history, self.warn)

    @property
    def now(self) -> datetime:
        return self.settings.now or datetime.now(UTC)

    @property
    def journal(self) -> Journal:
        return Journal(self.state.database)

    @cached_property
    def judge(self) -> Judge:
        settings = self.settings
        judge = self._given_judge or JUDGES[settings.judge](self.configuration.judge_options)
        if settings.batch and not judge.batch_service:
            raise UsageError("`batch` needs the claude judge")
        if settings.language and not judge.writes:
            raise UsageError("`language` needs a judge that writes: mem0, claude or openai")
        return judge

    @cached_property
    def own_embedder(self) -> OwnEmbedder:
        named = self.settings.embedder
        return OwnEmbedder(
            self.location.embedder
            or (Embedder("huggingface", {"model": named}) if named else None),
            self.location.environment or self.configuration.environment,
            optional=not self.store.keeps_vectors,
        )

    @property
    def embedders(self) -> Embedders:
        named, model_dir = self.settings.embedder, self.settings.model_dir
        model = named or DEFAULT_EMBEDDER
        shelf = VectorCache(self.state.database, model)
        sentences = SentenceEmbedder(model, bool(named), model_dir, shelf, self.progress)
        return Embedders(self.own_embedder, sentences)

    def rules(self, focus: str | None = None) -> Rules:
        settings = self.settings
        return Rules(
            self.now,
            settings.skipped_kinds,
            frozenset(settings.ignore_keys),
            frozenset(settings.pinned),
            Vetoes(self.journal.vetoes()),
            focus=focus,
            language="" if focus else settings.language or "",
            annotate=settings.outdated == "annotate",
            junk_days=settings.junk_days,
            max_review=settings.max_review,
            text_rules=tuple(TextRule(**dict(rule)) for rule in settings.rule),
        )

    def reader(
        self,
        view: View,
        statements: Sequence[Statement] = (),
        focus: str | None = None,
        *,
        trusted: bool = False,
    ) -> Reader:
        rules = replace(self.rules(focus), trusted=trusted)
        return Reader(view, self.selection, rules, self.journal, self.embedders, statements)

    def consultation(self) -> Consultation:
        settings = self.settings
        unbounded = settings.max_tokens is None and settings.max_calls is None
        tokens = DEFAULT_TOKEN_BUDGET if unbounded else settings.max_tokens
        budget = Budget(settings.max_calls, tokens, 4 * settings.concurrency, settings.batch)
        cache = JudgeCache(self.state.database, self.judge.fingerprint)
        return Consultation(self.judge, cache, budget, self.progress, self.warn)

    def examiner(self, questions: Sequence[Question]) -> Examiner:
        parts = (self.store, self.selection, self.rows, self.embedders)
        return Examiner(questions, *parts, self.settings.top_k, self.now, self.progress)

    def census(self, view: View, *, to_change: bool = False) -> Census:
        """Count the notes and warn of misreadings. With `to_change`, refuse what must not be."""
        census = take_census(view.payloads(), self.selection, self.settings)
        if to_change and census.openmemory:
            raise openmemory_refusal()
        for warning in census.warnings():
            self.warn(warning)
        return census

    def rows(self) -> list[Row]:
        """Return the journal's edits of the selected notes, oldest first."""
        return self.selected(self.journal.all_rows())

    def selected(self, rows: Iterable[Row]) -> list[Row]:
        """Keep the selected notes' rows. Only the archive knows their metadata."""
        mine = [row for row in rows if self.settings.user in (None, row.user)]
        if not self.settings.where:
            return mine
        edits = (edit for _, edit in archive.sound_edits(self.state.archive, self.warn))
        ids = {edit.id for edit in edits if edit.record.payload in self.selection}
        return [row for row in mine if row.id in ids]

    def count_notes(self) -> int:
        with self.store.read() as view:
            return sum(payload in self.selection for _, payload in view.payloads())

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
        return [*words, *(word for each in self.settings.where for word in ("--where", each))]

    def command(self, name: str, *words: str) -> str:
        """Return a command line for this store, to be pasted into a shell."""
        return shlex.join(["memclean", name, *self.arguments("user"), *words])

    def check_store(self, plan: Plan) -> None:
        if plan.identity != self.store.identity:
            raise MemcleanError(f"the plan is for {plan.identity}, not {self.store.identity}")

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other runs out, and start the agent if a killed run left it stopped."""
        self.warnings = []
        with self.state.lock():
            try:
                self.writer.hooks.pay_debt()
                yield
            finally:
                self.state.close()
