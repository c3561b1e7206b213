"""Vectors for finding candidates where the store holds none. They are never written to it."""

import gc
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from memclean.core.errors import MemcleanError
from memclean.core.notes import Note, Scope
from memclean.core.paging import Progress, pages
from memclean.core.records import Vector, unit
from memclean.language.sentences import sentences
from memclean.models.bases import MINILM

DEFAULT_EMBEDDER = MINILM.repo
_CHECKPOINT = 2048

Embed = Callable[[list[str]], Vector]


def quiet_libraries() -> None:
    """Cron mails whatever is printed."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")


def sentence_model(name: str, model_dir: Path | None = None) -> Embed:
    quiet_libraries()
    if name == DEFAULT_EMBEDDER:  # the library takes longer to import than a night's notes to read
        from memclean.models.minilm import shared_minilm

        # The judge reads a long note by sentences too, and so finds them read already.
        return partial(shared_minilm(MINILM.locate(model_dir)).vectors, cut=sentences)
    return partial(_library_model(name).encode, show_progress_bar=False)


def _library_model(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    with suppress(OSError, ValueError):  # a model already downloaded needs no network
        return SentenceTransformer(name, local_files_only=True)
    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise MemcleanError(f"cannot load the embedder {name}: {cause}") from error


class VectorShelf(Protocol):
    """Where one model's vectors are kept between runs."""

    def load(self, scope: Scope, texts: Iterable[str]) -> dict[str, Vector]: ...

    def save(self, vectors: Mapping[tuple[Scope, str], Vector]) -> dict[tuple[Scope, str], Vector]:
        """Return the vectors as they will be loaded."""

    def keep_only(self, scope: Scope, texts: Iterable[str]) -> None: ...


@dataclass(frozen=True)
class SentenceEmbedder:
    """`named` says that the user chose the model, so that it outranks stored vectors."""

    model: str
    named: bool
    model_dir: Path | None
    shelf: VectorShelf
    progress: Progress

    def load(self) -> Embed:
        return sentence_model(self.model, self.model_dir)

    def vectors(self, notes: Sequence[Note]) -> list[Vector]:
        texts: dict[Scope, set[str]] = defaultdict(set)
        for note in notes:
            texts[note.scope].add(note.text)
        known = {
            (scope, text): vector
            for scope, wanted in texts.items()
            for text, vector in self.shelf.load(scope, wanted).items()
        }
        if missing := {(note.scope, note.text) for note in notes} - known.keys():
            for fresh in self._embedded(sorted(missing, key=lambda key: (len(key[1]), key))):
                known |= self.shelf.save(fresh)
            if self.model != DEFAULT_EMBEDDER:
                gc.collect()  # a library's model has cycles, and the judge needs the room
        return [known[note.scope, note.text] for note in notes]

    def _embedded(
        self, wanted: Sequence[tuple[Scope, str]]
    ) -> Iterator[dict[tuple[Scope, str], Vector]]:
        embed = self.load()
        for done, page in enumerate(pages(wanted, _CHECKPOINT)):
            self.progress("Embedding", done * _CHECKPOINT, len(wanted))
            yield dict(zip(page, unit(embed([text for _, text in page])), strict=True))
