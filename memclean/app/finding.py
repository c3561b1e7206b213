"""Finding the note that a person names: by its id, the start of that, or its words."""

import re
from collections.abc import Collection, Iterable, Sequence

from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.notes import Note, read_note
from memclean.language.letters import fold, is_unspaced
from memclean.vault.journal import Row, Status

_NOTES_OFFERED = 5


def find_note(workspace: Workspace, name: str) -> tuple[Note, bool]:
    """Return the note, by its present text or an earlier one, and whether it is in the store."""
    stored = _stored(workspace)
    found = _only(name, _named(name, [*stored.values(), *_earlier(workspace.rows())]))
    return stored.get(found.id, found), found.id in stored


def find_stored(workspace: Workspace, name: str) -> Note:
    stored = _stored(workspace)
    found = _named(name, [*stored.values(), *_earlier(workspace.rows(), but=stored)], stored)
    if (note := _only(name, found)).id not in stored:
        raise MemcleanError(f"{note.id} is not in the store: it is already archived")
    return note


def id_named(workspace: Workspace, name: str) -> str:
    """Prefer a note that a run has changed. A name that matches nothing is taken for an id."""
    rows = workspace.rows()
    changed = {row.id for row in rows if row.status is Status.DONE}
    found = _named(name, [*_stored(workspace).values(), *_earlier(rows)], changed)
    return _only(name, found).id if found else name


def _stored(workspace: Workspace) -> dict[str, Note]:
    with workspace.store.read() as view:
        selected = ((n, p) for n, p in view.payloads() if p in workspace.selection)
        return {n: read_note(n, payload, workspace.settings.scope) for n, payload in selected}


def _earlier(rows: Iterable[Row], but: Collection[str] = ()) -> list[Note]:
    return [Note(r.id, r.own_text or r.detail["new_text"]) for r in rows if r.id not in but]


def _named(name: str, notes: Sequence[Note], preferred: Collection[str] = ()) -> list[Note]:
    if not name.strip():
        raise UsageError("name a note by its id, the start of that, or its words")
    found = [note for note in notes if note.id == name]
    if not found and not _is_a_whole_id(name, notes):
        patterns = [_word_start(word) for word in fold(name).split()]
        found = [note for note in notes if fold(name) in (fold(note.text), fold(note.whole))] or [
            note
            for note in notes
            if note.id.startswith(name) or all(p.search(fold(note.text)) for p in patterns)
        ]
    found = [note for note in found if note.id in preferred] or found
    return list({note.id: note for note in reversed(found)}.values())[::-1]


def _is_a_whole_id(name: str, notes: Iterable[Note]) -> bool:
    """Once "note-1" is gone, its id must not pass for the start of "note-10", or for a word."""
    return bool(re.fullmatch(r"\S*\d\S*", name)) and any(len(n.id) == len(name) for n in notes)


def _word_start(word: str) -> re.Pattern[str]:
    return re.compile(r"(?<!\w)" * (not is_unspaced(word)) + re.escape(word))


def _only(name: str, found: Sequence[Note]) -> Note:
    if not found:
        raise MemcleanError(f"no note in the store or the archive matches {name!r}")
    if len(found) > 1:
        offered = [f"{note.id}  {note.text}" for note in found[:_NOTES_OFFERED]]
        raise MemcleanError(f"{len(found)} notes match {name!r}; give more words or an id", offered)
    return found[0]
