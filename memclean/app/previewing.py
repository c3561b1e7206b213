"""candidates: the groups that a language model would be shown, if it found nothing in them."""

from dataclasses import dataclass
from typing import Any

from memclean.app.workspace import Workspace
from memclean.cleaning.candidates import Candidates
from memclean.cleaning.neighbours import Search
from memclean.cleaning.planning.duplicates import exact_groups
from memclean.cleaning.scopes import ScopeNotes
from memclean.core.verdicts import Findings, Pass
from memclean.judges.dialogue import estimate_tokens
from memclean.judges.grouping import clusters
from memclean.judges.remote import room_for_notes, usual_context


@dataclass(frozen=True)
class Preview:
    """Each group has its `pass`, its notes' `ids` and `texts`, and its `tokens`, in and out."""

    notes: int
    requests: int
    tokens: int
    groups: list[dict[str, Any]]


def preview(workspace: Workspace) -> Preview:
    context = workspace.settings.context or usual_context(workspace.settings.base_url)
    with workspace.exclusive(), workspace.store.read() as view:
        workspace.census(view)
        reader = workspace.reader(view)
        scopes = (scope for wave in reader.waves() for scope in wave)
        groups = [group for scope in scopes for group in _groups(scope, workspace.search, context)]
    requests = sum(group["pass"] != Pass.EXACT for group in groups)
    return Preview(reader.count, requests, sum(group["tokens"] for group in groups), groups)


def _groups(scope: ScopeNotes, search: Search, context: int) -> list[dict[str, Any]]:
    found = [(Pass.EXACT, tuple(copies), 0) for copies in exact_groups(scope.notes)]
    work = Candidates(scope, search, in_groups=True).open_work(scope.draft(Findings()))
    for request in clusters(work, room=room_for_notes(context, work.questions)):
        found_by = request.pairs[0].found_by if request.pairs else Pass.NEIGHBOURHOOD
        found.append((found_by, request.notes, estimate_tokens(request)))
    return [
        {
            "pass": found_by,
            "ids": [note.id for note in notes],
            "texts": [note.text for note in notes],
            "tokens": tokens,
        }
        for found_by, notes, tokens in found
    ]
