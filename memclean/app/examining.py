"""exam: putting questions to the store."""

from pathlib import Path

from memclean.app.workspace import Workspace
from memclean.core.changes import compose
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.plans import Plan
from memclean.exam.marking import Exam, results
from memclean.exam.questions import read_questions
from memclean.vault import snapshots


def sit_exam(
    workspace: Workspace, file: Path | None, before: str | None, plan: Plan | None
) -> Exam:
    file = file or workspace.settings.questions
    if file is None:
        raise UsageError("give --questions FILE, or set `questions` in memclean.toml")
    if plan:
        workspace.check_store(plan)
    with workspace.exclusive():
        examiner = workspace.examiner(read_questions(file, workspace.warn))
        if not examiner.questions:
            raise MemcleanError(f"no question is for the user {workspace.settings.user!r}")
        earlier, later = None, examiner.present
        if plan:
            earlier = later
            later = examiner.after(compose([*plan.changes, *plan.held]), plan.expects)
        if before:
            earlier = examiner.snapshot(snapshots.find(workspace.state.snapshots, before))
        marks_before = examiner.marks(earlier) if earlier else None
        return results(examiner.questions, examiner.marks(later), marks_before, examiner.top_k)
