"""The rounds of training. Each continues from the one before, with the data written for it."""

from __future__ import annotations

import json
import logging
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from memclean.cleaning.neighbours import Search
from training.cache import Cache, Texts
from training.corpus import DATA
from training.examples import (
    CHAINS,
    LOOSE_CHAINS,
    Example,
    mined_examples,
    pair_examples,
    thread_examples,
    timing_examples,
)
from training.fit_reader import Adapter, fit_reader, new_adapter, read, surprise
from training.fit_screen import fit_screen, hardest, load_screen
from training.fit_small_talk import fit_small_talk
from training.public import public_examples, public_facts

log = logging.getLogger(__name__)

_EASY = 0.15  # an example whose last loss was below this is mostly left out


@dataclass(frozen=True)
class Round:
    """`mined` and `memora_mined` count the negatives added that no earlier round has shown.

    `easy_share` and `hard_share` of the examples already taught are taught again. `passed_share`
    scales the chance of those that the round before could have drawn and did not, and `new_share`
    that of the rest. With no `screen_epochs`, the screen of the round before is kept.

    The screen chooses the mined negatives. With `sifted`, it chooses that many, and the reader
    keeps those of them that it gets most wrong: reading costs under half of what learning does.
    """

    rate: float
    mined: int
    memora_mined: int
    easy_share: float = 0.0
    hard_share: float = 0.0
    passed_share: float = 1.0
    new_share: float = 1.0
    screen_epochs: int = 3
    sifted: int = 0
    easy_share_of: Mapping[str, float] = field(default_factory=dict)  # for small sources
    chains: Mapping[str, float] = field(default_factory=lambda: CHAINS)


ROUNDS = (
    Round(rate=7e-4, mined=1200, memora_mined=300, chains={}),
    Round(rate=6e-4, mined=3500, memora_mined=150, easy_share=0.03, hard_share=0.4, chains={}),
    Round(
        rate=5e-4,
        mined=400,
        memora_mined=50,
        easy_share=0.07,
        hard_share=0.8,
        passed_share=0.1,
        screen_epochs=0,
        chains=CHAINS | LOOSE_CHAINS,
    ),
    Round(
        rate=3e-4,
        mined=700,
        memora_mined=30,
        easy_share=0.02,
        hard_share=0.35,
        passed_share=0,
        screen_epochs=4,
        chains=CHAINS | LOOSE_CHAINS,
    ),
    Round(
        rate=5e-4,
        mined=900,
        memora_mined=60,
        easy_share=0.02,
        hard_share=0.4,
        passed_share=0,
        screen_epochs=0,
    ),
    Round(
        rate=4e-4,
        mined=2000,
        memora_mined=120,
        easy_share=0.015,
        hard_share=0.35,
        passed_share=0,
        new_share=0.62,
        sifted=6000,
        easy_share_of={"memora": 0.3, "timing": 0.35},
    ),
    Round(
        rate=2e-4,
        mined=1300,
        memora_mined=40,
        easy_share=0.012,
        hard_share=0.2,
        passed_share=0.1,
        screen_epochs=0,
        sifted=6000,
        easy_share_of={"memora": 0.15, "timing": 0.4},
    ),
    Round(
        rate=4e-4,
        mined=2400,
        memora_mined=120,
        easy_share=0.02,
        hard_share=0.55,
        passed_share=0.3,
        new_share=0.7,
        screen_epochs=0,
        sifted=7000,
        easy_share_of={"memora": 0.3, "timing": 0.4},
    ),
    Round(
        rate=2e-4,
        mined=1400,
        memora_mined=60,
        easy_share=0.012,
        hard_share=0.2,
        passed_share=0.02,
        new_share=0.7,
        screen_epochs=4,
        sifted=5000,
        easy_share_of={"memora": 0.25, "timing": 0.35},
    ),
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
    save_file(fit_small_talk(public_facts(public), cache), folder / "small-talk.safetensors")
    return folder


def gather(number: int, cache: Cache, public: Path) -> list[Example]:
    """Return every example that a round may draw from."""
    search, chains = Search(), ROUNDS[number - 1].chains
    examples = list(public_examples(public, cache, search))
    for path in _files("threads", number):
        examples += [*thread_examples(path, chains), *mined_examples(path, cache, search)]
    for path in _files("pairs", number):
        examples += pair_examples(path)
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
    if before and not settings.screen_epochs:
        screen = load_screen(before)
    else:
        screen = fit_screen(examples, cache, settings.screen_epochs, seed)
    save_file(screen.state_dict(), folder / "screen.safetensors")

    losses = _read_losses(before)
    offered = {e.texts for e in gather(number - 1, cache, public) if e.share} if before else set()
    weighed = (_weighed(example, losses, offered, settings) for example in examples)
    lesson = [example for example in weighed if example.drawn(f"{seed}:{number}")]
    start = load_file(before / "reader.safetensors") if before else new_adapter(cache.deberta, seed)
    ours, memoras = (
        [e for e in examples if e.source == source and e.texts not in losses]
        for source in ("mined", "memora-mined")
    )
    mined = hardest(ours, screen, cache, settings.sifted or settings.mined)
    if settings.sifted:
        losses.update(_losses(start, mined, cache))
        mined.sort(key=lambda example: -losses[example.texts])
    lesson += mined[: settings.mined] + hardest(memoras, screen, cache, settings.memora_mined)
    log.info("round %d: %s", number, dict(Counter(example.source for example in lesson)))

    draft = folder / "draft.safetensors"
    adapter, new_losses = fit_reader(start, lesson, cache, settings.rate, seed + number, draft)
    losses.update(zip((example.texts for example in lesson), new_losses, strict=True))
    (folder / "losses.json").write_text(json.dumps(list(losses.items())))
    save_file(adapter, folder / "reader.safetensors")


def _weighed(
    example: Example, losses: dict[Texts, float], offered: set[Texts], settings: Round
) -> Example:
    """Spend the round on what is new or was found hard."""
    if example.texts not in losses:
        scale = settings.passed_share if example.texts in offered else settings.new_share
        return replace(example, share=example.share * scale)
    if losses[example.texts] >= _EASY:
        return replace(example, share=settings.hard_share)
    return replace(example, share=settings.easy_share_of.get(example.source, settings.easy_share))


def _losses(adapter: Adapter, examples: list[Example], cache: Cache) -> dict[Texts, float]:
    texts = [example.texts for example in examples]
    misses = surprise(torch.stack(read(adapter, texts, cache)), [e.allowed for e in examples])
    return dict(zip(texts, misses.tolist(), strict=True))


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
