"""Why a note went or stayed, and why two stayed apart."""

from dataclasses import dataclass

from memclean.app.finding import find_note
from memclean.app.history import last_clean
from memclean.app.watches import read_watch
from memclean.app.workspace import Workspace
from memclean.cleaning.neighbours import Search, find_pairs
from memclean.cleaning.planning.duplicates import exact_groups
from memclean.cleaning.planning.holds import Rules, hold_between
from memclean.cleaning.prospects import find_prospects
from memclean.cleaning.scopes import ScopeNotes, unreadable
from memclean.core.errors import MemcleanError
from memclean.core.notes import Note, describe_scope
from memclean.core.plans import AWAITING_APPROVAL, Cause, Hold, Kind, Skip
from memclean.core.report import Report
from memclean.core.selection import user_of
from memclean.core.verdicts import CONFLICTS, UNRELATED, Pair, Pass, Verdict
from memclean.vault.caches import JudgeCache
from memclean.vault.journal import Status


@dataclass(frozen=True)
class Event:
    """What a run did to the note `id`, on account of the note `by`."""

    run: str
    kind: Kind
    id: str
    by: str | None
    status: Status
    reason: str
    text: str
    new_text: str
    by_text: str


@dataclass(frozen=True)
class NoteStory:
    """A note, what each run did to it or through it, and why the last clean left it alone."""

    id: str
    text: str
    in_store: bool
    created: str | None
    history: list[Event]
    skipped: list[Skip]


@dataclass(frozen=True)
class PairStory:
    """Why two notes stay apart. `found_by` is the pass that brings them together, if any does."""

    notes: list[NoteStory]
    cause: str
    reason: str
    cosine: float | None = None
    found_by: Pass | None = None
    verdict: Verdict | None = None


def explain_note(workspace: Workspace, name: str) -> NoteStory:
    with workspace.exclusive():
        return _story(workspace, *find_note(workspace, name))


def _story(workspace: Workspace, note: Note, present: bool) -> NoteStory:
    journal = workspace.journal
    rows = sorted(
        (*journal.rows("id", [note.id]), *journal.rows("by", [note.id])), key=lambda r: r.run
    )
    clean = last_clean(workspace, user_of(note.payload) if present else None)
    texts = ("reason", "text", "new_text", "by_text")
    history = [
        Event(row.run, row.kind, row.id, row.by, row.status, *(row.detail[key] for key in texts))
        for row in rows
        if row.status is not Status.SKIPPED
    ]
    skipped = [skip for skip in (clean[1].skipped if clean else ()) if note.id in skip.ids]
    created = note.created.isoformat() if note.created else None
    return NoteStory(note.id, note.whole, present, created, history, skipped)


def explain_pair(workspace: Workspace, first: str, second: str) -> PairStory:
    with workspace.exclusive():
        found = [find_note(workspace, name) for name in (first, second)]
        (a, _), (b, _) = found
        if a.id == b.id:
            raise MemcleanError(f"both name the same note, {a.id}")
        stories = [_story(workspace, *each) for each in found]
        if not all(story.in_store for story in stories):
            return PairStory(stories, "removed", "one of them is no longer in the store")
        if hold := unreadable(a) or unreadable(b):
            return PairStory(stories, *hold)
        return _why_apart(workspace, stories, a, b)


def _why_apart(workspace: Workspace, stories: list[NoteStory], a: Note, b: Note) -> PairStory:
    with workspace.store.read() as view:
        reader = workspace.reader(view, list(map(read_watch, workspace.settings.watch)))
        wave = reader.read(sorted({a.scope, b.scope}))
    (scope, a), (other, b) = ((s, n) for x in (a, b) for s in wave for n in s.notes if n.id == x.id)
    cosine = round(float(scope.matrix([a])[0] @ other.matrix([b])[0]), 4)
    if scope is not other:
        scopes = "; ".join(describe_scope(note.scope) for note in (a, b))
        reason = f"notes meet only within one scope: {scopes}"
        return PairStory(stories, Cause.OTHER_SCOPE, reason, cosine)
    pair, verdict = Pair.of(a, b), None
    search, in_groups = (
        workspace.search.widened(workspace.judge.reach),
        workspace.judge.reads_groups,
    )
    found_by = _pass(scope, search, pair, in_groups=in_groups)
    run, report = last_clean(workspace, user_of(a.payload)) or (None, None)
    if run and run.summary.get("judge") and found_by is not Pass.EXACT:
        findings, _ = JudgeCache(workspace.state.database, run.summary["judge"]).load(a.scope)
        verdict = findings.verdicts.get(pair.key)
    cause = _cause(scope.rules, search, pair, found_by, verdict, report)
    if in_groups and search.neighbourhood and cause[0] == "not_neighbours":
        cause = cause[0], "they rank too low among each other's neighbours to be sent together"
    return PairStory(stories, *cause, cosine, found_by, verdict)


def _pass(scope: ScopeNotes, search: Search, pair: Pair, *, in_groups: bool) -> Pass | None:
    if exact_groups([pair.older, pair.newer]):
        return Pass.EXACT
    notes = sorted(scope.notes, key=lambda note: note.id)
    found = (find_prospects if in_groups else find_pairs)(notes, scope.matrix(notes), search)
    return next((each.found_by for each in found if each.key == pair.key and each.is_due), None)


def _cause(
    rules: Rules,
    search: Search,
    pair: Pair,
    found_by: Pass | None,
    verdict: Verdict | None,
    report: Report | None,
) -> tuple[str, str] | Hold:
    ids = {pair.older.id, pair.newer.id}
    if verdict and verdict.relation in UNRELATED:
        return Cause.BOTH_STAND, "the judge found that each says something of its own"
    for note, other in (pair[:2], pair[1::-1]):
        if note.annotation and note.annotation.source == other.id:
            return Kind.ANNOTATED, f"{note.id} is outdated, and carries the other's words"
    if report is None:
        return "not_judged", "no clean has run yet"
    skips = [s for s in report.skipped if s.cause not in (Cause.BOTH_STAND, Cause.OTHER_SCOPE)]
    met = verdict or found_by
    for skip in sorted(skips, key=lambda skip: len(skip.ids)):
        waits = skip.cause in (*AWAITING_APPROVAL, Cause.MOVED) and not ids.isdisjoint(skip.ids)
        if met and (ids <= set(skip.ids) or waits):
            return skip.cause, skip.reason
    if not met:
        count = search.neighbours
        off = "" if search.neighbourhood else f" at cosine {search.near} or more"
        return "not_neighbours", f"neither is among the other's {count} nearest notes{off}"
    if report.dry_run and any(change.id in ids for change in report.changes):
        return "dry_run", f"run {report.run} would remove one, but it was a dry run"
    if verdict or found_by is Pass.EXACT:
        kind = Kind.SUPERSEDED if verdict and verdict.relation in CONFLICTS else Kind.DUPLICATE
        if hold := hold_between(pair.older, pair.newer, kind, rules):
            return hold
    return "not_judged", f"they have come together since run {report.run}; the next one decides"
