"""The library's face."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from memclean.app import asking, cleaning, explain, forgetting, history, recovering, telling
from memclean.app.asking import Ranking
from memclean.app.by_hand import retire
from memclean.app.examining import Questions, sit_exam
from memclean.app.explain import NoteStory, PairStory
from memclean.app.finding import id_named
from memclean.app.forgetting import Forgotten
from memclean.app.previewing import Preview, preview
from memclean.app.recovering import ConfirmRestore, VetoList
from memclean.app.review import Review
from memclean.app.settings import configure
from memclean.app.status import Overview, status
from memclean.app.workspace import Workspace
from memclean.core.plans import Plan
from memclean.core.report import Report
from memclean.exam.marking import Exam
from memclean.judges.base import Judge
from memclean.vault import snapshots
from memclean.vault.snapshots import Snapshot


def open_store(
    store: str | Path | Mapping[str, Any] | None = None,
    *,
    config: str | Path | None = None,
    judge: str | Judge | None = None,
    **settings: Any,
) -> Notebook:
    """Open a store, named as on the command line or by the dict that Mem0 is configured with.

    Keyword arguments are settings, and outrank the environment and `config`.
    """
    given, name = (judge, None) if isinstance(judge, Judge) else (None, judge)
    mem0, place = (store, None) if isinstance(store, Mapping) else (None, store)
    configuration = configure(config, {"store": place, "judge": name, **settings})
    return Notebook(Workspace(replace(configuration, mem0=mem0), given))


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

    def clean(self, *, dry_run: bool = False, plan_file: str | Path | None = None) -> Report:
        """Plan and apply. With `plan_file`, save the plan there instead of applying it."""
        file = Path(plan_file) if plan_file else None
        return cleaning.clean(self._workspace, dry_run=dry_run, plan_file=file)

    def candidates(self) -> Preview:
        """Show the groups that a language model would read first. Calls no judge."""
        return preview(self._workspace)

    def review(self) -> Review:
        """Open the few decisions that wait for a person."""
        return Review(self._workspace)

    def remember(
        self,
        text: str,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        dry_run: bool = False,
    ) -> Report:
        """Add a note and retire what it replaces. Name its scope if the store has several."""
        return cleaning.remember(
            self._workspace,
            text,
            user_id,
            agent_id,
            run_id,
            metadata=metadata or {},
            dry_run=dry_run,
        )

    def retire(self, *notes: str, dry_run: bool = False) -> Report:
        """Archive notes that are wrong, each named by its id, the start of that, or its words."""
        return retire(self._workspace, notes, dry_run=dry_run)

    def snapshot(self) -> Snapshot:
        """Take a snapshot that retention never removes."""
        return recovering.take_snapshot(self._workspace)

    def snapshots(self) -> list[Snapshot]:
        """List the snapshots, oldest first."""
        return list(map(snapshots.describe, snapshots.folders(self._workspace.state.snapshots)))

    def restore(
        self,
        snapshot: str = "latest",
        *,
        exact: bool = False,
        dry_run: bool = False,
        confirm: ConfirmRestore | None = None,
    ) -> Report:
        """Put back all that a snapshot holds; with `exact`, remove notes added since.

        `confirm` gets a preview and the changes in it that others made, and raises to refuse.
        """
        return recovering.restore(
            self._workspace, snapshot, exact=exact, dry_run=dry_run, confirm=confirm
        )

    def undo(
        self, run: str | None = None, *, note: str | None = None, dry_run: bool = False
    ) -> Report:
        """Take back a run, the latest by default, or one note's last change."""
        return recovering.undo(self._workspace, run, note, dry_run=dry_run)

    def vetoes(self, *, clear: Collection[int | str] = ()) -> VetoList:
        """List the changes that are not proposed again, after clearing these ids, or "all"."""
        return recovering.vetoes(self._workspace, list(map(str, clear)))

    def forget(
        self,
        *,
        user: str | None = None,
        note: str | None = None,
        confirm: Callable[[str], None] = lambda question: None,
    ) -> Forgotten:
        """Erase a user or a note from the state folder. `confirm` raises to refuse."""
        note = note and id_named(self._workspace, note)
        return forgetting.forget(self._workspace, user, note, confirm)

    def exam(
        self,
        questions: Questions | None = None,
        *,
        before: str | None = None,
        plan: Plan | None = None,
    ) -> Exam:
        """Put questions, a file or a list, to the store; beside a snapshot, or after a plan."""
        return sit_exam(self._workspace, questions, before, plan)

    def explain(self, note: str) -> NoteStory:
        """Tell a note's history. Name it by its id, the start of that, or its words."""
        return explain.explain_note(self._workspace, note)

    def explain_pair(self, first: str, second: str) -> PairStory:
        """Tell why two notes stay apart."""
        return explain.explain_pair(self._workspace, first, second)

    def explain_question(self, question: str, *, answer: str | None = None) -> Ranking:
        """Show what the agent recalls for a question, and the commands that would mend it."""
        return asking.explain_question(self._workspace, question, answer)

    def status(self) -> Overview:
        """Give the notebook's size and growth, the last runs, and what awaits review."""
        return status(self._workspace)

    def report(self, run: str | None = None) -> Report:
        """Load a run's report; by default the last one's."""
        return history.report_of(self._workspace, run)

    def digest(self, report: Report) -> str:
        """Tell of a run in a few plain lines, as `notify` gets them."""
        return telling.digest_of_run(self._workspace, report)

    def write_page(self, report: Report, path: str | Path | None = None) -> Path:
        """Write a report as one HTML page, by default in the state folder."""
        return telling.write_page(self._workspace, report, Path(path) if path else None)
