"""Feed a notebook to the cleaner a fortnight at a time, and count what each morning asks.

python -m benchmarks.mornings NOTES.jsonl
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from benchmarks.sets import read_lines, write_lines
from memclean import open_store
from memclean.core.times import parse_time

FORTNIGHT = timedelta(days=14)


def mornings(notes: list[dict[str, Any]], work: Path, **settings: Any) -> Iterator[dict[str, Any]]:
    """Nobody answers, so a decision is new only on the first morning that it is shown."""
    store = write_lines(work / "notes.jsonl", [])
    now, asked = min(parse_time(note["created_at"]) for note in notes), set()
    while notes:
        now += FORTNIGHT
        arrived = [note for note in notes if parse_time(note["created_at"]) < now]
        notes = [note for note in notes if note not in arrived]
        write_lines(store, [*read_lines(store), *arrived])
        notebook = open_store(store, state_dir=work / "state", now=now, **settings)
        report = notebook.clean()
        items = {item.name for item in notebook.review().items}
        yield {
            "day": str(now.date()),
            "notes": report.notes_after,
            "decisions": len(items),
            "new_decisions": len(items - asked),
            "doubts_left_out": report.doubts_left_out,
            "digest": notebook.digest(report),
        }
        asked |= items


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for morning in mornings(read_lines(Path(sys.argv[1])), Path(folder)):
            print(json.dumps(morning, ensure_ascii=False), flush=True)
