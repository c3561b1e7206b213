"""Keeps what the frozen MiniLM makes of each note, from which all but the reader learn."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor

from memclean.core.paging import pages

_SHARD = 2000


def token_states(
    texts: Iterable[str], folder: Path, encode: Callable[[Sequence[str]], list[NDArray[np.float16]]]
) -> dict[str, Tensor]:
    """Compute those that the folder lacks, in files that survive an interruption."""
    folder.mkdir(parents=True, exist_ok=True)
    held = {key: rows for file in folder.glob("*.st") for key, rows in load_file(file).items()}
    keys = {text: hashlib.sha256(text.encode()).hexdigest()[:24] for text in texts}
    for part in pages([text for text, key in keys.items() if key not in held], _SHARD):
        shard = {keys[t]: torch.tensor(rows) for t, rows in zip(part, encode(part), strict=True)}
        save_file(shard, draft := folder / f"{keys[part[0]]}.draft")
        draft.rename(draft.with_suffix(".st"))
        held |= shard
    return {text: held[key] for text, key in keys.items()}
