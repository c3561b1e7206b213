"""Getting a journal back when state.sqlite is lost or damaged."""

import sqlite3
from collections import deque
from collections.abc import Callable
from contextlib import closing
from itertools import groupby

from memclean.core.plans import Kind
from memclean.vault import archive
from memclean.vault.folder import DamagedDatabaseError, StateFolder, is_damage
from memclean.vault.journal import Journal, Status
from memclean.vault.past import Past
from memclean.vault.vetoing import vetoes_for


def set_aside_if_damaged(state: StateFolder, warn: Callable[[str], None]) -> None:
    if not _is_sound(state):
        state.close()
        state.database_file.replace(state.damaged_file)
        warn(
            f"{state.database_file} was damaged, and is now {state.damaged_file.name}; "
            "cached verdicts and the vetoes from `review` are lost"
        )


def _is_sound(state: StateFolder) -> bool:
    try:
        journal = Journal(state.database)
        deque((*journal.runs(), *journal.vetoes()), 0)
        deque(journal.all_rows(), 0)
        return state.database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    except (DamagedDatabaseError, ValueError, TypeError):
        return False
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return False
        raise


def rebuild_if_lost(state: StateFolder, warn: Callable[[str], None]) -> None:
    """Take each archived edit as made. Undo checks the record anyway, before it acts."""
    journal = Journal(state.database)
    if next(journal.all_rows(), None) or not state.archive.exists():
        return
    known = {run.id for run in journal.runs()}
    with closing(journal.copy()) as draft:
        for run, entries in groupby(archive.sound_edits(state.archive, warn), lambda e: e[0]):
            if run in known:
                continue
            known.add(run)
            edits = list({(edit.table, edit.id): edit for _, edit in entries}.values())
            back = any(e.reverts or e.change.kind in (Kind.RESTORED, Kind.REMOVED) for e in edits)
            draft.add_run(run, "undo" if back else "clean", {})
            draft.begin(run, edits, [])
            draft.end(run, edits)
        if rows := list(draft.all_rows()):
            undone = [row for row in rows if row.status is Status.UNDONE]
            draft.add_vetoes(max(known), vetoes_for(Past(draft, state.archive, warn), undone))
            draft.overwrite(journal)  # in one transaction, so a crash leaves no half of it
            warn("the journal was lost, and has been rebuilt from the archive")
