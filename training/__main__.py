"""Train the embedded judge, calibrate it, and put the result where the package reads it."""

import argparse
import json
import logging
from dataclasses import asdict
from pathlib import Path

from memclean.judges.embedded.judge import WEIGHTS
from memclean.models.bases import MINILM
from memclean.models.minilm import GRAPH
from training.manifest import hashes
from training.recipe import Recipe


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="work folder; allow 1 GB")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--model-dir", type=Path, help="folder that holds the base models")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--train-only", action="store_true", help="stop when the GPU's work is done"
    )
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)

    origin = {"seed": args.seed, "training": hashes("training")}
    _claim(args.cache, origin)
    student = Recipe(args.cache, args.model_dir, args.seed).student()
    if args.train_only:
        return

    # A machine that only trains need not have what these import.
    from training.calibration import calibrate
    from training.export import export_embedder, export_judge

    args.out.mkdir(parents=True, exist_ok=True)
    export_embedder(MINILM.locate(args.model_dir), GRAPH)
    export_judge(student, MINILM.locate(args.model_dir), args.out)
    _write(args.out / "calibration.json", asdict(calibrate(args.out, args.model_dir)))
    _write(args.out / "origin.json", origin | {"calibration": hashes("calibration")})


def _claim(cache: Path, origin: dict[str, object]) -> None:
    """Refuse to resume from steps that were run on other data."""
    cache.mkdir(parents=True, exist_ok=True)
    if not (path := cache / "origin.json").exists():
        _write(path, origin)
    if json.loads(path.read_text("utf-8")) != origin:
        raise SystemExit(
            f"{cache} was filled from other data or another seed; name an empty folder"
        )


def _write(path: Path, content: dict[str, object]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
