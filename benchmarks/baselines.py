"""What the scale benchmark compares with. Each runs in a process of its own."""

import json
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import blended
from memclean.cleaning.neighbours import Search, find_pairs
from memclean.core.notes import Note
from memclean.embedding.sentences import DEFAULT_EMBEDDER

_SEARCH_SAMPLE = 10_000


def semhash(texts: list[str]) -> dict[str, object]:
    from semhash import SemHash
    from sentence_transformers import SentenceTransformer

    index = SemHash.from_records(texts, model=SentenceTransformer(DEFAULT_EMBEDDER))
    return {"kept": len(index.self_deduplicate(threshold=0.88).selected)}


def search(texts: list[str], vectors: np.ndarray, count: int) -> dict[str, object]:
    """Time memclean's whole search against exact FAISS, timed on a sample of the queries."""
    import faiss

    worded, rows = zip(*blended(texts, vectors, count), strict=True)
    notes, matrix = [Note(str(at), text) for at, text in enumerate(worded)], np.array(rows)
    began = time.perf_counter()
    pairs = find_pairs(notes, matrix, Search())
    ours = time.perf_counter() - began
    exact = faiss.IndexFlatIP(matrix.shape[1])
    exact.add(matrix)
    began = time.perf_counter()
    _, nearest = exact.search(matrix[:_SEARCH_SAMPLE], Search().neighbours + 1)
    theirs = (time.perf_counter() - began) * count / _SEARCH_SAMPLE
    found = {tuple(sorted((int(pair.older.id), int(pair.newer.id)))) for pair in pairs}
    due = [(min(a, b), max(a, b)) for a, row in enumerate(nearest.tolist()) for b in row if a != b]
    recall = sum(pair in found for pair in due) / len(due)
    return {"seconds": ours, "exact": theirs, "times_faster": theirs / ours, "recall": recall}


if __name__ == "__main__":
    name, texts_file, *rest = sys.argv[1:]
    more = (np.load(rest[0]), int(rest[1])) if rest else ()
    print(json.dumps(globals()[name](json.loads(Path(texts_file).read_text()), *more)))
