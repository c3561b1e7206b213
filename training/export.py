"""Write a notebook as `notes.jsonl` and `truth.jsonl`, the form that the scorer reads.

python -m training.export training/data/notebooks/fresh-1.txt FOLDER
"""

import argparse
import json
from pathlib import Path

from training.corpus import read_notebook

_LABELS = {"K": "keep", "S": "keep", "D": "duplicate", "O": "superseded", "X": "expired"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    notebook = read_notebook(args.notebook)
    repeated = {by[0] for mark, by in notebook.labels.values() if mark == "S"}
    notes, truth = [], []
    for note in notebook.notes:
        mark, by = notebook.labels[note.id]
        group = by[0] if mark == "S" else note.id if note.id in repeated else None
        by = [] if mark == "S" else by
        # Notes of one day are in order, so each gets its own second.
        created = f"{note.day}T12:{int(note.id) // 60:02}:{int(note.id) % 60:02}Z"
        notes.append({"id": note.id, "text": note.text, "created_at": created, "user_id": "user"})
        truth.append({"id": note.id, "label": _LABELS[mark], "by": by, "group": group})
    args.folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("notes.jsonl", notes), ("truth.jsonl", truth)):
        (args.folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    print(f"Clean a copy of {args.folder / 'notes.jsonl'} with --now {notebook.now}")


if __name__ == "__main__":
    main()
