"""From a question that the agent answered wrongly to the command that mends it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memclean.app.workspace import Workspace
from memclean.cleaning.planning.holds import protection
from memclean.core.notes import Note, read_note
from memclean.core.plans import Cause, Kind
from memclean.core.records import Record, Table
from memclean.exam.examiner import Examiner
from memclean.exam.marking import Diagnosis, Mark
from memclean.exam.questions import Question
from memclean.vault import archive

_SCOPE_FLAGS = {"agent_id": "--agent", "run_id": "--run-id"}

Records = dict[tuple[Table, str], Record]


@dataclass(frozen=True)
class Hit:
    """`right` says whether the note has the answer, if one was given."""

    rank: int
    id: str
    score: float
    day: str | None
    text: str
    right: bool | None


@dataclass(frozen=True)
class Fix:
    when: str
    command: str


@dataclass(frozen=True)
class Ranking:
    """What a question recalls. `archived` notes have the rank that they would have in the store."""

    question: str
    ranking: list[Hit]
    archived: list[Hit]
    diagnosis: Diagnosis | None
    fixes: list[Fix]


def explain_question(workspace: Workspace, text: str, answer: str | None) -> Ranking:
    with workspace.exclusive():
        examiner = workspace.examiner([Question(question=text, answer=(answer,) if answer else ())])
        question, present = examiner.questions[0], examiner.present
        mark = examiner.marks(present)[0] if answer else None
        hits = _hits(examiner, present.records)
        gone = _archived(workspace, examiner)
        again = _hits(examiner, present.records | gone, gone) if gone else []
        archived = [hit for hit in again if (Table.NOTES, hit.id) in gone]
        if mark and mark.diagnosis is Diagnosis.ARCHIVED:
            archived = [hit for hit in archived if hit.right]
        else:
            archived = [hit for hit in archived if not mark and hit.rank <= examiner.top_k]
        first = hits and read_note(hits[0].id, present.records[Table.NOTES, hits[0].id].payload)
        fixes = list(_fixes(workspace, question, mark, first or None, archived))
    return Ranking(text, hits, archived, mark.diagnosis if mark else None, fixes)


def _hits(examiner: Examiner, records: Records, gone: Records | None = None) -> list[Hit]:
    """Search as deep as it takes to find a note with the answer, among those `gone` if given."""
    question = examiner.questions[0]
    notes = {n: read_note(n, r.payload) for (t, n), r in records.items() if t is Table.NOTES}
    right = {n for n, note in notes.items() if question.is_right(n, note.whole)}
    wanted = right & {note for _, note in gone} if gone else ()
    recall = examiner.recall(replace(examiner.present, records=records))
    scores = recall.search(question.question, question.scope, wanted)
    return [
        Hit(
            rank,
            n,
            round(score, 4),
            str(notes[n].day) if notes[n].day else None,
            notes[n].whole,
            n in right if question.answer else None,
        )
        for rank, (n, score) in enumerate(scores.items(), 1)
    ]


def _archived(workspace: Workspace, examiner: Examiner) -> Records:
    """Return the removed notes, but for copies whose survivor is still in the store."""
    present = examiner.present
    ids = {
        note
        for note, left in present.departed.items()
        if (Table.NOTES, note) not in present.records
        and not (left.kind is Kind.DUPLICATE and (Table.NOTES, left.by) in present.records)
    }
    edits = archive.sound_edits(workspace.state.archive, workspace.warn) if ids else ()
    return {(e.table, e.id): e.record for _, e in edits if e.table is Table.NOTES and e.id in ids}


def _fixes(
    workspace: Workspace,
    question: Question,
    mark: Mark | None,
    first: Note | None,
    archived: Sequence[Hit],
) -> Iterator[Fix]:
    if mark and mark.rank == 1:
        return
    if not mark:
        for hit in archived:
            yield Fix(f"If {hit.id} is the right note", workspace.command("undo", "--note", hit.id))
    elif mark.right and mark.diagnosis is Diagnosis.ARCHIVED:
        yield Fix("To bring the answer back", workspace.command("undo", "--note", mark.right.id))
    else:
        scope = dict(first.scope) if first else {}
        words = [w for k, flag in _SCOPE_FLAGS.items() if k in scope for w in (flag, scope[k])]
        fact = f"{question.question} {question.answer[0]}"
        yield Fix("To state the answer", workspace.command("remember", *words, "--text", fact))
    hold = first and protection(first, workspace.rules())
    if first and (not hold or hold.cause is Cause.TOO_YOUNG):
        yield Fix("If the first note is wrong", workspace.command("retire", "--note", first.id))
