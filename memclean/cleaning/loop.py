"""Everything up to the plan: read, then candidates, verdicts and plan, until nothing is open."""

from collections.abc import Iterable, Mapping, Sequence

from memclean.cleaning.candidates import Candidates
from memclean.cleaning.consulting import Consultation
from memclean.cleaning.lookalikes import standing_clusters, twins_across_scopes
from memclean.cleaning.neighbours import Search
from memclean.cleaning.outcome import Outcome
from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.reading import Reader
from memclean.cleaning.scopes import ScopeNotes
from memclean.core.notes import Scope
from memclean.core.verdicts import Request
from memclean.vault.caches import JudgeCache


def work_out(reader: Reader, consultation: Consultation, search: Search, limit: float) -> Outcome:
    """Plan the whole store, a wave of scopes at a time. `limit` is the `max_remove` setting."""
    consultation.collect_batches()
    outcome = Outcome()
    for wave in reader.waves():
        candidates = {
            each.scope: Candidates(each, search, in_groups=consultation.in_groups) for each in wave
        }
        drafts, work = settle(wave, candidates, consultation)
        for each in wave:
            draft = drafts[each.scope]
            skips = [*each.skips, *consultation.unfinished(work[each.scope]), *draft.skips.values()]
            skips += standing_clusters(candidates[each.scope].pairs(draft), draft.findings)
            outcome.add(each, draft, skips, limit)
            _tidy_caches(each, draft, consultation.cache, reader)
        outcome.skipped += twins_across_scopes(wave, drafts, search)
        consultation.cache.commit()
    return outcome


def settle(
    wave: Sequence[ScopeNotes], candidates: Mapping[Scope, Candidates], consultation: Consultation
) -> tuple[dict[Scope, Draft], dict[Scope, Request]]:
    """Return each scope's last draft, and the work that the judge left open."""
    scopes = {each.scope: each for each in wave}
    findings = consultation.begin(scopes)
    drafts, work = {}, {}
    unsettled: Iterable[Scope] = scopes
    while unsettled:
        for scope in unsettled:
            drafts[scope] = scopes[scope].draft(findings[scope])
            work[scope] = candidates[scope].open_work(drafts[scope])
        unsettled = consultation.ask(work)
    return drafts, work


def _tidy_caches(scope: ScopeNotes, draft: Draft, cache: JudgeCache, reader: Reader) -> None:
    """Shelve what rewritten notes take over, and drop what concerns notes that are gone."""
    cache.save(scope.scope, draft.carried)
    if scope.rules.focus or reader.splits_scopes:
        return
    present = {note.key for note in scope.notes} | {claim.note.key for claim in scope.claims}
    if gone := draft.findings.note_keys - present - draft.ids_by_key.keys():
        cache.drop(scope.scope, gone)
    reader.keep_vectors(scope.scope, [*scope.notes, *draft.notes.values()])
