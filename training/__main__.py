"""Train the embedded judge, calibrate it, and put the result where the package reads it."""

import argparse
import json
import logging
import shutil
from dataclasses import asdict
from pathlib import Path

import torch

from memclean.judges.embedded.judge import WEIGHTS
from training.cache import Cache
from training.calibrate import Scorer, calibrate
from training.heads import fit_heads
from training.rounds import train


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("public", type=Path, help="folder that holds the public data sets")
    parser.add_argument("--cache", type=Path, required=True, help="work folder; allow 10 GB")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--model-dir", type=Path, help="folder that holds the base models")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    torch.set_num_threads(1)  # see `WORKERS`

    cache = Cache(args.cache, args.model_dir)
    folder = train(cache, args.public, args.seed)
    calibration = calibrate(Scorer(folder, cache), cache)
    args.out.mkdir(parents=True, exist_ok=True)
    for name in ("reader.safetensors", "screen.safetensors", "small-talk.safetensors"):
        shutil.copyfile(folder / name, args.out / name)
    (args.out / "calibration.json").write_text(json.dumps(asdict(calibration), indent=2) + "\n")
    fit_heads(args.out, cache)


if __name__ == "__main__":
    main()
