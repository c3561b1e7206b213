import numpy as np

from memclean.cleaning import neighbours
from memclean.cleaning.neighbours import Search, find_pairs, nearest_by_meaning, nearest_by_words
from memclean.core.notes import Note
from memclean.core.records import unit
from memclean.core.verdicts import Request
from memclean.judges.grouping import GROUP_SIZE, clusters


def clumps(count):
    chance = np.random.default_rng(0)
    centres = chance.normal(size=(count // 20, 32))
    return unit(centres.repeat(20, axis=0) + chance.normal(0, 0.5, (count, 32)))


def test_the_search_for_large_scopes_is_repeatable_and_nearly_exact(monkeypatch):
    vectors = clumps(3000)
    _, exact = nearest_by_meaning(vectors, 9)
    monkeypatch.setattr(neighbours, "_EXACT_SEARCH_LIMIT", 100)
    _, found = nearest_by_meaning(vectors, 9)
    assert np.mean([len(set(a) & set(b)) for a, b in zip(exact, found, strict=True)]) > 0.95 * 9
    assert (nearest_by_meaning(vectors, 9)[1] == found).all()


def test_rare_words_bring_notes_together():
    texts = ["the boiler in Tarn", "the cat", "Tarn has a new boiler", "the boiler", "?"]
    assert nearest_by_words(texts, 1).T.tolist() == [[0, 3], [1, 3], [2, 0], [3, 0]]


def test_small_groups_cover_every_pair_once_likeliest_first():
    notes = [Note(f"{at:03}", f"word{at % 50}x note") for at in range(300)]
    pairs = find_pairs(notes, clumps(300), Search())
    requests = clusters(Request(tuple(pairs)))
    assert all(pair.older.age_order < pair.newer.age_order for pair in pairs)
    assert sorted(p.key for r in requests for p in r.pairs) == sorted({p.key for p in pairs})
    assert max(len(request.notes) for request in requests) == GROUP_SIZE
    assert requests[0].pairs[0].cosine == max(pair.cosine for pair in pairs)
