"""Which notes of one scope should meet: look-alikes by cosine, and neighbours by rank."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from memclean.notes import Note
from memclean.verdicts import Pair, Pass
from memclean.wording import words

Vectors = NDArray[np.float32]

_EXACT_SEARCH_LIMIT = 12_000
_STEM = 5  # a word's first letters survive inflection, and often translation
_RARE_WORD_NOTES = 40
_WORD_BLOCK = 4096


@dataclass(frozen=True)
class Search:
    """Thresholds, and how many neighbours each note gets. The counts cap every pass."""

    twins: float = 0.88
    near: float = 0.80
    neighbours: int = 8
    word_neighbours: int = 4
    neighbourhood: bool = True

    def pass_at(self, cosine: float) -> Pass:
        if cosine >= self.twins:
            return Pass.TWINS
        return Pass.NEAR if cosine >= self.near else Pass.NEIGHBOURHOOD


def find_pairs(notes: Sequence[Note], vectors: Vectors, search: Search) -> list[Pair]:
    """Return the candidate pairs, likeliest first. `vectors` has one unit row per note."""
    if len(notes) < 2:
        return []
    cosines, nearest = nearest_by_meaning(vectors, search.neighbours + 1)
    wanted = (nearest >= 0) & (nearest != np.arange(len(notes))[:, None])
    if not search.neighbourhood:
        wanted &= cosines >= min(search.near, search.twins)
    left, right = np.nonzero(wanted)[0], nearest[wanted]
    found = dict(
        zip(
            zip(np.minimum(left, right).tolist(), np.maximum(left, right).tolist(), strict=True),
            cosines[wanted].tolist(),
            strict=True,
        )
    )
    if search.neighbourhood and len(notes) > search.neighbours + 1:
        for a, b in nearest_by_words([note.text for note in notes], search.word_neighbours):
            if (edge := (min(a, b), max(a, b))) not in found:
                found[edge] = float(vectors[a] @ vectors[b])
    return [
        Pair.of(notes[a], notes[b], search.pass_at(cosine), cosine)
        for (a, b), cosine in sorted(found.items(), key=lambda item: -item[1])
    ]


def nearest_by_meaning(vectors: Vectors, count: int) -> tuple[Vectors, NDArray[np.int64]]:
    """Return each row's cosines with its nearest rows, and their indices (-1 where none)."""
    import faiss

    size, width = vectors.shape
    index = faiss.IndexFlatIP(width)
    if size > _EXACT_SEARCH_LIMIT:
        # Inverted lists build the same way every time; a threaded HNSW graph would offer new
        # pairs each night, and the store would never settle.
        lists = faiss.IndexIVFFlat(index, width, int(2 * size**0.5), faiss.METRIC_INNER_PRODUCT)
        lists.cp.max_points_per_centroid = 48
        lists.train(vectors)
        lists.nprobe = 16
        lists.add(vectors)
        return lists.search(vectors, count)
    index.add(vectors)
    return index.search(vectors, min(count, size))


@lru_cache(maxsize=1 << 15)  # each round searches nearly the same notes
def _stems(text: str) -> tuple[str, ...]:
    return tuple(sorted({sys.intern(word[:_STEM]) for word in words(text)}))


def nearest_by_words(texts: Sequence[str], count: int) -> Iterator[tuple[int, int]]:
    """Yield each text's index with those of the texts that share most rare words with it."""
    from scipy.sparse import csr_array

    vocabulary: dict[str, int] = {}
    cells = [
        (row, vocabulary.setdefault(stem, len(vocabulary)))
        for row, text in enumerate(texts)
        for stem in _stems(text)
    ]
    if not cells or not count:
        return
    rows, columns = np.array(cells).T
    frequency = np.bincount(columns)[columns]
    weights = np.log((1 + len(texts)) / frequency)
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    # Leaving out common words keeps the product sparse, so the work grows with the notes alone.
    rare = frequency <= _RARE_WORD_NOTES
    matrix = csr_array(
        (weights[rare], (rows[rare], columns[rare])), shape=(len(texts), len(vocabulary))
    )
    for start in range(0, len(texts), _WORD_BLOCK):
        scores = matrix[start : start + _WORD_BLOCK] @ matrix.T
        for offset in range(scores.shape[0]):
            cut = slice(scores.indptr[offset], scores.indptr[offset + 1])
            best = scores.indices[cut][np.argsort(-scores.data[cut], kind="stable")[: count + 1]]
            others = [other for other in best.tolist() if other != start + offset]
            yield from ((start + offset, other) for other in others[:count])
