"""The exam as a gate that holds back changes which would bury an answer."""

from collections.abc import Sequence
from dataclasses import replace

from memclean.core.changes import split_off
from memclean.core.plans import Cause, Change, Plan, Skip
from memclean.exam.examiner import Examiner
from memclean.exam.marking import Exam, Mark, in_top, results


def gate(examiner: Examiner, plan: Plan, withdrawals: Sequence[Change]) -> tuple[Plan, Exam | None]:
    """The exam holds no withdrawal back, nor blames other changes for what one costs."""
    top_k = examiner.top_k
    if not examiner.questions:
        return plan, None
    before = examiner.marks(examiner.present)
    least = examiner.marks(examiner.after(withdrawals, plan.expects)) if withdrawals else before
    while True:
        after = examiner.marks(examiner.after(plan.changes, plan.expects))
        harmed = [
            (question, was, now)
            for question, was, now in zip(examiner.questions, least, after, strict=True)
            if in_top(was, top_k) and not in_top(now, top_k)
        ]
        free = [change for change in plan.changes if change not in withdrawals]
        if not harmed or not free:
            return plan, results(examiner.questions, after, before, top_k)
        suspects = [_suspects(free, was, now) for _, was, now in harmed]
        # With no suspect, the harm comes from the changes together, through word statistics.
        suspects = suspects if any(suspects) else [{change.id for change in free}]
        for (question, _, _), ids in zip(harmed, suspects, strict=False):
            ahead, waiting = split_off(plan.changes, ids)
            waiting = [change for change in waiting if change not in withdrawals]
            going = {change.id for change in ahead}
            ahead += [change for change in withdrawals if change.id not in going]
            reason = f'this would push the answer to "{question.question}" out of the top {top_k}'
            skip = Skip(
                tuple(c.id for c in waiting), Cause.EXAM, reason, tuple(c.text for c in waiting[:3])
            )
            plan = replace(
                plan,
                changes=tuple(ahead),
                held=(*waiting, *plan.held),
                skipped=(*plan.skipped, *([skip] if waiting else [])),
            )


def _suspects(changes: Sequence[Change], was: Mark, now: Mark) -> set[str]:
    """Return the changes to the answer itself or, failing those, new text that outranks it."""
    to_answer = {change.id for change in changes if change.id in was.right_ids}
    return to_answer or {c.id for c in changes if not c.removes and c.id in now.ids_above}
