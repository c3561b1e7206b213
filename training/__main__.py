"""Train the embedded judge, calibrate it, and put the result where the package reads it."""

import argparse
import hashlib
import json
import logging
from dataclasses import asdict
from pathlib import Path

from safetensors.torch import save_file

from memclean.judges.embedded.judge import WEIGHTS
from memclean.models.bases import DEBERTA
from training.calibration import calibrate
from training.export import export_reader, export_screen
from training.manifest import hashes
from training.recipe import TEACHER, Recipe


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="work folder; allow 5 GB")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--model-dir", type=Path, help="folder that holds the base models")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)

    teacher = hashlib.sha256(TEACHER.read_bytes()).hexdigest()
    origin = {"seed": args.seed, "teacher": teacher, "training": hashes("training")}
    _claim(args.cache, origin)
    recipe = Recipe(args.cache, args.model_dir, args.seed)
    screen, heads, reader = recipe.screen(), recipe.heads(), recipe.reader()

    args.out.mkdir(parents=True, exist_ok=True)
    export_screen(screen, args.out)
    save_file(heads, args.out / "heads.safetensors")
    export_reader(DEBERTA.locate(args.model_dir), reader, args.out)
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
