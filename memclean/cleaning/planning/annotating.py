"""Writing the present fact beside outdated notes, and keeping those words with their source."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.echoes import is_echo
from memclean.cleaning.planning.excerpts import carried_words
from memclean.cleaning.planning.holds import Rules, hidden_from, hold_annotation
from memclean.cleaning.planning.sources import Source, Sources
from memclean.core.annotations import MARKER_KEY, Annotation, annotation_from
from memclean.core.notes import Note
from memclean.core.plans import Cause, Change, Hold, Kind
from memclean.core.verdicts import COVERS, Relation, Verdict

_SECRET = Hold(Cause.SECRET, "the later note's words hold a password or key, and are not copied")


def withdraw_orphans(
    notes: Sequence[Note], stored: Mapping[str, Note], rules: Rules
) -> tuple[list[Note], list[Change]]:
    """Take back the words whose source someone deleted, edited or hid. No rule holds this back."""
    after, changes = [], []
    for note in notes:
        source = note.annotation and stored.get(note.annotation.source)
        intact = note.annotation and source and note.annotation.rests_on(source.id, source.text)
        if not note.annotation or (intact and source and not hidden_from(note, source, rules)):
            after.append(note)
            continue
        event = "is no longer for the same readers" if intact else "was edited or deleted"
        reason = f"Withdrawn: the source of the added words {event}."
        fields = {MARKER_KEY: None}
        changes.append(
            Change(Kind.ANNOTATED, note.id, None, reason, note.whole, "", note.text, fields=fields)
        )
        after.append(replace(note, annotation=None))
    return after, changes


def follow_sources(draft: Draft) -> None:
    """Where this plan removes or rewrites a source, move its words along, or withdraw them."""
    for note in list(draft.notes.values()):
        if not (carried := note.annotation):
            continue
        was = draft.notes.get(carried.source) or draft.removed.get(carried.source, (None,))[0]
        if not was:  # it is in another scope
            continue
        source = _survivor(draft, was)
        if source and (source.id == note.id or hidden_from(note, source, draft.rules)):
            source = None
        if source and carried.rests_on(source.id, source.text):
            continue
        said = max(was, source or was, key=lambda each: each.age_order)
        annotation = _annotation(note, source, said, carried.added) if source else None
        reason = (
            "The added words follow their source." if annotation else "Withdrawn with its source."
        )
        draft.annotate(note, annotation, Verdict(Relation.CONFLICT, reason))


def _survivor(draft: Draft, note: Note) -> Note | None:
    note_id: str | None = note.id
    while note_id in draft.removed:
        note_id = draft.removed[note_id][1].by
    return draft.notes.get(note_id or "")


def annotate(draft: Draft) -> None:
    if not draft.rules.annotate:
        return
    sources = Sources(draft)
    carriers = (note.id for note in draft.notes.values() if note.annotation)
    for note_id in sorted({*sources.outdated, *carriers}):
        note = draft.notes[note_id]
        for source in sources.present(note):
            if not (hold := _carry(draft, note, source)):
                break
            draft.hold(hold, note, source.note, verdict=source.verdict)


def _carry(draft: Draft, note: Note, source: Source) -> Hold | None:
    """Have the note carry the source's words, or say why it may not."""
    if note.annotation and note.annotation.source == source.note.id:
        return None
    if hold := hold_annotation(note, source.note, draft.rules) or source.doubt:
        return hold
    direct = draft.verdict(note, source.note)
    if direct and direct.relation in COVERS and not is_echo(draft, note):
        if note.annotation:
            reason = "Withdrawn: a later note says again what this one says."
            draft.annotate(note, None, replace(direct, reason=reason))
        return None
    annotation = _annotation(note, source.note, source.said, source.verdict.quote)
    if not annotation:
        return _SECRET
    draft.annotate(note, annotation, source.verdict)
    return None


def _annotation(note: Note, source: Note, said: Note, hint: str) -> Annotation | None:
    carried = carried_words(source.text, hint, note.text)
    if not carried or not said.day:
        return None
    return annotation_from(source.id, source.text, said.day, carried)
