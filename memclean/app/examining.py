"""exam: putting questions to the store."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memclean.app.workspace import Workspace
from memclean.core.changes import compose
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.plans import Plan
from memclean.exam.marking import Exam, results
from memclean.exam.questions import given_questions, read_questions
from memclean.vault import snapshots

Questions = str | Path | Sequence[Mapping[str, Any]]


def sit_exam(
    workspace: Workspace, asked: Questions | None, before: str | None, plan: Plan | None
) -> Exam:
    asked = workspace.settings.questions if asked is None else asked
    if asked is None:
        raise UsageError("give `questions`, or set `questions` in memclean.toml")
    if plan:
        workspace.check_store(plan)
    with workspace.exclusive():
        examiner = workspace.examiner(
            read_questions(Path(asked), workspace.warn)
            if isinstance(asked, str | Path)
            else given_questions(asked, workspace.warn)
        )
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
