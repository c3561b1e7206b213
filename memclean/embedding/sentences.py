"""Vectors for finding candidates where the store holds none. They are never written to it."""

import gc
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from memclean.errors import MemcleanError
from memclean.notes import Note, Scope
from memclean.records import Vector, unit
from memclean.state.caches import VectorCache
from memclean.stores.base import pages

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_CHECKPOINT = 2048

Progress = Callable[[str, int, int], None]


def quiet_libraries() -> None:
    """Cron mails whatever is printed."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")


def sentence_model(name: str) -> Any:
    quiet_libraries()
    from sentence_transformers import SentenceTransformer

    with suppress(OSError, ValueError):  # a model already downloaded needs no network
        return SentenceTransformer(name, local_files_only=True)
    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise MemcleanError(f"cannot load the embedder {name}: {cause}") from error


def sentence_vectors(
    notes: Sequence[Note], model: str, cached: VectorCache, progress: Progress
) -> list[Vector]:
    texts: dict[Scope, set[str]] = defaultdict(set)
    for note in notes:
        texts[note.scope].add(note.text)
    known = {
        (scope, text): vector
        for scope, wanted in texts.items()
        for text, vector in cached.load(scope, wanted).items()
    }
    missing = sorted(
        {(n.scope, n.text) for n in notes} - known.keys(), key=lambda k: (len(k[1]), k)
    )
    encoder: Any = sentence_model(model) if missing else None
    for done, page in enumerate(pages(missing, _CHECKPOINT)):
        progress("Embedding", done * _CHECKPOINT, len(missing))
        rows = encoder.encode([text for _, text in page], show_progress_bar=False)
        fresh = dict(zip(page, unit(rows), strict=True))
        cached.save(fresh)
        known |= fresh
    if missing:  # the model has reference cycles, and on a small machine the judge needs the room
        del encoder
        gc.collect()
    return [known[note.scope, note.text] for note in notes]
