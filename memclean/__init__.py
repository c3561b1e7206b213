"""Clean an AI agent's Mem0 memory of duplicate, outdated and expired notes, reversibly."""

from memclean.errors import LockedError, MemcleanError, SafetyStopError
from memclean.notebook import Notebook, open_store
from memclean.plans import Change, Plan, Skip
from memclean.reports.report import Report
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
