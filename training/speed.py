"""Time a first clean against plain NLI over the same candidate pairs.

python -m training.speed NOTES.jsonl REPORT.json

The clean is a dry run on the first 3,370 notes, taken user by user; its report goes to REPORT.json.
Plain NLI is the library's fp32 model on a sample of the pairs, read once in length-sorted batches.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

from memclean.judges.embedded.bases import READER_BASE

NOTES = 3370
SAMPLE = 256
BATCH = 32


def plain_nli_rate(pairs: list[tuple[str, str]]) -> float:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(READER_BASE.repo)
    model = AutoModelForSequenceClassification.from_pretrained(READER_BASE.repo).float()
    pairs = sorted(pairs, key=lambda pair: len(tokenizer(*pair).input_ids))
    batches = [
        tokenizer(pairs[at : at + BATCH], padding=True, return_tensors="pt")
        for at in range(0, len(pairs), BATCH)
    ]
    with torch.no_grad():
        model(**batches[0])  # the first call also pays for touching the weights
        started = time.perf_counter()
        for batch in batches:
            model(**batch)
    return len(pairs) / (time.perf_counter() - started)


def sample_pairs(rows: list[dict[str, str]], work: Path) -> list[tuple[str, str]]:
    """Sample the first user's candidate pairs."""
    from memclean.candidates.neighbours import Search
    from memclean.notes import read_note
    from training.cache import Cache

    _, first = next(groupby(rows, key=lambda row: row["user_id"]))
    pairs = Cache(work).candidates([read_note(row["id"], row) for row in first], Search())
    return [(pair.newer.text, pair.older.text) for pair in random.Random(0).sample(pairs, SAMPLE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path)
    parser.add_argument("report", type=Path)
    args = parser.parse_args()
    rows = [json.loads(line) for line in args.notes.read_text("utf-8").splitlines()]
    rows = sorted(rows, key=lambda row: row["user_id"])[:NOTES]
    with tempfile.TemporaryDirectory() as work:
        store = Path(work) / "notes.jsonl"
        store.write_text("".join(json.dumps(row) + "\n" for row in rows))
        clean = ["clean", str(store), "--judge", "embedded", "--state-dir", f"{work}/state"]
        flags = ["--dry-run", "--json", "--max-remove", "100", "--skip", "expired"]
        started = time.perf_counter()
        report = subprocess.check_output([sys.executable, "-m", "memclean", *clean, *flags])
        seconds = time.perf_counter() - started
        args.report.write_bytes(report)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        rate = plain_nli_rate(sample_pairs(rows, Path(work)))
    pairs = json.loads(report)["usage"]["pairs_judged"]
    result = {
        "notes": len(rows),
        "pairs": pairs,
        "seconds": round(seconds),
        "peak_mb": peak // 1024,
    }
    result |= {"nli_pairs_per_second": round(rate, 1), "speed_up": round(pairs / rate / seconds, 1)}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
