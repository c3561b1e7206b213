"""Lists of changes: folding steps into one change per note, and taking some out."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from memclean.core.plans import Change, Kind


def compose(steps: Iterable[Change]) -> list[Change]:
    """Return one change per note, each pointing at a note that survives them all."""
    changes: dict[str, Change] = {}
    for step in steps:
        earlier = changes.get(step.id)
        changes[step.id] = _fold(earlier, step) if earlier else step
    return [_to_survivor(change, changes) for change in changes.values()]


def _fold(earlier: Change, step: Change) -> Change:
    depends = _union(earlier.involved[1:], step.depends)
    related = _union(earlier.related, step.related)
    confidence = min(earlier.confidence, step.confidence)
    folded = replace(
        step, text=earlier.text, depends=depends, related=related, confidence=confidence
    )
    if step.removes or earlier.kind is step.kind is Kind.ANNOTATED:
        return folded
    return replace(
        folded,
        kind=step.kind if earlier.kind is Kind.ANNOTATED else earlier.kind,
        reason=f"{earlier.reason} {step.reason}",
        fields=earlier.fields | step.fields,
    )


def _to_survivor(change: Change, changes: dict[str, Change]) -> Change:
    while (link := changes.get(change.by or "")) and link is not change:
        if not link.removes:
            return replace(change, by_text=link.new_parts[0])
        outdated = change.removes and link.kind is not Kind.DUPLICATE
        change = replace(
            change,
            kind=link.kind if outdated else change.kind,
            by=None if link.by == change.id else link.by,
            by_text=link.by_text,
            reason=link.reason if outdated and change.kind is not link.kind else change.reason,
            confidence=min(change.confidence, link.confidence),
            depends=_union(change.depends, (link.id, *link.depends)),
        )
    return change


def _union(a: Sequence[str], b: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*a, *b)))


def split_off(changes: Sequence[Change], ids: Collection[str]) -> tuple[list[Change], list[Change]]:
    """Return the changes that do not rest on these notes, and those that do."""
    barred = set(ids)
    while True:
        out = [change for change in changes if barred.intersection(change.involved)]
        # Whatever relied on new text must wait with it.
        unwritten = {change.id for change in out if _writes_own_text(change)} - barred
        if not unwritten:
            return [change for change in changes if barred.isdisjoint(change.involved)], out
        barred |= unwritten


def _writes_own_text(change: Change) -> bool:
    return not change.removes and change.kind is not Kind.ANNOTATED
