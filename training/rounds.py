"""The rounds of training. Each continues from the one before, with the data written for it."""

from __future__ import annotations

import json
import logging
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from safetensors.torch import load_file, save_file

from memclean.candidates.neighbours import Search
from training.cache import Cache, Texts
from training.corpus import DATA
from training.examples import Example, mined_examples, thread_examples, timing_examples
from training.fit_reader import fit_reader, new_adapter
from training.fit_screen import fit_screen, hardest
from training.public import public_examples

log = logging.getLogger(__name__)

_EASY = 0.15  # an example whose last loss was below this is mostly left out


@dataclass(frozen=True)
class Round:
    """`mined` and `memora_mined` count the negatives added that no earlier round has shown."""

    rate: float
    mined: int
    memora_mined: int
    easy_share: float = 0.0
    search: Search = Search(neighbours=8, word_neighbours=4)  # noqa: RUF009 (it is frozen)


ROUNDS = (
    Round(rate=7e-4, mined=1400, memora_mined=300, search=Search(neighbours=10, word_neighbours=3)),
    Round(rate=5e-4, mined=800, memora_mined=120, easy_share=0.08),
    Round(rate=3e-4, mined=500, memora_mined=60, easy_share=0.04),
)


def train(cache: Cache, public: Path, seed: int) -> Path:
    """Run the rounds that have not finished, and return the folder of the last one's weights."""
    folder = None
    for number, settings in enumerate(ROUNDS, 1):
        before, folder = folder, cache.folder / f"seed-{seed}" / f"round-{number}"
        if not (folder / "reader.safetensors").exists():
            folder.mkdir(parents=True, exist_ok=True)
            _run(number, settings, before, folder, cache, public, seed)
    assert folder
    return folder


def gather(number: int, cache: Cache, public: Path) -> list[Example]:
    """Return every example that a round may draw from."""
    search = ROUNDS[number - 1].search
    examples = list(public_examples(public, cache, search))
    for path in _files("threads", number):
        examples += [*thread_examples(path), *mined_examples(path, cache, search)]
    for path in _files("timing", number):
        examples += timing_examples(path)
    return list({example.texts: example for example in examples}.values())


def _run(
    number: int,
    settings: Round,
    before: Path | None,
    folder: Path,
    cache: Cache,
    public: Path,
    seed: int,
) -> None:
    examples = gather(number, cache, public)
    screen = fit_screen(examples, cache, seed)
    save_file(screen.state_dict(), folder / "screen.safetensors")

    losses = _read_losses(before)
    lesson = [e for e in examples if _weighed(e, losses, settings).drawn(f"{seed}:{number}")]
    for source, count in (("mined", settings.mined), ("memora-mined", settings.memora_mined)):
        unseen = [e for e in examples if e.source == source and e.texts not in losses]
        lesson += hardest(unseen, screen, cache, count)
    log.info("round %d: %s", number, dict(Counter(example.source for example in lesson)))

    start = load_file(before / "reader.safetensors") if before else new_adapter(cache.deberta, seed)
    draft = folder / "draft.safetensors"
    adapter, new_losses = fit_reader(start, lesson, cache, settings.rate, seed + number, draft)
    losses.update(zip((example.texts for example in lesson), new_losses, strict=True))
    (folder / "losses.json").write_text(json.dumps(list(losses.items())))
    save_file(adapter, folder / "reader.safetensors")


def _weighed(example: Example, losses: dict[Texts, float], settings: Round) -> Example:
    """Spend the round on what is new or was found hard."""
    if example.texts not in losses:
        return example
    return replace(example, share=settings.easy_share if losses[example.texts] < _EASY else 1.0)


def _read_losses(folder: Path | None) -> dict[Texts, float]:
    rows = json.loads((folder / "losses.json").read_text()) if folder else []
    return {tuple(texts): loss for texts, loss in rows}


def _files(kind: str, number: int) -> list[Path]:
    """A file named `roundN-...` joins in round N, and any other in the first."""
    return [
        path
        for path in sorted((DATA / kind).glob("*.txt"))
        if int((re.findall(r"^round(\d+)-", path.name) or [1])[0]) <= number
    ]
