"""Bringing open work to the judge: likeliest first, within the budget, until none is left."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memclean.app.workspace import Workspace
from memclean.cleaning.planning.holds import Hold
from memclean.cleaning.scopes import ScopeWork, merge_findings, work_keys
from memclean.core.errors import MemcleanError, SafetyStopError
from memclean.core.notes import Note, Scope
from memclean.core.plans import Cause, Skip, Usage
from memclean.core.verdicts import Answer, Findings, PairKey, Pass, Request
from memclean.judges.base import BatchJudge
from memclean.judges.dialogue import estimate_tokens
from memclean.judges.packing import GROUP_SIZE, batches, clusters
from memclean.judges.probe import probe_faults, probe_request
from memclean.stores.base import pages
from memclean.vault.caches import JudgeCache

DEFAULT_TOKEN_BUDGET = 1_000_000
_REPLY_ALLOWANCE = 600
_TRIES_PER_RUN = 2
_FAILURES_IN_A_ROW = 12
_BATCH_PENDING = Hold(Cause.BATCH_PENDING, "sent in a Message Batch; a later run collects it")


class Consultation:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._settings = settings = workspace.settings
        self._judge = judge = workspace.judge
        self.cache = JudgeCache(
            workspace.state.database, judge.fingerprint, settings.language or ""
        )
        unbounded = settings.max_tokens is None and settings.max_calls is None
        self._max_tokens = DEFAULT_TOKEN_BUDGET if unbounded else settings.max_tokens
        self._spent = Counter[str]()
        self._tries = Counter[PairKey]()
        self._faults: dict[PairKey, str] = {}
        self._failures_in_a_row = 0
        self._stop: Hold | None = None

    @property
    def usage(self) -> Usage:
        return Usage(**self._spent)

    def collect_batches(self) -> None:
        """Shelve the answers of earlier runs' batches. While one runs, nothing new is sent."""
        for batch, requests in self.cache.pending_batches().items():
            assert isinstance(self._judge, BatchJudge)
            answers = self._judge.collect(batch, requests)
            if answers is None:
                self._stop = _BATCH_PENDING
                continue
            by_scope = defaultdict(list)
            for answer in answers:
                by_scope[answer.request.notes[0].scope].append(answer)
            for scope, found in by_scope.items():
                known, failures = self.cache.load(scope)
                for answer in found:
                    self.cache.save(scope, merge_findings(known, answer.findings))
                    if answer.failure:
                        self._record_failure(scope, failures, answer)
                        self._workspace.warn(f"batch {batch}: {answer.failure}")
            self.cache.drop_batch(batch)
            self.cache.commit()

    def settle(self, works: Sequence[ScopeWork]) -> None:
        by_scope = {work.scope: work for work in works}
        for work in works:
            work.findings, work.failures = self.cache.load(work.scope)
        sent = False
        while not self._stop and not sent and (requests := self._next_round(works)):
            if self._settings.batch:
                sent = self._submit(requests)
            else:
                self._ask(requests, by_scope)
        for work in works:
            work.skips += self._unfinished(work, _BATCH_PENDING if sent else self._stop)

    def _next_round(self, works: Sequence[ScopeWork]) -> list[Request]:
        if not self._judge.reads_groups:
            # Each pair costs, so look-alikes go first and thin out the rest.
            untried = [self._part(work, None) for work in works]
            pairs = [pair for part in untried for pair in part.pairs]
            first = min({pair.found_by for pair in pairs}, key=list(Pass).index, default=None)
            dated = [note for part in untried for note in part.dated]
            requests = batches([pair for pair in pairs if pair.found_by is first], dated)
            samples = {work.scope: work.sample for work in works}
            return [replace(request, samples=samples) for request in requests]
        # Work that has failed waits for all other work, and is halved each time.
        failures = {work.failures[key] for work in works for key in self._keys_left(work)}
        if not failures:
            return []
        level = min(failures)
        size = max(2, GROUP_SIZE >> level)
        requests = []
        for part in (self._part(work, level) for work in works):
            groups = clusters(part.pairs, part.dated, part.to_translate, part.language, size)
            # The rest is packed again once these are answered, without the notes they remove.
            requests += groups if self._settings.batch else groups[: max(8, len(groups) // 4)]
        return sorted(
            requests, key=lambda request: -request.pairs[0].cosine if request.pairs else 0
        )

    def _keys_left(self, work: ScopeWork) -> Iterator[PairKey]:
        return (key for key in work_keys(work.open) if self._tries[key] < _TRIES_PER_RUN)

    def _part(self, work: ScopeWork, failures: int | None) -> Request:
        keys = {key for key in self._keys_left(work) if failures in (None, work.failures[key])}
        return replace(
            work.open,
            pairs=tuple(pair for pair in work.open.pairs if pair.key in keys),
            dated=tuple(note for note in work.open.dated if (note.key, note.key) in keys),
            to_translate=tuple(n for n in work.open.to_translate if (n.key, n.key) in keys),
        )

    def _affordable(self, requests: Sequence[Request]) -> Sequence[Request]:
        calls, tokens = self._spent["judge_calls"], self._spent["tokens"]
        for count, request in enumerate(requests):
            tokens += self._estimate(request)
            for flag, limit, spent in (
                ("--max-calls", self._settings.max_calls, calls + count + 1),
                ("--max-tokens", self._max_tokens, tokens),
            ):
                if limit is not None and spent > limit:
                    reason = f"{flag} {limit} was reached; the next run goes on from here"
                    if flag == "--max-tokens" and self._estimate(request) > limit:
                        reason = (
                            f"{flag} {limit} is less than one request's {self._estimate(request)}"
                        )
                    self._stop = Hold(Cause.BUDGET, reason)
                    return requests[:count]
        return requests

    def _estimate(self, request: Request) -> int:
        return estimate_tokens(request) + _REPLY_ALLOWANCE if self._judge.reads_groups else 0

    def _count(self, request: Request, tokens: int) -> None:
        self._spent.update(judge_calls=1, notes_sent=len(request.notes), tokens=tokens)

    def _submit(self, requests: Sequence[Request]) -> bool:
        assert isinstance(self._judge, BatchJudge)
        if requests := self._affordable(requests):
            self.probe()
            self.cache.add_batch(self._judge.submit(requests), requests)
            self.cache.commit()
            for request in requests:
                self._count(request, self._estimate(request))
        return bool(requests)

    def _ask(self, requests: Sequence[Request], by_scope: dict[Scope, ScopeWork]) -> None:
        done = 0
        for page in pages(requests, 4 * self._settings.concurrency):
            if affordable := self._affordable(page):
                self.probe()
                self._workspace.progress("Judging", done, len(requests))
            for answer in self._judge.answer(affordable) if affordable else ():
                self._take(answer, by_scope)
                if answer.tokens:  # what was paid for must not be lost
                    self.cache.commit()
                self._workspace.progress("Judging", done := done + 1, len(requests))
            self.cache.commit()
            if self._stop:
                return

    def _take(self, answer: Answer, by_scope: dict[Scope, ScopeWork]) -> None:
        request = answer.request
        self._count(request, answer.tokens)
        scopes = {note.key: note.scope for note in request.notes}
        if answer.failure:
            for scope in set(scopes.values()):
                self._record_failure(scope, by_scope[scope].failures, answer)
            self._tries.update(work_keys(request))
            self._faults |= dict.fromkeys(work_keys(request), answer.failure)
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
                self._stop = Hold(Cause.JUDGE_FAILED, f"the judge keeps failing: {answer.failure}")
            return
        self._failures_in_a_row = 0
        self._spent["pairs_judged"] += len(request.pairs)
        parts: dict[Scope, Findings] = defaultdict(Findings)
        for pair, verdict in answer.findings.verdicts.items():
            parts[scopes[pair[0]]].verdicts[pair] = verdict
        for key, timing in answer.findings.timings.items():
            parts[scopes[key]].timings[key] = timing
        for key, text in answer.findings.translations.items():
            parts[scopes[key]].translations[key] = text
        for scope, findings in parts.items():
            self.cache.save(scope, by_scope[scope].learn(findings))

    def _record_failure(self, scope: Scope, failures: Counter[PairKey], answer: Answer) -> None:
        keys = work_keys(answer.request)
        failures.update(keys)
        self.cache.save_failures(scope, {key: failures[key] for key in keys})

    def probe(self, *, again: bool = False) -> None:
        if self.cache.passed_probe() and not again:
            return
        self._workspace.progress("Probing the judge", 0, 1)
        (answer,) = self._judge.answer([probe_request()])
        self._spent.update(probe_calls=1, tokens=answer.tokens)
        name = self._judge.name
        if answer.failure and not answer.tokens:
            raise MemcleanError(f"{name} is unavailable: {answer.failure}")
        if faults := [answer.failure] if answer.failure else probe_faults(answer.findings):
            raise SafetyStopError(f"{name} failed the probe, so nothing was changed", faults)
        self.cache.record_probe()
        self.cache.commit()

    def _unfinished(self, work: ScopeWork, stop: Hold | None) -> list[Skip]:
        notes = {note.key: note for note in work.open.notes}
        waiting: dict[Hold, dict[str, Note]] = defaultdict(dict)
        for key in work_keys(work.open):
            fault = self._faults.get(key)
            hold = Hold(Cause.JUDGE_FAILED, fault) if fault else stop
            assert hold
            waiting[hold] |= {notes[each].id: notes[each] for each in key}
        return [
            Skip(tuple(members), *hold, tuple(note.text for note in members.values())[:3])
            for hold, members in waiting.items()
        ]
