"""candidates: the groups that a language model would be shown in a first round."""

from typing import Any

from memclean.candidates.groups import clusters
from memclean.judges.dialogue import estimate_tokens
from memclean.planning.duplicates import exact_groups
from memclean.reports.report import SCHEMA
from memclean.runs.reading import Reader
from memclean.verdicts import Pass
from memclean.workspace import Workspace


def candidates(workspace: Workspace) -> dict[str, Any]:
    groups: list[dict[str, Any]] = []
    with workspace.exclusive(), workspace.store.read() as view:
        reader = Reader(workspace, view)
        for work in (work for wave in reader.waves() for work in wave):
            found = [(Pass.EXACT, tuple(copies), 0) for copies in exact_groups(work.notes)]
            for request in clusters(work.open.pairs, work.open.dated):
                found_by = request.pairs[0].found_by if request.pairs else Pass.NEIGHBOURHOOD
                found.append((found_by, request.notes, estimate_tokens(request)))
            groups += [
                {
                    "pass": found_by,
                    "ids": [note.id for note in notes],
                    "texts": [note.text for note in notes],
                    "tokens": tokens,
                }
                for found_by, notes, tokens in found
            ]
    return {
        "schema": SCHEMA,
        "notes": reader.count,
        "requests": sum(group["pass"] != Pass.EXACT for group in groups),
        "tokens": sum(group["tokens"] for group in groups),
        "groups": groups,
    }
