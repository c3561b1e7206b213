"""Why a note went or stayed, why two stayed apart, and what a question recalls."""

from collections.abc import Sequence
from typing import Any

from memclean.app.history import last_clean
from memclean.app.watches import read_watch
from memclean.app.workspace import Workspace
from memclean.cleaning.candidates import find_pairs
from memclean.cleaning.planning.duplicates import exact_groups
from memclean.cleaning.planning.holds import Hold, hold_between
from memclean.cleaning.reading import Reader
from memclean.cleaning.scopes import ScopeWork, unreadable
from memclean.core.errors import MemcleanError
from memclean.core.notes import Note, describe_scope, read_note, text_of
from memclean.core.plans import AWAITING_APPROVAL, Cause, Kind
from memclean.core.records import Table
from memclean.core.report import Report
from memclean.core.verdicts import CONFLICTS, UNRELATED, Pair, Pass, Verdict
from memclean.exam.examiner import Examiner
from memclean.exam.questions import Question
from memclean.language.wording import fold
from memclean.vault.caches import JudgeCache
from memclean.vault.journal import Status

_NOTES_OFFERED = 5


def find_note(workspace: Workspace, name: str) -> tuple[Note, bool]:
    """Find a note by id, the start of one, or words of its text; and say if it is in the store."""
    with workspace.store.read() as view:
        live = {
            n: p
            for n, p in view.payloads()
            if p in workspace.selection and _hit(name, n, text_of(p))
        }
    notes = {n: read_note(n, payload, workspace.settings.scope) for n, payload in live.items()}
    for row in workspace.journal.all_rows():
        text = row.detail["text"] or row.detail["new_text"]
        if workspace.settings.user in (None, row.user) and _hit(name, row.id, text):
            notes.setdefault(row.id, Note(row.id, text))
    whole = [note for note in notes.values() if fold(note.text) == fold(name)]
    found = [notes[name]] if name in notes else whole or list(notes.values())
    if not found:
        raise MemcleanError(f"no note in the store or the archive matches {name!r}")
    if len(found) > 1:
        offered = [f"{note.id}  {note.text}" for note in found[:_NOTES_OFFERED]]
        raise MemcleanError(f"{len(found)} notes match {name!r}; give more words or an id", offered)
    with workspace.store.read() as view:
        for note_id, payload in () if found[0].id in live else view.payloads():
            if note_id == found[0].id:  # it was matched by an earlier text
                return read_note(note_id, payload, workspace.settings.scope), True
    return found[0], found[0].id in live


def _hit(name: str, note_id: str, text: str) -> bool:
    return note_id.startswith(name) or all(word in fold(text) for word in fold(name).split())


def explain_note(workspace: Workspace, note: Note, present: bool) -> dict[str, Any]:
    journal = workspace.journal
    rows = sorted(
        (*journal.rows("id", [note.id]), *journal.rows("by", [note.id])), key=lambda r: r.run
    )
    clean = last_clean(workspace)
    return {
        "id": note.id,
        "text": note.text,
        "in_store": present,
        "created": note.created and note.created.isoformat(),
        "history": [
            {"run": row.run, "kind": row.kind, "id": row.id, "by": row.by, "status": row.status}
            | {key: row.detail[key] for key in ("reason", "text", "new_text", "by_text")}
            for row in rows
            if row.status is not Status.SKIPPED
        ],
        "skipped": [skip for skip in (clean[1].skipped if clean else ()) if note.id in skip.ids],
    }


