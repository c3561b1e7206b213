"""Clean an AI agent's Mem0 memory of duplicate, outdated and expired notes, reversibly."""

from memclean.app.notebook import Notebook, open_store
from memclean.core.errors import LockedError, MemcleanError, SafetyStopError
from memclean.core.plans import Change, Plan, Skip
from memclean.core.report import Report
from memclean.vault.snapshots import Snapshot

__all__ = [
    "Change",
    "LockedError",
    "MemcleanError",
    "Notebook",
    "Plan",
    "Report",
    "SafetyStopError",
    "Skip",
    "Snapshot",
    "open_store",
]
