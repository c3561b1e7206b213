"""Finding the note that a person names."""

from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError
from memclean.core.notes import Note, read_note, text_of
from memclean.language.letters import fold

_NOTES_OFFERED = 5


def find_note(workspace: Workspace, name: str) -> tuple[Note, bool]:
    """Find a note by id, the start of one, or words of its text; and say if it is in the store."""
    with workspace.store.read() as view:
        live = {
            n: p
            for n, p in view.payloads()
            if p in workspace.selection and _hit(name, n, text_of(p))
        }
    notes = {n: read_note(n, payload, workspace.settings.scope) for n, payload in live.items()}
    for row in workspace.journal.all_rows():
        text = row.detail["text"] or row.detail["new_text"]
        if workspace.settings.user in (None, row.user) and _hit(name, row.id, text):
            notes.setdefault(row.id, Note(row.id, text))
    whole = [note for note in notes.values() if fold(note.text) == fold(name)]
    found = [notes[name]] if name in notes else whole or list(notes.values())
    if not found:
        raise MemcleanError(f"no note in the store or the archive matches {name!r}")
    if len(found) > 1:
        offered = [f"{note.id}  {note.text}" for note in found[:_NOTES_OFFERED]]
        raise MemcleanError(f"{len(found)} notes match {name!r}; give more words or an id", offered)
    with workspace.store.read() as view:
        for note_id, payload in () if found[0].id in live else view.payloads():
            if note_id == found[0].id:  # it was matched by an earlier text
                return read_note(note_id, payload, workspace.settings.scope), True
    return found[0], found[0].id in live


def _hit(name: str, note_id: str, text: str) -> bool:
    return note_id.startswith(name) or all(word in fold(text) for word in fold(name).split())
