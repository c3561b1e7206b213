"""Which notes of one scope should meet: look-alikes by cosine, and neighbours by rank."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from memclean.core.notes import Note
from memclean.core.paging import T
from memclean.core.verdicts import Pair, Pass
from memclean.language.letters import words

Vectors = NDArray[np.float32]
Indices = NDArray[np.int64]

_EXACT_SEARCH_LIMIT = 12_000
_CELLS_VISITED = 14
_STEM = 5  # a word's first letters survive inflection, and often translation
_RARE_WORD_NOTES = 40
_BLOCK = 4096


@dataclass(frozen=True)
class Search:
    """Thresholds, and how many neighbours each note gets. The counts cap every pass."""

    twins: float = 0.88
    near: float = 0.80
    neighbours: int = 8
    word_neighbours: int = 4
    neighbourhood: bool = True

    def widened(self, times: int) -> "Search":
        by_meaning, by_words = times * self.neighbours, times * self.word_neighbours
        return replace(self, neighbours=by_meaning, word_neighbours=by_words)

    def pass_at(self, cosine: float) -> Pass:
        if cosine >= self.twins:
            return Pass.TWINS
        return Pass.NEAR if cosine >= self.near else Pass.NEIGHBOURHOOD


def find_pairs(notes: Sequence[Note], vectors: Vectors, search: Search) -> list[Pair]:
    """Return the candidate pairs, likeliest first. `vectors` has one unit row per note."""
    size = len(notes)
    if size < 2:
        return []
    cosines, nearest = nearest_by_meaning(vectors, search.neighbours + 1)
    wanted = (nearest >= 0) & (nearest != np.arange(size)[:, None])
    if not search.neighbourhood:
        wanted &= cosines >= min(search.near, search.twins)
    ends, scores = np.stack([np.nonzero(wanted)[0], nearest[wanted]]), cosines[wanted]
    if search.neighbourhood and size > search.neighbours + 1:
        worded = nearest_by_words([note.text for note in notes], search.word_neighbours)
        blocks = np.array_split(worded, 1 + worded.shape[1] // _BLOCK, axis=1)
        products = (np.einsum("ij,ij->i", vectors[a], vectors[b]) for a, b in blocks)
        ends, scores = np.hstack([ends, worded]), np.concatenate([scores, *products])
    by_age = sorted(range(size), key=lambda at: notes[at].age_order)
    older, newer = np.sort(np.argsort(by_age)[ends], axis=0)
    _, first = np.unique(older * size + newer, return_index=True)
    first = first[np.argsort(-scores[first], kind="stable")]
    aged = [notes[at] for at in by_age]
    columns = (column[first].tolist() for column in (older, newer, scores))
    return [
        Pair(aged[a], aged[b], search.pass_at(cosine), cosine)
        for a, b, cosine in zip(*columns, strict=True)
    ]


def nearest_by_meaning(vectors: Vectors, count: int) -> tuple[Vectors, Indices]:
    """Return each row's cosines with its nearest rows, and their indices (-1 where none)."""
    if len(vectors) > _EXACT_SEARCH_LIMIT:
        return _nearest_within_cells(vectors, count)
    return _nearest(vectors, vectors, min(count, len(vectors)))


def _nearest(queries: Vectors, rows: Vectors, count: int) -> tuple[Vectors, Indices]:
    import faiss

    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    return index.search(queries, count)


def _nearest_within_cells(vectors: Vectors, count: int) -> tuple[Vectors, Indices]:
    """Search the k-means cells nearest to each row, one matrix product to a cell.

    FAISS's own inverted lists scan query by query, several times slower. Its threaded HNSW
    builds a different graph each night, and the store would never settle.
    """
    import faiss

    size, width = vectors.shape
    cells = int(2 * size**0.5)
    sample = {"min_points_per_centroid": 1, "max_points_per_centroid": 24}
    means = faiss.Kmeans(width, cells, niter=8, spherical=True, **sample)
    means.train(vectors)
    _, visits = _nearest(vectors, np.asarray(means.centroids), _CELLS_VISITED)
    cosines = np.full((visits.size, count), -np.inf, np.float32)
    found = np.full((visits.size, count), -1)
    order = np.argsort(visits, axis=None, kind="stable")
    for slots in np.split(order, np.cumsum(np.bincount(visits.ravel()))[:-1]):
        visitors, turn = np.divmod(slots, _CELLS_VISITED)
        if len(members := visitors[turn == 0]):
            depth = min(count, len(members))
            cosines[slots, :depth], local = _nearest(vectors[visitors], vectors[members], depth)
            found[slots, :depth] = members[local]
    cosines, found = cosines.reshape(size, -1), found.reshape(size, -1)
    best = np.argpartition(-cosines, count - 1, axis=1)[:, :count]
    return np.take_along_axis(cosines, best, 1), np.take_along_axis(found, best, 1)


@lru_cache(maxsize=1 << 15)  # each round searches nearly the same notes
def _stems(text: str) -> tuple[str, ...]:
    return tuple(sorted({sys.intern(word[:_STEM]) for word in words(text)}))


def nearest_by_words(texts: Sequence[str], count: int) -> Indices:
    """Return two rows: texts' indices, over those of the texts that share most rare words."""
    from scipy.sparse import csr_array

    vocabulary: dict[str, int] = {}
    cells = [
        (row, vocabulary.setdefault(stem, len(vocabulary)))
        for row, text in enumerate(texts)
        for stem in _stems(text)
    ]
    found = [np.empty((2, 0), np.int64)]
    if not cells:
        return found[0]
    rows, columns = np.array(cells).T
    frequency = np.bincount(columns)[columns]
    weights = np.log((1 + len(texts)) / frequency)
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    # Leaving out common words keeps the product sparse, so the work grows with the notes alone.
    rare = frequency <= _RARE_WORD_NOTES
    matrix = csr_array(
        (weights[rare], (rows[rare], columns[rare])), shape=(len(texts), len(vocabulary))
    )
    transposed = matrix.T.tocsr()
    for start in range(0, len(texts), _BLOCK):
        shared = (matrix[start : start + _BLOCK] @ transposed).tocoo()
        text, other = shared.row + start, shared.col
        # Scores are at most 1, so this sorts by text and then by score, with the text itself last.
        order = np.argsort(3.0 * text - np.where(text == other, -1, shared.data), kind="stable")
        text, other = text[order], other[order]
        place = np.arange(len(text)) - np.searchsorted(text, text)
        found.append(np.stack([text, other])[:, (place < count) & (text != other)])
    return np.hstack(found)


def connected(links: Sequence[tuple[T, T]]) -> dict[T, int]:
    """Number the names that are linked, so that those joined by any path share a number."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows: dict[T, int] = {}
    ends = np.array([rows.setdefault(name, len(rows)) for link in links for name in link], int)
    graph = coo_array((np.ones(len(links)), (ends[::2], ends[1::2])), shape=(len(rows),) * 2)
    return dict(zip(rows, connected_components(graph, directed=False)[1].tolist(), strict=True))
