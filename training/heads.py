"""Fit the judge's small heads and their figures. The reader and the screen stay as they are."""

from __future__ import annotations

import argparse
import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from safetensors.torch import save_file

from memclean.cleaning.neighbours import Search
from memclean.judges.embedded import EmbeddedJudge, worth
from memclean.judges.embedded.cascade import Cascade
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.judge import WEIGHTS
from training.cache import Cache
from training.corpus import DATA, read_notebook, realistic_notebooks
from training.fit_outdating import fit_outdating
from training.fit_worth import fit_worth
from training.linear import Rows

_PLAIN_NOTEBOOKS = ("calibration-1", "calibration-2")
# Logits, set with a margin over the true notes that came nearest in notebooks left out.
_JUNK = 0.5
_AFTERWARDS = 0.5


def fit_heads(weights: Path, cache: Cache) -> None:
    """Write `worth.safetensors`, and the heads' figures in `calibration.json`, to the folder."""

    def meanings(texts: Sequence[str]) -> Rows:
        return torch.stack(list(map(worth.meaning, cache.token_states(texts)))).numpy()

    realistic = realistic_notebooks()
    save_file(fit_worth(realistic, meanings), weights / "worth.safetensors")

    plain = {name: read_notebook(DATA / "notebooks" / f"{name}.txt") for name in _PLAIN_NOTEBOOKS}
    search = Search().widened(EmbeddedJudge.reach)
    limits = fit_outdating(
        realistic | plain,
        lambda notes: cache.candidates(notes, search),
        Cascade(weights, cache.model_dir),
        Calibration.read(weights / "calibration.json"),
    )
    limits = replace(limits, junk=_JUNK, afterwards=_AFTERWARDS)
    (weights / "calibration.json").write_text(json.dumps(asdict(limits), indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.heads", description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="work folder; allow 1 GB")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="folder that holds the reader")
    parser.add_argument("--model-dir", type=Path, help="folder that holds the base models")
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    torch.set_num_threads(1)
    fit_heads(args.out, Cache(args.cache, args.model_dir))


if __name__ == "__main__":
    main()
