"""Bringing open work to the judge: likeliest first, within the budget, and failures last."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from memclean.cleaning.probe import probe, probe_request
from memclean.core.notes import Note, Scope
from memclean.core.paging import Progress, pages
from memclean.core.plans import Cause, Hold, Skip, Usage
from memclean.core.verdicts import Answer, Ask, Findings, NoteQuestion, PairKey, Request, Turn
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
        self.in_groups = judge.reads_groups
        self.cache = cache
        self._budget = budget
        self._progress = progress
        self._warn = warn
        self._findings: dict[Scope, Findings] = {}
        self._failures: dict[Scope, Counter[PairKey]] = {}
        self._spent = Counter[str]()
        self._tries = Counter[PairKey]()
        self._faults: dict[PairKey, str] = {}
        self._planned: set[PairKey] = set()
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
                    self._blame(answer.request, [] if answer.busy else answer.request.keys)
                    self._warn(f"batch {batch}: {answer.failure}")
            self.cache.drop_batch(batch)
            self.cache.commit()

    def ask(self, work: Mapping[Scope, Request]) -> set[Scope]:
        """Put one round to the judge, and return the scopes that it answered or failed on."""
        requests = self._next_round(work)
        self._planned = {key for request in requests for key in request.keys}
        if self._stop:
            return set()
        if self._budget.batch:
            self._submit(requests)
            return set()
        heard: set[Scope] = set()
        done = 0
        for page in pages(requests, self._budget.at_a_time):
            if affordable := self._affordable(page):
                self.probe(page[0].questions)
                self._progress("Judging", done, len(requests))
            unanswered = []
            for answer in self._judge.answer(affordable) if affordable else ():
                self._take(answer)
                unanswered += [answer] if answer.failure and not answer.tokens else []
                heard |= {note.scope for note in answer.request.notes}
                self._progress("Judging", done := done + 1, len(requests))
            self._find_fault([answer for answer in unanswered if not answer.busy])
            self.cache.commit()
            if self._stop:
                break
        return heard

    def unfinished(self, work: Request) -> list[Skip]:
        """Say why the work that is still open was not done."""
        pieces = [
            (pair.key, pair[:2])
            for pair in work.pairs
            if pair.is_due or pair.key in self._planned or pair.key in self._faults
        ]
        unsifted = {ask.note.key: self._faults.get(ask.key) for ask in _sifting(work)}
        waiting: dict[Hold, dict[str, Note]] = defaultdict(dict)
        for key, notes in (*pieces, *((ask.key, (ask.note,)) for ask in work.asks)):
            fault = self._faults.get(key) or unsifted.get(key[0]) or unsifted.get(key[1])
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
        requests: list[Request] = []
        for level in sorted(set(failures.values())):
            keys = {key for key, count in failures.items() if count == level}
            parts = [_only(part, keys) for part in work.values()]
            sifting = [replace(p, pairs=(), asks=asks) for p in parts if (asks := _sifting(p))]
            parts = sifting if sifting and not self.in_groups else parts
            requests += self._judge.pack(parts, level, whole=self._budget.batch)
            # A batch is a night's only round, so new notes must not keep the rest waiting.
            if requests and not self._budget.batch:
                break
        return requests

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
        found = answer.findings
        left = [k for k in request.keys if k not in found.verdicts and k not in found.note_verdicts]
        if answer.tokens or not answer.failure:
            self._blame(request, left)
        if answer.tokens:  # what was paid for must not be lost
            self.cache.commit()
        self._spent["pairs_judged"] += sum(pair.key in found.verdicts for pair in request.pairs)
        if not left:
            self._failures_in_a_row = 0
            return
        failure = answer.failure or "the judge left out a verdict"
        self._tries.update(left)
        spare = {pair.key for pair in request.pairs if not pair.is_due}
        self._faults |= dict.fromkeys([key for key in left if key not in spare] or left, failure)
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            self._stop = Hold(Cause.JUDGE_FAILED, f"the judge keeps failing: {failure}")

    def _find_fault(self, unanswered: Sequence[Answer]) -> None:
        """An error counts against the notes only if the judge can still answer something else."""
        if not unanswered:
            return
        (check,) = self._judge.answer([probe_request(unanswered[0].request.questions)])
        self._spent.update(probe_calls=1, tokens=check.tokens)
        if check.failure and not check.tokens:
            self._stop = Hold(Cause.JUDGE_FAILED, f"the judge is unavailable: {check.failure}")
            return
        for answer in unanswered:
            self._blame(answer.request, answer.request.keys)

    def _blame(self, request: Request, keys: Iterable[PairKey]) -> None:
        """Have this work come later, and in smaller groups."""
        scopes = {note.key: note.scope for note in request.notes}
        for key in keys:
            failures = self._failures[scopes[key[0]]]
            failures[key] += 1
            self.cache.save_failures(scopes[key[0]], {key: failures[key]})

    def _shelve(self, answer: Answer) -> None:
        """File each verdict under the scope of its note, whose key comes first."""
        scopes = {note.key: note.scope for note in answer.request.notes}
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


def _sifting(work: Request) -> tuple[Ask, ...]:
    return tuple(ask for ask in work.asks if ask.question.turn is Turn.BEFORE_PAIRS)


def _only(work: Request, keys: set[PairKey]) -> Request:
    """Keep the work with these keys, but for the pairs of a note that is yet to be sifted."""
    waiting = {ask.note.key for ask in _sifting(work) if ask.key not in keys}
    pairs = (pair for pair in work.pairs if pair.key in keys and waiting.isdisjoint(pair.key))
    return replace(work, pairs=tuple(pairs), asks=tuple(a for a in work.asks if a.key in keys))
