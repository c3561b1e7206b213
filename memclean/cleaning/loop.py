"""Everything up to the plan. Nothing here writes to the store."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from memclean.app.workspace import Workspace
from memclean.cleaning.consulting import Consultation
from memclean.cleaning.lookalikes import standing_clusters, twins_across_scopes
from memclean.cleaning.planning.additions import Statement
from memclean.cleaning.reading import Reader
from memclean.cleaning.scopes import ScopeWork
from memclean.core.changes import compose, over_limit
from memclean.core.notes import describe_scope, digest_of
from memclean.core.plans import Cause, Change, Plan, Skip
from memclean.core.verdicts import Findings
from memclean.vault.caches import JudgeCache


def make_plan(
    workspace: Workspace, statements: Sequence[Statement], focus: str | None = None
) -> Plan:
    consultation = Consultation(workspace)
    consultation.collect_batches()
    changes: list[Change] = []
    held: list[Change] = []
    skipped: list[Skip] = []
    expects: dict[str, str] = {}
    with workspace.store.read() as view:
        reader = Reader(workspace, view, statements, focus)
        for works in reader.waves():
            consultation.settle(works)
            for work in works:
                ahead, waiting, skips = _conclude(work, workspace.settings.max_remove)
                changes += ahead
                held += waiting
                skipped += skips
                expects |= _fingerprints(work, [*ahead, *waiting])
                _tidy_caches(work, consultation.cache, reader)
            skipped += twins_across_scopes(works)
            consultation.cache.commit()
    return replace(
        empty_plan(workspace, reader.count),
        judge=workspace.judge.name,
        changes=tuple(changes),
        held=tuple(held),
        skipped=tuple(skipped),
        expects=expects,
        usage=consultation.usage,
    )


def empty_plan(workspace: Workspace, notes: int) -> Plan:
    """Return a plan with no changes that knows how to find its store and state again."""
    settings, file = workspace.settings, workspace.configuration.file
    return Plan(
        identity=workspace.store.identity,
        store=workspace.location.name,
        collection=settings.collection,
        state_dir=str(settings.state_dir) if settings.state_dir else None,
        config=str(file) if file else None,
        embedder=settings.embedder,
        user=settings.user,
        shard=settings.shard,
        scope=settings.scope,
        judge="",
        notes_before=notes,
    )


def _conclude(work: ScopeWork, max_remove: float) -> tuple[list[Change], list[Change], list[Skip]]:
    """Return the scope's changes that go ahead, those that wait, and its skips."""
    free, judged = [*work.own_changes, *work.unjudged.steps], work.judged.steps
    skips = [*work.skips, *work.judged.skips.values(), *standing_clusters(work)]
    if not over_limit(judged, len(work.payloads), max_remove):
        return _with_cosines(work, compose([*free, *judged])), [], skips
    waiting = _with_cosines(work, compose(judged))
    reason = (
        f"the judge would remove {sum(change.removes for change in waiting)} of the "
        f"{len(work.payloads)} notes of {describe_scope(work.scope)}, over {max_remove:g}%"
    )
    skips.append(Skip(tuple(change.id for change in waiting), Cause.MAX_REMOVE, reason))
    return _with_cosines(work, compose(free)), waiting, skips


def _with_cosines(work: ScopeWork, changes: Sequence[Change]) -> list[Change]:
    vectors = {note.id: work.vectors[note.key] for note in work.notes if note.key in work.vectors}
    return [
        replace(change, cosine=round(float(vectors[change.id] @ vectors[change.by]), 4))
        if change.id in vectors and change.by in vectors
        else change
        for change in changes
    ]


def _fingerprints(work: ScopeWork, changes: Iterable[Change]) -> dict[str, str]:
    ids = {note for change in changes for note in change.involved}
    return {note: digest_of(work.payloads[note]) if note in work.payloads else "" for note in ids}


def _tidy_caches(work: ScopeWork, cache: JudgeCache, reader: Reader) -> None:
    """Shelve what rewritten notes take over, and drop what concerns notes that are gone."""
    cache.save(work.scope, work.judged.carried)
    if work.rules.focus:
        return
    present = {note.key for note in work.notes} | {claim.note.key for claim in work.claims}
    if gone := _mentioned(work.findings) - present - work.judged.ids_by_key.keys():
        cache.drop(work.scope, gone)
    if work.scope in reader.embedded_scopes:
        texts = (note.text for note in (*work.notes, *work.judged.notes.values()))
        reader.vector_cache.keep_only(work.scope, texts)


def _mentioned(findings: Findings) -> set[int]:
    return {key for pair in findings.verdicts for key in pair} | {
        *findings.timings,
        *findings.translations,
    }
