"""A plan for the store: the cleaning loop, and then the exam as a gate."""

from collections.abc import Sequence
from dataclasses import replace

from memclean.app.workspace import Workspace
from memclean.cleaning.doubts import few_for_review
from memclean.cleaning.loop import work_out
from memclean.cleaning.planning.additions import Statement
from memclean.core.plans import Plan
from memclean.exam.gate import gate
from memclean.exam.marking import Exam
from memclean.exam.questions import read_questions


def make_plan(
    workspace: Workspace, statements: Sequence[Statement], focus: str | None = None
) -> tuple[Plan, Exam | None]:
    """With `focus`, plan only what that one note brings about."""
    settings = workspace.settings
    asking = settings.questions if not focus else None
    questions = read_questions(asking, workspace.warn) if asking else []
    consultation = workspace.consultation()
    with workspace.store.read() as view:
        census = workspace.census(view, to_change=True)
        reader = workspace.reader(view, statements, focus, trusted=workspace.judge.trusted)
        search = workspace.search.widened(workspace.judge.reach)
        outcome = work_out(reader, consultation, search, settings.max_remove)
    for warning in census.mixing([*outcome.changes, *outcome.held]):
        workspace.warn(warning)
    plan = replace(
        empty_plan(workspace, reader.count),
        judge=workspace.judge.name,
        changes=tuple(outcome.changes),
        held=tuple(outcome.held),
        skipped=tuple(few_for_review(outcome.skipped, outcome.users, workspace.rules())),
        expects=outcome.expects,
        usage=consultation.usage,
    )
    if not questions or not plan.changes:
        return plan, None
    return gate(workspace.examiner(questions), plan, outcome.withdrawals)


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
        where=settings.where,
        shard=settings.shard,
        scope=settings.scope,
        judge="",
        notes_before=notes,
    )
