"""candidates: the groups that a language model would be shown in a first round."""

from dataclasses import dataclass
from typing import Any

from memclean.app.workspace import Workspace
from memclean.cleaning.candidates import Candidates
from memclean.cleaning.neighbours import Search
from memclean.cleaning.planning.duplicates import exact_groups
from memclean.cleaning.questions.junk import JUNK
from memclean.cleaning.scopes import ScopeNotes
from memclean.core.verdicts import NO, Ask, Findings, Pass
from memclean.judges.dialogue import estimate_tokens
from memclean.judges.packing import clusters


@dataclass(frozen=True)
class Preview:
    """Each group has its `pass`, its notes' `ids` and `texts`, and its input `tokens`."""

    notes: int
    requests: int
    tokens: int
    groups: list[dict[str, Any]]


def preview(workspace: Workspace) -> Preview:
    with workspace.exclusive(), workspace.store.read() as view:
        workspace.census(view)
        reader = workspace.reader(view)
        scopes = (scope for wave in reader.waves() for scope in wave)
        groups = [group for scope in scopes for group in _groups(scope, workspace.search)]
    requests = sum(group["pass"] != Pass.EXACT for group in groups)
    return Preview(reader.count, requests, sum(group["tokens"] for group in groups), groups)


def _groups(scope: ScopeNotes, search: Search) -> list[dict[str, Any]]:
    found = [(Pass.EXACT, tuple(copies), 0) for copies in exact_groups(scope.notes)]
    # The clusters are shown as if the judge found no junk, which can only thin them out.
    sifting = [Ask(note, JUNK) for note in scope.notes]
    draft = scope.draft(Findings(note_verdicts={ask.key: NO for ask in sifting}))
    for request in clusters(Candidates(scope, search).open_work(draft)):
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
