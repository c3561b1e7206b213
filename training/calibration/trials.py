"""The notebooks that are never taught, with the pairs that a clean would bring to the judge."""

from dataclasses import dataclass
from pathlib import Path

from memclean.cleaning.neighbours import Search, find_pairs
from memclean.core.records import unit
from memclean.core.verdicts import Pair
from memclean.embedding.sentences import DEFAULT_EMBEDDER, sentence_model
from memclean.judges.embedded import EmbeddedJudge
from training.corpus import Mark, Notebook, read_notebook
from training.manifest import data_sets


@dataclass(frozen=True, eq=False)
class Trial:
    name: str
    is_realistic: bool
    notebook: Notebook
    pairs: list[Pair]


def trials(model_dir: Path | None) -> list[Trial]:
    embed = sentence_model(DEFAULT_EMBEDDER, model_dir)
    search = Search().widened(EmbeddedJudge.reach)
    found = []
    for data_set in data_sets("calibration"):
        for path in data_set.paths if data_set.form == "notebooks" else ():
            notebook = read_notebook(path)
            notes = [note for note in notebook.notes if notebook.marks[note.id] is not Mark.JUNK]
            pairs = find_pairs(notes, unit(embed([note.text for note in notes])), search)
            found.append(Trial(path.stem, data_set.realistic, notebook, pairs))
    return found
