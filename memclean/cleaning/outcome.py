"""From each scope's last draft to a plan's changes, held changes and skips."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.scopes import ScopeNotes
from memclean.core.changes import compose
from memclean.core.notes import describe_scope, digest_of
from memclean.core.plans import Cause, Change, Skip
from memclean.core.selection import user_of

MIN_GUARDED_SCOPE = 20


@dataclass
class Outcome:
    """`withdrawals` go ahead even if the change that one became part of must wait."""

    changes: list[Change] = field(default_factory=list)
    held: list[Change] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    expects: dict[str, str] = field(default_factory=dict)
    withdrawals: list[Change] = field(default_factory=list)
    users: dict[str, str] = field(default_factory=dict)  # of the notes in doubt

    def add(self, scope: ScopeNotes, draft: Draft, skips: Sequence[Skip], limit: float) -> None:
        """Take in a scope. Its judged changes wait if they remove over `limit` percent of it."""
        ahead, waiting = [*scope.own_changes, *scope.unjudged.steps], []
        size = len(scope.unjudged.notes)
        self.withdrawals += [change for change in scope.own_changes if change.withdraws]
        self.skipped += skips
        doubted = (skip.ids[0] for skip in skips if skip.for_review)
        self.users |= {
            note: user_of(scope.payloads.get(note, dict(scope.scope))) for note in doubted
        }
        if over_limit(draft.steps, size, limit):
            waiting = compose(draft.steps)
            reason = (
                f"the judge would remove {sum(change.removes for change in waiting)} of the "
                f"{size} notes of {describe_scope(scope.scope)}, over {limit:g}%"
            )
            self.skipped.append(Skip(tuple(c.id for c in waiting), Cause.MAX_REMOVE, reason))
        else:
            ahead += draft.steps
        ahead = compose(ahead)
        self.changes += _with_cosines(scope, ahead)
        self.held += _with_cosines(scope, waiting)
        stored = scope.payloads
        for note in {note for change in (*ahead, *waiting) for note in change.involved}:
            whole = scope.digests.get(note)
            self.expects[note] = whole or (digest_of(stored[note]) if note in stored else "")


def over_limit(judged: Sequence[Change], scope_size: int, max_remove: float) -> bool:
    removed = sum(change.removes for change in judged)
    return scope_size >= MIN_GUARDED_SCOPE and removed * 100 > max_remove * scope_size


def _with_cosines(scope: ScopeNotes, changes: Sequence[Change]) -> list[Change]:
    vectors = {n.id: scope.vectors[n.key] for n in scope.notes if n.key in scope.vectors}
    return [
        replace(change, cosine=round(float(vectors[change.id] @ vectors[change.by]), 4))
        if change.id in vectors and change.by in vectors
        else change
        for change in changes
    ]
