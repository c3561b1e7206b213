"""Clean an AI agent's Mem0 memory of duplicate, outdated and expired notes, reversibly."""

from memclean.app.asking import Ranking
from memclean.app.conversations import compact, drift
from memclean.app.explain import NoteStory, PairStory
from memclean.app.forgetting import Forgotten
from memclean.app.notebook import Notebook, open_store
from memclean.app.review import Review
from memclean.app.status import Overview
from memclean.cleaning.doubts import ReviewItem
from memclean.conversations.compaction import Compaction
from memclean.conversations.drift import Drift
from memclean.core.errors import LockedError, MemcleanError, SafetyStopError
from memclean.core.plans import Change, Plan, Skip
from memclean.core.report import Report
from memclean.exam.marking import Exam
from memclean.vault.snapshots import Snapshot

__all__ = [
    "Change",
    "Compaction",
    "Drift",
    "Exam",
    "Forgotten",
    "LockedError",
    "MemcleanError",
    "NoteStory",
    "Notebook",
    "Overview",
    "PairStory",
    "Plan",
    "Ranking",
    "Report",
    "Review",
    "ReviewItem",
    "SafetyStopError",
    "Skip",
    "Snapshot",
    "compact",
    "drift",
    "open_store",
]
