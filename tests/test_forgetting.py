"""Erasing a user or a note from the state."""

import pytest

from benchmarks.sets import read_lines
from tests.support import (
    CAT,
    CELLO,
    GREY,
    MERGED,
    NOTEBOOK,
    QUARTET,
    notes_of,
    script,
    state_bytes,
    texts_in,
    write_notes,
)


def test_forget_a_user(cli, llm, store, tmp_path):
    hers = [(text, {"user_id": "zenobia"}) for text in (CAT, GREY, "Has asthma", "Has asthma")]
    write_notes(store, notes_of(*hers, CELLO, QUARTET))
    llm.reply = script(merges=[(CAT, GREY, MERGED)], covers=[(CELLO, QUARTET)])
    where = (store, "--state-dir", "state")
    cli("clean", *where, "--user", "zenobia", "--dry-run")
    cli("snapshot", *where, "--user", "zenobia")
    cli("snapshot", *where, "--shard", "0/1")
    cli("clean", *where)
    cli("report", *where)
    write_notes(store, [note for note in read_lines(store) if note["user_id"] == "ana"])
    cli("forget", *where, "--user", "zenobia", answer="\n", code=1)
    assert b"asthma" in state_bytes(tmp_path / "state")

    assert cli("forget", *where, "--user", "zenobia", "--yes", "--json").data["erased"] == 4

    for trace in (b"zenobia", b"asthma", b"Pixel", b"grey"):
        assert trace not in state_bytes(tmp_path / "state")
    cli("snapshots", *where, "--verify")
    cli("restore", *where, "--snapshot", "latest", "--yes")
    assert sorted(texts_in(store)) == [CELLO, QUARTET]


def test_forget_a_note(cli, llm, store, tmp_path):
    where = (store, "--state-dir", "state")
    cli("clean", *where)
    assert "still in the store" in cli("forget", *where, "--note", "n4", "--yes").stdout
    assert b"Zurich" not in state_bytes(tmp_path / "state")
    cli("forget", *where, "--note", "n1", "--yes")
    cli("undo", *where)
    assert sorted(texts_in(store)) == sorted(text for text in NOTEBOOK if text != CELLO)


@pytest.mark.parametrize("where", [(), ("--state-dir", "xdg-data")])
def test_forget_finds_the_state_of_a_renamed_store(cli, llm, store, tmp_path, where):
    cli("clean", store, *where)
    left_by_a_kill = tmp_path / ".notes.jsonl.abc.partial"
    left_by_a_kill.write_text("User lives in Bern")
    renamed = store.rename("renamed.jsonl")
    assert cli("forget", renamed, *where, "--note", "n0", "--yes", "--json").data["erased"] == 1
    assert b"Bern" not in state_bytes(tmp_path / "xdg-data")
    assert not left_by_a_kill.exists()


def test_forget_leaves_a_state_that_may_be_another_stores_and_says_how_to_reach_it(
    cli, llm, store, tmp_path
):
    folder = cli("clean", store, "--json").data["state_dir"]
    store.unlink()
    other = write_notes(tmp_path / "other.jsonl", [])
    assert folder in cli("forget", other, "--user", "ana", "--yes", code=1).stderr
    assert b"Bern" in state_bytes(tmp_path / "xdg-data")
    cli("forget", other, "--user", "ana", "--yes", "--state-dir", folder)
    assert b"Bern" not in state_bytes(tmp_path / "xdg-data")
