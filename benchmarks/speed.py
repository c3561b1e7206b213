"""The default judge's time and memory on realistic notes, as whole processes.

python -m benchmarks.speed [release] [nights]

`release` times a first clean against the first release's, which it takes from git. `nights` puts
the realistic notebooks into one user's Qdrant folder, and cleans it three times.
"""

import argparse
import subprocess
import tempfile
import uuid
from pathlib import Path

from benchmarks.measuring import Run, add_points, new_qdrant, show, timed
from benchmarks.sets import REALISTIC, notes_of, read_lines, write_lines
from memclean.core.records import Record, unit
from memclean.embedding.sentences import DEFAULT_EMBEDDER, sentence_model
from training.manifest import data_sets

_ROOT = Path(__file__).parents[1]
_FIRST_RELEASE = "2c5584f"
_COMPARED = ("homelab-notebook", "coder-notebook")
_NOTEBOOK, _NIGHT = 3000, 200


def clean(store: Path, state: Path, code: Path = _ROOT) -> Run:
    flags = ("--state-dir", state, "--now", "2026-12-20", "--max-remove", 100, "--json")
    return timed("-m", "memclean", "clean", store, *flags, folder=code)


def _cost(run: Run) -> dict[str, object]:
    spent = {"seconds": run.seconds, "cpu_seconds": run.cpu_seconds, "megabytes": run.megabytes}
    return spent | {"pairs": run.printed["usage"]["pairs_judged"]}


def release(work: Path) -> None:
    archive = subprocess.check_output(["git", "archive", _FIRST_RELEASE, "memclean"], cwd=_ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=work, check=True)

    def first_clean(name: str, code: Path, count: int | None = None) -> Run:
        folder = Path(tempfile.mkdtemp(dir=work))
        store = write_lines(folder / "notes.jsonl", notes_of(None, name)[:count])
        return clean(store, folder / "state", code)

    for code in (work, _ROOT):
        first_clean(_COMPARED[0], code, 5)  # so that no download or cold disk is timed
    for name in _COMPARED:
        then, now = (first_clean(name, code) for code in (work, _ROOT))
        ratios = {
            "times_faster": then.seconds / now.seconds,
            "times_less_cpu": then.cpu_seconds / now.cpu_seconds,
        }
        show(name, first_release=_cost(then), now=_cost(now), **ratios)


def nights(work: Path) -> None:
    """The judge was taught none of these notes."""
    notes = [note for name in REALISTIC for note in notes_of(None, name)]
    for data_set in data_sets("calibration"):
        for folder in data_set.paths if data_set.realistic else ():
            notes += read_lines(folder / "notes.jsonl")
    notes = sorted(notes[: _NOTEBOOK + _NIGHT], key=lambda note: note["created_at"])
    vectors = unit(sentence_model(DEFAULT_EMBEDDER)([note["text"] for note in notes]))
    records = [
        Record(
            str(uuid.UUID(int=number)),
            {"data": note["text"], "user_id": "user", "created_at": note["created_at"]},
            vector,
        )
        for number, (note, vector) in enumerate(zip(notes, vectors, strict=True))
    ]
    store = new_qdrant(work / "qdrant")
    added = {"first clean": records[:-_NIGHT], "next night": records[-_NIGHT:], "idle night": []}
    for title, new in added.items():
        run = clean(add_points(store, new), work / "state")
        show(title, notes=run.printed["notes_before"], **_cost(run))


def main() -> None:
    parts = {"release": release, "nights": nights}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], metavar="PART")
    for part in parser.parse_args().parts or parts:
        with tempfile.TemporaryDirectory() as work:
            parts[part](Path(work))


if __name__ == "__main__":
    main()
