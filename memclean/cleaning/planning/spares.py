"""Carriers that are not needed, since another note already has their wording and their fact."""

from collections import defaultdict
from difflib import SequenceMatcher

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.outdated import replacement_hold
from memclean.core.notes import Note
from memclean.core.plans import Kind
from memclean.core.verdicts import Relation
from memclean.language.letters import words
from memclean.language.wording import announces_change, numbers

_LONGEST_VALUE = 3  # words
_SHORTEST_FRAME = 3
_MAX_KEPT_TRIED = 16  # or a flood of carriers would cost n squared


def drop_spare_carriers(draft: Draft) -> None:
    """Of a fact's wholly outdated carriers the oldest stays, which is most like a plain state."""
    carriers = defaultdict(list)
    for note in sorted(draft.notes.values(), key=lambda note: note.age_order):
        if draft.rules.annotate and note.annotation and note.annotation.source in draft.notes:
            carriers[note.annotation.source].append(note)
    for source_id, notes in carriers.items():
        source = draft.notes.get(source_id)
        if not source or draft.rules.focus not in (None, source_id):
            continue
        kept: list[Note] = []
        for note in notes:
            verdict = draft.verdict(note, source)
            if (
                verdict
                and verdict.relation is Relation.CONFLICT
                and note.id not in carriers
                and _is_spare(draft, note, source, kept[:_MAX_KEPT_TRIED])
                and not replacement_hold(draft, note, source, verdict)
            ):
                draft.remove(Kind.SUPERSEDED, note, source, verdict)
            else:
                kept.append(note)


def _is_spare(draft: Draft, note: Note, source: Note, kept: list[Note]) -> bool:
    if draft.rules.trusted:
        verdicts = filter(None, (draft.verdict(note, other) for other in kept))
        same_fact = any(verdict.relation is Relation.CONFLICT for verdict in verdicts)
        return same_fact or bool(_differing_value(note.text, source.text))
    # A small model takes two likings, or two invoices, for a change. A figure that is said to
    # have changed is neither.
    values = (_differing_value(note.text, other.text) for other in (source, *kept))
    figures = (value and all(map(numbers, value)) for value in values)
    return announces_change(source.text) and any(figures)


def _differing_value(a: str, b: str) -> list[str]:
    """Return the words of the one short stretch in which two texts differ, if that is all."""
    ours, theirs = ([w for w in words(text) if not announces_change(w)] for text in (a, b))
    edits = [op for op in SequenceMatcher(None, ours, theirs).get_opcodes() if op[0] != "equal"]
    if len(edits) != 1 or edits[0][0] != "replace":
        return []
    old, new = ours[edits[0][1] : edits[0][2]], theirs[edits[0][3] : edits[0][4]]
    short = max(len(old), len(new)) <= _LONGEST_VALUE and len(ours) - len(old) >= _SHORTEST_FRAME
    return old + new if short else []
