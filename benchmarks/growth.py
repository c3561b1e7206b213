"""How time grows with a flood of near-identical notes, and the size of state.sqlite.

python -m benchmarks.growth [flood] [state]

Times are CPU seconds of a clean, without the imports. The judges cost nothing.
"""

import json
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.label_judge import Line, ReplyingJudge, duplicate, empty_reply
from benchmarks.measuring import record, show
from benchmarks.sets import short_notes
from memclean import open_store
from memclean.core.records import unit
from memclean.core.verdicts import NO, Answer, Findings, Relation, Request, Verdict
from memclean.judges.base import Judge

_SMALL, _LARGE, _NOTEBOOK = 500, 5000, 3400


class PairJudge(Judge):
    """Says one thing of every pair, pair by pair as the embedded judge does."""

    name = fingerprint = "pairs"

    def __init__(self, relation: Relation) -> None:
        self._verdict = Verdict(relation, "As always.")

    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        for request in requests:
            if request.notes[0].id.startswith("probe-"):
                yield from ReplyingJudge(None).answer([request])
                continue
            verdicts = dict.fromkeys((pair.key for pair in request.pairs), self._verdict)
            yield Answer(request, Findings(verdicts, {ask.key: NO for ask in request.asks}))


def all_repeat_the_last(notes: list[Line]) -> dict[str, list[Line]]:
    copies = [duplicate(note["n"], notes[-1]["n"], equal=True) for note in notes[:-1]]
    return empty_reply() | {"duplicates": copies}


JUDGES = {
    "repeats, in clusters": lambda: ReplyingJudge(all_repeat_the_last),
    "repeats, in pairs": lambda: PairJudge(Relation.SAME),
    "replaces, in pairs": lambda: PairJudge(Relation.CONFLICT),
    "unrelated, in clusters": lambda: ReplyingJudge(lambda notes: empty_reply()),
}


def flood(count: int) -> Iterator[Line]:
    """One sentence with different small words, some of which the guards take to matter."""
    chance = np.random.default_rng(0)
    centre = unit(chance.normal(size=384).astype(np.float32))
    fillers = ("really", "quite", "truly", "simply", "rather", "indeed", "just", "plainly", "so")
    wordings = chance.permutation(list(product(fillers, repeat=4)))[:count]
    for number, words in enumerate(map(" ".join, wordings)):
        vector = unit(centre + chance.normal(0, 0.008, 384).astype(np.float32))
        note = record(number, f"User {words} likes short answers", vector)
        yield {"id": note.id, **note.payload, "vector": vector.astype(float).round(4).tolist()}


def clean(notes: Iterable[Line], judge: Judge) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        store, state = Path(folder, "notes.jsonl"), Path(folder, "state")
        stored = store.write_text("".join(json.dumps(note) + "\n" for note in notes))
        notebook = open_store(store, judge=judge, state_dir=state, max_remove=100, max_calls=10**6)
        began = time.process_time()
        report = notebook.clean()
        return {
            "seconds": round(time.process_time() - began, 2),
            "left": report.notes_after,
            "pairs": report.usage.pairs_judged,
            "store_megabytes": round(stored / 1e6, 1),
            "state_megabytes": round((state / "state.sqlite").stat().st_size / 1e6, 1),
        }


def floods() -> None:
    for title, judge in JUDGES.items():
        clean(flood(50), judge())  # so that imports are not counted
        small, large = (clean(flood(count), judge()) for count in (_SMALL, _LARGE))
        ratio = large["seconds"] / small["seconds"]
        show(f"flood: {title}", small=small, large=large, time_ratio=ratio)


def state() -> None:
    """The notes have no vectors, so the state also holds one for each."""
    notes = [{"id": str(at), "text": text} for at, text in enumerate(short_notes(_NOTEBOOK))]
    show("state", **clean(notes, JUDGES["unrelated, in clusters"]()))


if __name__ == "__main__":
    if "flood" in sys.argv:
        floods()
    if "state" in sys.argv:
        state()
