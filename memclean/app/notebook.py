"""The library's face."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from memclean.app import cleaning, recovering
from memclean.app.settings import configure
from memclean.app.workspace import Workspace
from memclean.core.plans import Plan
from memclean.core.report import Report
from memclean.vault import snapshots
from memclean.vault.snapshots import Snapshot


def open_store(
    store: str | Path | None = None, *, config: str | Path | None = None, **settings: Any
) -> Notebook:
    """Open a store. Keyword arguments are settings, and outrank the environment and `config`."""
    return Notebook(Workspace(configure(config, {"store": store, **settings})))


class Notebook:
    """A store and its state folder, as returned by `open_store`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @property
    def state_dir(self) -> Path:
        return self._workspace.state.path

    def plan(self) -> Plan:
        """Work out what a clean would do, without touching the store."""
        return cleaning.plan(self._workspace)

    def apply(self, plan: Plan, *, approve: bool = False) -> Report:
        """Make the plan's changes whose notes have not moved; with `approve`, held ones too."""
        return cleaning.apply(self._workspace, plan, approve=approve)

    def clean(self, *, dry_run: bool = False) -> Report:
        """Plan and apply."""
        return cleaning.clean(self._workspace, dry_run=dry_run)

    def remember(
        self,
        text: str,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
    ) -> Report:
        """Add a note and retire what it replaces. Name its scope if the store has several."""
        return cleaning.remember(self._workspace, text, user_id, agent_id, run_id)

    def snapshot(self) -> Snapshot:
        """Take a snapshot that retention never removes."""
        return recovering.take_snapshot(self._workspace)

    def snapshots(self) -> list[Snapshot]:
        """List the snapshots, oldest first."""
        return list(map(snapshots.describe, snapshots.folders(self._workspace.state.snapshots)))

    def restore(
        self, snapshot: str = "latest", *, exact: bool = False, dry_run: bool = False
    ) -> Report:
        """Put back all that a snapshot holds; with `exact`, remove notes added since."""
        return recovering.restore(self._workspace, snapshot, exact=exact, dry_run=dry_run)

    def undo(
        self, run: str | None = None, *, note: str | None = None, dry_run: bool = False
    ) -> Report:
        """Take back a run, the latest by default, or one note's last change."""
        return recovering.undo(self._workspace, run, note, dry_run=dry_run)
