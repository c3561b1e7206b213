"""candidates: the groups that a language model would be shown in a first round."""

from typing import Any

from memclean.app.workspace import Workspace
from memclean.cleaning.planning.duplicates import exact_groups
from memclean.cleaning.reading import Reader
from memclean.core.report import SCHEMA
from memclean.core.verdicts import Pass
from memclean.judges.dialogue import estimate_tokens
from memclean.judges.packing import clusters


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
