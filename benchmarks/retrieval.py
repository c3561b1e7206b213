"""Check that a clean does LoCoMo's questions no harm.

python -m benchmarks.quality locomo --shared DIR --work WORK
python -m benchmarks.retrieval DIR WORK/locomo-report.json

A question is a hit when one of its answer notes, or the note that absorbed one as a duplicate, is
among its user's ten nearest notes. A note that replaced an answer as outdated does not count.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.sets import read_lines
from memclean.core.plans import REMOVALS

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOP = 10


def count_hits(
    notes: list[dict[str, Any]],
    questions: list[dict[str, Any]],
    cosines: np.ndarray,
    changes: list[dict[str, Any]],
) -> int:
    removed = {change["id"] for change in changes if change["kind"] in REMOVALS}
    absorbed = {change["id"]: change["by"] for change in changes if change["kind"] == "duplicate"}
    hits = 0
    for question, row in zip(questions, cosines, strict=True):
        ranked = (notes[index] for index in np.argsort(-row))
        ids = [n["id"] for n in ranked if n["user_id"] == question["user_id"]]
        top = [note_id for note_id in ids if note_id not in removed][:TOP]
        hits += any(absorbed.get(answer, answer) in top for answer in question["answer_ids"])
    return hits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("report", type=Path)
    parser.add_argument("--users", nargs="+", help="if only these were cleaned")
    arguments = parser.parse_args()
    folder = arguments.shared / "data" / "locomo"
    notes, questions = read_lines(folder / "notes.jsonl"), read_lines(folder / "questions.jsonl")
    if arguments.users:
        notes = [row for row in notes if row["user_id"] in arguments.users]
        questions = [row for row in questions if row["user_id"] in arguments.users]
    changes = json.loads(arguments.report.read_text("utf-8"))["changes"]
    model = SentenceTransformer(EMBEDDER)
    asked = model.encode([row["question"] for row in questions], normalize_embeddings=True)
    cosines = asked @ model.encode([row["text"] for row in notes], normalize_embeddings=True).T
    result = {
        "questions": len(questions),
        "removed": len(changes),
        "hits_before": count_hits(notes, questions, cosines, []),
        "hits_after": count_hits(notes, questions, cosines, changes),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
