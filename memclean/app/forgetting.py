"""forget: erasing a user or a note from the state."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from memclean.app.workspace import Workspace
from memclean.core.errors import MemcleanError, UsageError
from memclean.vault.folder import StateFolder
from memclean.vault.forgetting import Erasure, erase, notes_kept
from memclean.vault.journal import Journal


@dataclass(frozen=True)
class Forgotten:
    """How many notes were erased from the state, and how many of them the store still holds."""

    erased: int
    still_in_store: int


def forget(
    workspace: Workspace, user: str | None, note: str | None, confirm: Callable[[str], None]
) -> Forgotten:
    """Erase a user, or one note, from the state folder and from its shards'."""
    if not note and not user:
        raise UsageError("give --user or --note")
    erasure = Erasure(None if note else user, note)
    shards = [
        StateFolder(path, workspace.store.identity)
        for path in workspace.state.path.glob("shards/*")
    ]
    with workspace.exclusive(), ExitStack() as stack:
        for shard in shards:
            stack.enter_context(shard.lock())
            stack.callback(shard.close)
        states = [workspace.state, *shards]
        if any(Journal(state.database).unfinished() for state in states):
            raise MemcleanError("a run was interrupted; finish it with `clean` or `undo` first")
        with workspace.store.read() as view:
            erasure.see(view.payloads())
        still_stored = len(erasure.ids)
        for state in states:
            erasure.see(notes_kept(state))
        whose = f"note {note}" if note else f"user {erasure.user}"
        confirm(f"Erase {whose} ({len(erasure.ids)} notes) from {workspace.state.path} for good?")
        for state in states:
            erase(state, erasure)
    return Forgotten(len(erasure.ids), still_stored)
