"""forget: erasing a user or a note from the state."""

import shlex
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.notes import Payload, key_of, text_parts
from memclean.vault.folder import StateFolder, states_under
from memclean.vault.forgetting import Erasure, erase, notes_kept
from memclean.vault.journal import Journal


@dataclass(frozen=True)
class Forgotten:
    """How many notes were erased from `folders`, and what is left.

    `carriers` are notes in the store that still have the note's words. `elsewhere` are state
    folders of other stores that hold some of the same notes.
    """

    erased: int
    still_in_store: int
    carriers: list[str]
    folders: list[str]
    elsewhere: list[str]


def forget(
    workspace: Workspace, user: str | None, note: str | None, confirm: Callable[[str], None]
) -> Forgotten:
    """Erase from the store's state folder, its shards', and those from before it was renamed."""
    if not note and not user:
        raise UsageError("give `user` or `note`")
    erasure = Erasure(None if note else user, note)
    with workspace.exclusive(), ExitStack() as stack:
        with workspace.store.read() as view:
            erasure.see(view.payloads())
            others, elsewhere = _other_states(workspace, erasure, _signatures(view.payloads()))
        for other in others:
            stack.enter_context(other.lock())
            stack.callback(other.close)
        if Journal(workspace.state.database).unfinished() or any(
            other.identity == workspace.store.identity and Journal(other.database).unfinished()
            for other in others
        ):
            raise MemcleanError("a run was interrupted; finish it with `clean` or `undo` first")
        still_stored, carriers = len(erasure.ids), sorted(erasure.carriers)
        states = [workspace.state, *others]
        for state in states:
            erasure.see(notes_kept(state))
        whose = f"note {note}" if note else f"user {user}"
        if elsewhere and not erasure.ids:
            raise MemcleanError(
                f"{whose} is not in {workspace.state.path}; if the store was renamed, "
                f"set `state_dir` to {shlex.quote(elsewhere[0])}"
            )
        folders = [str(state.path) for state in states]
        confirm(f"Erase {whose} ({len(erasure.ids)} notes) from {', '.join(folders)} for good?")
        for state in states:
            erase(state, erasure)
    return Forgotten(len(erasure.ids), still_stored, carriers, folders, elsewhere)


def _other_states(
    workspace: Workspace, erasure: Erasure, stored: set[int]
) -> tuple[list[StateFolder], list[str]]:
    """Return the other folders that are this store's, and the paths of those that may be."""
    chosen, ours, doubtful = workspace.settings.state_dir, [], []
    for state in states_under(chosen or platformdirs.user_data_path("memclean")):
        if state.identity == workspace.store.identity:
            ours += [state] if state.path.is_relative_to(workspace.state.path) else []
            continue
        if not any(erasure.covers(*each) for each in notes_kept(state)):
            continue
        place = Path(state.identity.rpartition("#")[0] or state.identity)
        gone = place.is_absolute() and not place.exists()
        shares_notes = not stored.isdisjoint(_signatures(notes_kept(state)))
        if gone and (shares_notes or state.path == chosen):
            ours.append(state)
        elif gone or shares_notes:
            doubtful.append(str(state.path))
    return [state for state in ours if state.path != workspace.state.path], doubtful


def _signatures(notes: Iterable[tuple[str, Payload]]) -> set[int]:
    return {key_of([note_id, text_parts(note_id, payload)[0]]) for note_id, payload in notes}