def explain_pair(workspace: Workspace, found: Sequence[tuple[Note, bool]]) -> dict[str, Any]:
    (a, _), (b, _) = found
    if a.id == b.id:
        raise MemcleanError(f"both name the same note, {a.id}")
    answer: dict[str, Any] = {
        "notes": [explain_note(workspace, *each) for each in found],
        **dict.fromkeys(("cosine", "pass", "verdict")),
    }
    if not all(present for _, present in found):
        return answer | {"cause": "removed", "reason": "one of them is no longer in the store"}
    if hold := unreadable(a) or unreadable(b):
        return answer | hold._asdict()
    with workspace.store.read() as view:
        reader = Reader(workspace, view, list(map(read_watch, workspace.settings.watch)))
        works = reader.read(sorted({a.scope, b.scope}))
    (work, a), (other, b) = ((w, n) for x in (a, b) for w in works for n in w.notes if n.id == x.id)
    answer["cosine"] = round(float(work.matrix([a])[0] @ other.matrix([b])[0]), 4)
    if work is not other:
        scopes = "; ".join(describe_scope(note.scope) for note in (a, b))
        reason = f"notes meet only within one scope: {scopes}"
        return answer | {"cause": Cause.OTHER_SCOPE, "reason": reason}
    pair = Pair.of(a, b)
    answer["pass"] = _pass(work, pair)
    run, report = last_clean(workspace) or (None, None)
    if run and run.summary.get("judge") and answer["pass"] is not Pass.EXACT:
        findings, _ = JudgeCache(workspace.state.database, run.summary["judge"]).load(a.scope)
        answer["verdict"] = findings.verdicts.get(pair.key)
    cause, reason = _cause(work, pair, answer["pass"], answer["verdict"], report)
    return answer | {"cause": cause, "reason": reason}


def _pass(work: ScopeWork, pair: Pair) -> Pass | None:
    if exact_groups([pair.older, pair.newer]):
        return Pass.EXACT
    notes = sorted(work.notes, key=lambda note: note.id)
    found = find_pairs(notes, work.matrix(notes), work.search)
    return next((each.found_by for each in found if each.key == pair.key), None)


def _cause(
    work: ScopeWork,
    pair: Pair,
    found_by: Pass | None,
    verdict: Verdict | None,
    report: Report | None,
) -> tuple[str, str] | Hold:
    ids = {pair.older.id, pair.newer.id}
    if verdict and verdict.relation in UNRELATED:
        return Cause.BOTH_STAND, "the judge found that each says something of its own"
    if report is None:
        return "not_judged", "no clean has run yet"
    skips = [s for s in report.skipped if s.cause not in (Cause.BOTH_STAND, Cause.OTHER_SCOPE)]
    met = verdict or found_by
    for skip in sorted(skips, key=lambda skip: len(skip.ids)):
        waits = skip.cause in (*AWAITING_APPROVAL, Cause.MOVED) and not ids.isdisjoint(skip.ids)
        if met and (ids <= set(skip.ids) or waits):
            return skip.cause, skip.reason
    if not met:
        count = work.search.neighbours
        off = "" if work.search.neighbourhood else f" at cosine {work.search.near} or more"
        return "not_neighbours", f"neither is among the other's {count} nearest notes{off}"
    if report.dry_run and any(change.id in ids for change in report.changes):
        return "dry_run", f"run {report.run} would remove one, but it was a dry run"
    if verdict or found_by is Pass.EXACT:
        kind = Kind.SUPERSEDED if verdict and verdict.relation in CONFLICTS else Kind.DUPLICATE
        if hold := hold_between(pair.older, pair.newer, kind, work.rules):
            return hold
    return "not_judged", f"they have come together since run {report.run}; the next one decides"


def explain_question(workspace: Workspace, text: str) -> dict[str, Any]:
    examiner = Examiner(workspace, [Question(question=text)])
    scores = examiner.recall(examiner.present).search(text, examiner.questions[0].scope)
    records = examiner.present.records
    notes = (read_note(note, records[Table.NOTES, note].payload) for note in scores)
    ranking = [
        {
            "rank": rank,
            "id": n.id,
            "score": round(scores[n.id], 4),
            "day": str(n.day),
            "text": n.text,
        }
        for rank, n in enumerate(notes, 1)
    ]
    return {"question": text, "ranking": ranking}
