"""Exact copies, notes that another covers, and notes that say one fact between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from memclean.cleaning.guards import unsaid
from memclean.cleaning.planning.draft import Draft
from memclean.cleaning.planning.echoes import by_assistant, is_echo
from memclean.cleaning.planning.holds import is_pinned, protection, unwritable
from memclean.cleaning.planning.rewrites import merge_fault
from memclean.cleaning.questions.expiry import end, stated_expiry
from memclean.core.notes import Note, speakers
from memclean.core.payloads import inherit
from memclean.core.plans import Cause, Hold, Kind
from memclean.core.verdicts import Pair, Relation, Verdict
from memclean.language.dates import is_tied_to_day
from memclean.language.detection import language_of
from memclean.language.wording import addresses, normalise, numbers

_EXACT = Verdict(Relation.SAME, "The same text.")
_EXPIRES_FIRST = Hold(Cause.WILL_EXPIRE, "the note that would stay expires sooner than this one")
_MAX_KEEPERS_TRIED = 64  # copies that metadata keeps apart would otherwise cost n squared
_MAX_CLAIMS_CHECKED = 128  # as would a note that stands for a flood, if tried against every keeper


def exact_groups(notes: Iterable[Note]) -> list[list[Note]]:
    """Group notes with one text. "Migraine today" is one text only within a day."""
    alike = defaultdict(list)
    for note in notes:
        alike[normalise(note.text)].append(note)
    groups = defaultdict(list)
    for text, members in alike.items():
        for note in members if len(members) > 1 else ():
            groups[text, (note.day or note.id) if is_tied_to_day(text) else None].append(note)
    return [group for group in groups.values() if len(group) > 1]


def drop_exact_copies(draft: Draft) -> None:
    def standing(note: Note) -> tuple[object, ...]:
        lasts = stated_expiry(note) or date.max
        return lasts, is_pinned(note, draft.rules), not by_assistant(note), note.age_order

    for group in exact_groups(draft.notes.values()):
        if draft.rules.focus not in (None, *(note.id for note in group)):
            continue
        keepers: list[str] = []
        for note in sorted(group, key=standing, reverse=True):
            tried = [draft.notes[keeper] for keeper in keepers[:_MAX_KEEPERS_TRIED]]
            holds = [draft.hold_between(note, keeper, Kind.DUPLICATE) for keeper in tried]
            if None in holds:
                draft.remove(Kind.DUPLICATE, note, tried[holds.index(None)], _EXACT)
                continue
            keepers.append(note.id)
            if holds and holds[0]:
                draft.hold(holds[0], note, tried[0], verdict=replace(_EXACT, reason=""))


def absorb(draft: Draft) -> None:
    """Let the richest notes take in, first, what they cover."""
    covers = draft.covers()
    poorer = {
        note
        for covered in covers.values()
        for note, verdict in covered
        if verdict.relation is not Relation.SAME
    }

    def richness(note: Note) -> tuple[object, ...]:
        details = len(numbers(note.text) | addresses(note.text))
        clean = not is_echo(draft, note)
        usual = draft.rules.main_language in (None, language_of(note.text))
        pinned = is_pinned(note, draft.rules)
        return pinned, clean, note not in poorer, details, usual, note.age_order

    disputed = _disputed(draft)
    checked = Counter[str]()
    for ranked in sorted(covers, key=richness, reverse=True):
        for covered, verdict in covers[ranked]:
            keeper, note = draft.current(ranked), draft.current(covered)
            if not keeper or not note:
                continue
            hold = _cannot_absorb(draft, keeper, note, disputed)
            if hold := hold or _drift(draft, keeper, note, checked):
                draft.hold(hold, note, keeper, verdict=verdict)
            else:
                draft.remove(Kind.DUPLICATE, note, keeper, verdict)


def _disputed(draft: Draft) -> dict[str, list[Note]]:
    """Map each note that is still in a conflict to the later notes that dispute it."""
    disputed = defaultdict(list)
    for older, newer, _ in draft.conflicts():
        if not is_echo(draft, newer):
            disputed[older.id].append(newer)
    return disputed


def _cannot_absorb(
    draft: Draft, keeper: Note, note: Note, disputed: dict[str, list[Note]]
) -> Hold | None:
    if hold := draft.hold_between(note, keeper, Kind.DUPLICATE):
        return hold
    if end(draft, keeper, perhaps=True) < end(draft, note):
        return _EXPIRES_FIRST
    if hold := unsaid(note, keeper):
        return hold
    if is_echo(draft, note):
        return None
    if is_echo(draft, keeper):
        return Hold(Cause.ECHO, "a note that repeats from memory never replaces the one it repeats")
    if any(rival.age_order < note.age_order for rival in disputed[keeper.id]):
        return Hold(Cause.CHAIN, "the fuller note is partly outdated, and this one is not")
    return None


def _drift(draft: Draft, keeper: Note, note: Note, checked: Counter[str]) -> Hold | None:
    """That C covers B, and B covers A, does not show that C covers A."""
    if checked[note.id] >= _MAX_CLAIMS_CHECKED:
        return Hold(Cause.CHAIN, "this note stands for many, and was tried against a richer one")
    checked[note.id] += len(draft.claims[note.id])
    hold = None
    for claim in draft.claims[note.id]:
        if normalise(claim.note.text) in (normalise(note.text), normalise(keeper.text)):
            continue
        pair = Pair.of(claim.note, keeper)
        covering = Relation.OLDER_COVERS if pair.older is keeper else Relation.NEWER_COVERS
        verdict = draft.ask(claim.note, keeper)
        covered = verdict and verdict.relation in (Relation.SAME, Relation.SILENT, covering)
        if not covered or unsaid(claim.note, keeper):
            hold = Hold(Cause.CHAIN, "this note stands for a third, which the other does not cover")
    return hold


def merge(draft: Draft) -> None:
    """Write merged text under the oldest note's id, so that no fact looks newer than it is."""
    disputed = _disputed(draft)
    for older, newer, verdict in list(draft.edges(Relation.OVERLAP)):
        keeper = draft.current(older)
        sources = [draft.by_key[key] for key in verdict.sources if key in draft.by_key]
        if not keeper or not draft.current(newer):
            continue
        if not sources or len(sources) < len(verdict.sources):
            draft.doubt("the notes overlap, and no merged text fits them", older, newer, verdict)
        elif hold := _cannot_merge(draft, keeper, sources, verdict.text, disputed):
            draft.hold(hold, newer, older, verdict=verdict)
        else:
            merged = draft.rewrite(keeper, None, verdict, sources)
            for source in sources:
                draft.remove(Kind.DUPLICATE, source, merged, verdict)


def _cannot_merge(
    draft: Draft, keeper: Note, sources: list[Note], text: str, disputed: dict[str, list[Note]]
) -> Hold | None:
    merged = keeper
    for source in sources:
        if hold := draft.hold_between(source, merged, Kind.DUPLICATE):
            return hold
        merged = replace(
            merged, payload=speakers(source.payload) | inherit(merged.payload, source.payload)
        )
    notes = [keeper, *sources]
    if hold := protection(keeper, draft.rules):
        return hold
    if any(end(draft, note, perhaps=True) != end(draft, keeper) for note in notes):
        return _EXPIRES_FIRST
    if any(disputed[note.id] for note in notes):
        return Hold(Cause.CHAIN, "one of the notes is partly outdated")
    if fault := merge_fault(text, notes):
        return Hold(Cause.REWRITE_REFUSED, f"the merged text was refused: {fault}")
    return unwritable(keeper.id, draft.rules)
