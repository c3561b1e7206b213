"""Clean an AI agent's Mem0 memory of duplicate, outdated and expired notes, reversibly."""

from memclean.app.conversations import compact, drift
from memclean.app.notebook import Notebook, open_store
from memclean.conversations.compaction import Compaction
from memclean.conversations.drift import Drift
from memclean.core.errors import LockedError, MemcleanError, SafetyStopError
from memclean.core.plans import Change, Plan, Skip
from memclean.core.report import Report
from memclean.vault.snapshots import Snapshot

__all__ = [
    "Change",
    "Compaction",
    "Drift",
    "LockedError",
    "MemcleanError",
    "Notebook",
    "Plan",
    "Report",
    "SafetyStopError",
    "Skip",
    "Snapshot",
    "compact",
    "drift",
    "open_store",
]
