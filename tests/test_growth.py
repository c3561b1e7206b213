"""Work and state that must not grow faster than the notes."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from benchmarks.growth import PairJudge, all_repeat_the_last, flood
from benchmarks.label_judge import ReplyingJudge
from memclean import open_store
from memclean.core.records import unit
from memclean.core.verdicts import Findings, Relation, Verdict
from memclean.vault.caches import JudgeCache, VectorCache, _hashed
from memclean.vault.folder import StateFolder
from memclean.vault.upkeep import compact
from tests.support import DATA, NOW, USUAL, notes_of, write_notes

SCOPE = (("user_id", "ana"),)


@pytest.mark.slow
@pytest.mark.parametrize("reading", ["pairs", "clusters"])
def test_a_flood_is_drained_in_a_few_rounds(store, monkeypatch, reading):
    write_notes(store, flood(200))
    judge = PairJudge(Relation.SAME) if reading == "pairs" else ReplyingJudge(all_repeat_the_last)
    rounds, pack = [], judge.pack
    monkeypatch.setattr(judge, "pack", lambda *a, **k: rounds.append(1) or pack(*a, **k))
    notebook = open_store(store, judge=judge, max_remove=100)

    assert notebook.clean().notes_after <= 2

    assert len(rounds) <= 8
    again = notebook.clean()
    assert (again.changes, again.usage.judge_calls) == ((), 0)


@pytest.mark.slow
def test_a_flood_of_changes_is_not_paired_up_whole(store):
    write_notes(store, flood(100))
    notebook = open_store(store, judge=PairJudge(Relation.CONFLICT))
    assert notebook.clean().usage.pairs_judged < 12 * 100
    again = notebook.clean()
    assert (again.changes, again.usage.judge_calls) == ((), 0)


def calls(store, name, **options):
    judge = ReplyingJudge(USUAL)
    judge.fingerprint = name
    user = options.pop("user", None)
    notebook = open_store(store, judge=judge, now=NOW, user=user)
    return notebook.clean(**options).usage.judge_calls


def test_a_judges_verdicts_outlast_trials_of_another_and_then_go(store):
    write_notes(store, notes_of("User rows", "User sails", ("User skis", {"user_id": "bo"})))
    assert calls(store, "first")
    for _ in range(8):
        calls(store, "second", dry_run=True)
    for _ in range(8):
        calls(store, "second", user="bo")
    calls(store, "second")
    assert calls(store, "first", user="ana", dry_run=True) == 0

    for _ in range(8):
        assert calls(store, "second") == 0

    assert calls(store, "first", user="ana")


def test_state_that_the_first_release_grew_shrinks_and_loses_nothing(tmp_path):
    shutil.copytree(DATA / "format-1" / "state", tmp_path / "state")
    state, chance = StateFolder(tmp_path / "state", ""), np.random.default_rng(0)
    keys = chance.integers(-(2**62), 2**62, 340).tolist()
    silent = Verdict(Relation.SILENT, "Read together, with no finding on this pair.")
    pairs = {(a, b): silent for a in keys for b in chance.choice(keys, 40).tolist()}
    body = f'{{"relation": "silent", "reason": "{silent.reason}", "confidence": 1.0}}'
    vectors = unit(chance.normal(size=(340, 384)).astype("<f4"))
    with closing(sqlite3.connect(state.database_file)) as old, old:
        assert old.execute("PRAGMA user_version").fetchone() == (1,)
        shelves = [(90, "judge"), (91, "embedder:model")]
        old.executemany("""INSERT INTO shelves VALUES (?, ?, '[["user_id", "ana"]]')""", shelves)
        old.executemany("INSERT INTO findings VALUES (90, 0, ?, ?, ?)", [(*p, body) for p in pairs])
        rows = [(_hashed(str(at)), vector.tobytes()) for at, vector in enumerate(vectors)]
        old.executemany("INSERT INTO vectors VALUES (91, ?, ?)", rows)
    assert state.database_file.stat().st_size > 2_000_000

    compact(state.database)

    assert state.database_file.stat().st_size < 500_000  # for a tenth of 3,400 notes
    assert JudgeCache(state.database, "judge").load(SCOPE)[0] == Findings(pairs)
    loaded = VectorCache(state.database, "model").load(SCOPE, map(str, range(340)))
    assert np.allclose(list(loaded.values()), vectors, atol=2e-4)
    state.close()


def test_a_packed_verdict_can_be_replaced_and_dropped(tmp_path):
    state = StateFolder(tmp_path / "state", "")
    cache, same, both = JudgeCache(state.database, "judge"), *map(Verdict, ("same", "both"))
    cache.save(SCOPE, Findings({(1, 2): same, (2, 3): same, (3, 4): same}))
    compact(state.database)
    cache.save(SCOPE, Findings({(3, 4): both}))
    cache.drop(SCOPE, {1})
    assert cache.load(SCOPE)[0] == Findings({(2, 3): same, (3, 4): both})
    state.close()


def test_a_vector_is_the_same_on_the_night_it_is_made_and_after(tmp_path):
    state = StateFolder(tmp_path / "state", "")
    cache = VectorCache(state.database, "model")
    (first,) = cache.save({(SCOPE, "text"): unit(np.arange(384, dtype="f"))}).values()
    assert np.array_equal(cache.load(SCOPE, ["text"])["text"], first)
    state.close()
