"""review.json: the doubts that wait for a person, whichever run raised them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from memclean.core.annotations import hashed
from memclean.core.files import write_json
from memclean.core.formats import FORMAT, load, read_versioned
from memclean.core.masking import masked_data, without_keys
from memclean.core.notes import Note
from memclean.core.plans import Skip


@dataclass(frozen=True)
class _Queue:
    doubts: tuple[Skip, ...]
    format: int = FORMAT


def read_queue(path: Path) -> list[Skip]:
    return list(load(_Queue, read_versioned(path), path).doubts)


def write_queue(path: Path, doubts: Iterable[Skip]) -> None:
    write_json(path, _Queue(tuple(doubts)))


def sealed(doubt: Skip) -> Skip:
    """The queue keeps a hash in the place of each text, to notice that a note has changed."""
    return replace(masked_data(doubt), texts=tuple(map(_seal, doubt.texts)))


def is_about(doubt: Skip, notes: Iterable[Note]) -> bool:
    """Tell whether the notes still say what they said when the sealed doubt was raised."""
    seen = zip(notes, doubt.texts, strict=False)
    return all(seal in (_seal(note.text), _seal(note.whole)) for note, seal in seen)


def _seal(text: str) -> str:
    return hashed(without_keys(text))
