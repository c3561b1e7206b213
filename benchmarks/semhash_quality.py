"""SemHash at cosine 0.88 on the labelled sets, per user, with memclean's default embedder.

python -m benchmarks.semhash_quality DIR
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from semhash import SemHash
from sentence_transformers import SentenceTransformer

from benchmarks.sets import notes_of, score
from memclean.embedding.sentences import DEFAULT_EMBEDDER


def main() -> None:
    shared, model = Path(sys.argv[1]), SentenceTransformer(DEFAULT_EMBEDDER)
    for name in ("hermes-notebook", "hard-cases", "memora-monthly", "beam-updates"):
        by_user = defaultdict(list)
        # SemHash keeps the first of each set of duplicates, so the newest goes first.
        for note in sorted(notes_of(shared, name), key=lambda n: n["created_at"], reverse=True):
            by_user[note["user_id"]].append(note)
        indexes = (SemHash.from_records(notes, ["text"], model) for notes in by_user.values())
        kept = [note for index in indexes for note in index.self_deduplicate(0.88).selected]
        print(json.dumps({"set": name, **score(shared, name, kept)}), flush=True)


if __name__ == "__main__":
    main()
