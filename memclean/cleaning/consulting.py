"""Bringing open work to the judge: likeliest first, within the budget, and failures last."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from memclean.cleaning.probe import probe
from memclean.core.notes import Note, Scope
from memclean.core.paging import Progress, pages
from memclean.core.plans import Cause, Hold, Skip, Usage
from memclean.core.verdicts import Answer, Findings, NoteQuestion, PairKey, Request, Turn
from memclean.judges.base import Judge
from memclean.vault.caches import JudgeCache

DEFAULT_TOKEN_BUDGET = 1_000_000
_TRIES_PER_RUN = 2
_FAILURES_IN_A_ROW = 12
_BATCH_PENDING = Hold(Cause.BATCH_PENDING, "sent in a Message Batch; a later run collects it")


@dataclass(frozen=True)
class Budget:
    """What a run may spend, how many requests it pays for at a time, and whether in a batch."""

    calls: int | None
    tokens: int | None
    at_a_time: int
    batch: bool


class Consultation:
    """One run's dealings with its judge. What it learns goes to the cache at once."""

    def __init__(
        self,
        judge: Judge,
        cache: JudgeCache,
        budget: Budget,
        progress: Progress,
        warn: Callable[[str], None],
    ) -> None:
        self._judge = judge
        self.cache = cache
        self._budget = budget
        self._progress = progress
        self._warn = warn
        self._findings: dict[Scope, Findings] = {}
        self._failures: dict[Scope, Counter[PairKey]] = {}
        self._spent = Counter[str]()
        self._tries = Counter[PairKey]()
        self._faults: dict[PairKey, str] = {}
        self._failures_in_a_row = 0
        self._stop: Hold | None = None

    @property
    def usage(self) -> Usage:
        return Usage(**self._spent)

    def begin(self, scopes: Iterable[Scope]) -> Mapping[Scope, Findings]:
        """Turn to these scopes, and return their findings, which grow as the judge answers."""
        self._findings, self._failures = {}, {}
        for scope in scopes:
            self._findings[scope], self._failures[scope] = self.cache.load(scope)
        return self._findings

    def collect_batches(self) -> None:
        """Shelve the answers of earlier runs' batches. While one runs, nothing new is sent."""
        service = self._judge.batch_service
        for batch, requests in self.cache.pending_batches().items():
            answers = service.collect(batch, requests) if service else []
            if answers is None:
                self._stop = _BATCH_PENDING
                continue
            self.begin({request.notes[0].scope for request in requests})
            for answer in answers:
                self._shelve(answer)
                if answer.failure:
                    self._warn(f"batch {batch}: {answer.failure}")
            self.cache.drop_batch(batch)
            self.cache.commit()

    def ask(self, work: Mapping[Scope, Request]) -> set[Scope]:
        """Put one round to the judge, and return the scopes that it answered or failed on."""
        requests = [] if self._stop else self._next_round(work)
        if self._budget.batch:
            self._submit(requests)
            return set()
        heard: set[Scope] = set()
        done = 0
        for page in pages(requests, self._budget.at_a_time):
            if affordable := self._affordable(page):
                self.probe(page[0].questions)
                self._progress("Judging", done, len(requests))
            for answer in self._judge.answer(affordable) if affordable else ():
                self._take(answer)
                heard |= {note.scope for note in answer.request.notes}
                self._progress("Judging", done := done + 1, len(requests))
            self.cache.commit()
            if self._stop:
                break
        return heard

    def unfinished(self, work: Request) -> list[Skip]:
        """Say why the work that is still open was not done."""
        pieces = [(pair.key, pair[:2]) for pair in work.pairs]
        waiting: dict[Hold, dict[str, Note]] = defaultdict(dict)
        for key, notes in (*pieces, *((ask.key, (ask.note,)) for ask in work.asks)):
            fault = self._faults.get(key)
            hold = Hold(Cause.JUDGE_FAILED, fault) if fault else self._stop or _BATCH_PENDING
            waiting[hold] |= {note.id: note for note in notes}
        return [
            Skip(tuple(members), *hold, tuple(note.text for note in members.values())[:3])
            for hold, members in waiting.items()
        ]

    def _next_round(self, work: Mapping[Scope, Request]) -> list[Request]:
        """Work that has failed waits for all that has failed less often."""
        failures = {
            key: self._failures[scope][key]
            for scope, part in work.items()
            for key in part.keys
            if self._tries[key] < _TRIES_PER_RUN
        }
        if not failures:
            return []
        fewest = min(failures.values())
        parts = [
            replace(
                part,
                pairs=tuple(pair for pair in part.pairs if failures.get(pair.key) == fewest),
                asks=tuple(ask for ask in part.asks if failures.get(ask.key) == fewest),
            )
            for part in work.values()
        ]
        sifting = [
            replace(part, pairs=(), asks=asks)
            for part in parts
            if (asks := tuple(a for a in part.asks if a.question.turn is Turn.BEFORE_PAIRS))
        ]
        # A batch is a night's only round, so new notes must not keep the pairs waiting.
        parts = sifting if sifting and not self._budget.batch else parts
        return self._judge.pack(parts, fewest, whole=self._budget.batch)

    def _affordable(self, requests: Sequence[Request]) -> Sequence[Request]:
        calls, tokens = self._spent["judge_calls"], self._spent["tokens"]
        for count, request in enumerate(requests):
            tokens += (cost := self._judge.cost(request))
            for flag, limit, spent in (
                ("--max-calls", self._budget.calls, calls + count + 1),
                ("--max-tokens", self._budget.tokens, tokens),
            ):
                if limit is not None and spent > limit:
                    reason = f"{flag} {limit} was reached; the next run goes on from here"
                    if flag == "--max-tokens" and cost > limit:
                        reason = f"{flag} {limit} is less than one request's {cost}"
                    self._stop = Hold(Cause.BUDGET, reason)
                    return requests[:count]
        return requests

    def _count(self, request: Request, tokens: int) -> None:
        self._spent.update(judge_calls=1, notes_sent=len(request.notes), tokens=tokens)

    def _submit(self, requests: Sequence[Request]) -> None:
        service = self._judge.batch_service
        if service and (requests := self._affordable(requests)):
            self.probe(requests[0].questions)
            self.cache.add_batch(service.submit(requests), requests)
            self.cache.commit()
            for request in requests:
                self._count(request, self._judge.cost(request))
            self._stop = self._stop and _BATCH_PENDING

    def _take(self, answer: Answer) -> None:
        request = answer.request
        self._count(request, answer.tokens)
        self._shelve(answer)
        if answer.tokens:  # what was paid for must not be lost
            self.cache.commit()
        if not answer.failure:
            self._failures_in_a_row = 0
            self._spent["pairs_judged"] += len(request.pairs)
            return
        self._tries.update(request.keys)
        self._faults |= dict.fromkeys(request.keys, answer.failure)
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            self._stop = Hold(Cause.JUDGE_FAILED, f"the judge keeps failing: {answer.failure}")

    def _shelve(self, answer: Answer) -> None:
        """File each verdict or failure under the scope of its note, whose key comes first."""
        scopes = {note.key: note.scope for note in answer.request.notes}
        for key in answer.request.keys if answer.failure else ():
            failures = self._failures[scopes[key[0]]]
            failures[key] += 1
            self.cache.save_failures(scopes[key[0]], {key: failures[key]})
        parts: dict[Scope, Findings] = defaultdict(Findings)
        for key, verdict in answer.findings.verdicts.items():
            parts[scopes[key[0]]].verdicts[key] = verdict
        for key, said in answer.findings.note_verdicts.items():
            parts[scopes[key[0]]].note_verdicts[key] = said
        for scope, findings in parts.items():
            self.cache.save(scope, self._findings[scope].learn(findings))

    def probe(self, questions: tuple[NoteQuestion, ...], *, again: bool = False) -> None:
        if again or not self.cache.passed_probe():
            self._progress("Probing the judge", 0, 1)
            self._spent.update(probe_calls=1, tokens=probe(self._judge, questions))
            self.cache.record_probe()
            self.cache.commit()
