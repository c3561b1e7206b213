"""Plans, undo, restore, vetoes, retention and erasure."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

import memclean
from benchmarks.sets import read_lines
from memclean.app.settings import Settings
from memclean.core.notes import read_note
from memclean.vault.retention import runs_to_keep
from tests.support import (
    BEES,
    BERN,
    CAT,
    DATA,
    DENTIST,
    GREY,
    MERGED,
    NOTEBOOK,
    QUARTET,
    ZURICH,
    by_default,
    causes,
    notes_of,
    outcome,
    script,
    scripted,
    texts_in,
    write_notes,
)

LATER = "Pixel is grey"
MERGING = script(merges=[(CAT, GREY, MERGED)], covers=[(LATER, MERGED)])


def edit_note(store, note_id, **keys):
    write_notes(store, [n | keys if n["id"] == note_id else n for n in read_lines(store)])


def test_the_archive_holds_each_note_whole_with_its_reason(store):
    notebook = scripted(store)
    report = notebook.clean()
    entry = next(e for e in read_lines(notebook.state_dir / "archive.jsonl") if e["id"] == "n0")
    assert entry["before"]["payload"] == notes_of(BERN)[0]
    assert [entry[key] for key in ("run", "kind", "by", "by_text", "reason")] == [
        report.run,
        "superseded",
        "n4",
        ZURICH,
        "Replaced.",
    ]


def test_a_plan_skips_what_moved_and_keeps_what_was_appended(cli, llm, store):
    cli("clean", store, "--plan", "plan.json")
    assert texts_in(store) == NOTEBOOK
    edit_note(store, "n4", text="User moved to Zug")
    write_notes(store, [{"id": "new", "text": "User rows"}], "a")

    applied = cli("apply", "plan.json", "--json").data

    assert texts_in(store) == [BERN, "User moved to Zug", QUARTET, BEES, "User rows"]
    assert [skip["ids"] for skip in applied["skipped"] if skip["cause"] == "moved"] == [["n0"]]
    assert cli("apply", "plan.json", "--json").data["snapshot"] is None


def test_a_plan_never_overwrites_another_file_or_fits_another_store(cli, llm, store, tmp_path):
    assert "is not a plan" in cli("clean", store, "--plan", store, code=1).stderr
    other = shutil.copyfile(store, tmp_path / "other.jsonl")
    with pytest.raises(memclean.MemcleanError, match="the plan is for"):
        scripted(other).apply(scripted(store).plan())
    assert texts_in(store) == texts_in(other) == NOTEBOOK


def test_a_merge_waits_whole_if_one_source_moved(store):
    write_notes(store, notes_of(CAT, GREY))
    plan = scripted(store, MERGING).plan()
    edit_note(store, "n1", tag="x")
    assert scripted(store).apply(plan).changes == ()


def test_undo_of_one_note_is_vetoed_until_cleared(cli, llm, store):
    cli("clean", store)
    cli("undo", store, "--note", "n0")
    assert "could be undone" in cli("undo", store, "--note", "n0", code=1).stderr
    assert texts_in(store) == [BERN, ZURICH, QUARTET, BEES]
    assert "vetoed" in {skip["cause"] for skip in cli("clean", store, "--json").data["skipped"]}
    assert BERN in cli("vetoes", store).stdout

    cli("vetoes", store, "--clear", "all")

    assert len(cli("clean", store, "--json").data["changes"]) == 1


def test_a_vetoed_note_is_not_otherwise_exempt(store):
    rome = "User settled in Rome"
    notebook = scripted(store, script(replaces=[(BERN, ZURICH), (BERN, rome)]))
    notebook.clean()
    notebook.undo()
    write_notes(store, [notes_of(*NOTEBOOK, rome)[-1]], "a")
    assert outcome(notebook.clean()) == {"n0": ("superseded", "n7")}


@pytest.mark.parametrize("way_back", ["undo", "restore"])
def test_a_reverted_survivor_gives_back_what_it_absorbed_since(store, way_back):
    notes = notes_of(CAT, GREY, LATER)
    write_notes(store, notes[:2])
    notebook = scripted(store, MERGING)
    first = notebook.clean()
    write_notes(store, notes[2:], "a")
    notebook.clean()
    assert texts_in(store) == [MERGED]

    getattr(notebook, way_back)(first.run)

    assert sorted(texts_in(store)) == sorted([CAT, GREY, LATER])


def test_undo_reports_a_record_that_was_edited_since(store):
    write_notes(store, notes_of(CAT, GREY))
    notebook = scripted(store, MERGING)
    notebook.clean()
    edit_note(store, "n0", text="Pixel ran away")
    assert notebook.undo(dry_run=True).notes_after == 2
    assert texts_in(store) == ["Pixel ran away"]
    assert causes(notebook.undo()) == ["moved"]
    assert texts_in(store) == ["Pixel ran away", GREY]


def test_restore_shows_foreign_differences_asks_and_archives_them(cli, llm, store):
    taken = cli("clean", store, "--json").data["snapshot"]
    edit_note(store, "n4", text="User moved to Zug")
    restore = ("restore", store, "--snapshot", "latest")

    refused = cli(*restore, answer="n\n", code=1).stderr

    assert "not memclean's doing: 1" in refused
    assert "Zug" in refused and BERN not in refused
    report = cli(*restore, "--json", answer="y\n").data
    assert texts_in(store) == NOTEBOOK
    assert report["snapshot"] != taken
    assert cli(*restore, "--json").data["changes"] == []  # `latest` is still the clean's
    cli("undo", store)
    assert texts_in(store) == ["User moved to Zug", QUARTET, BEES]


@pytest.mark.parametrize("file", ["records-*", "manifest.json"])
def test_a_damaged_snapshot_is_refused(cli, llm, store, tmp_path, file):
    cli("clean", store, "--state-dir", "state")
    (path,) = tmp_path.glob(f"state/snapshots/*/{file}")
    path.write_bytes(path.read_bytes()[:-9])
    before = store.read_bytes()
    assert "damaged" in cli("snapshots", store, "--state-dir", "state", "--verify", code=1).stderr
    restore = ("restore", store, "--state-dir", "state", "--snapshot", "latest", "--yes")
    assert "damaged" in cli(*restore, code=1).stderr
    assert store.read_bytes() == before


def run_id(moment):
    return moment.strftime("%Y%m%d-%H%M%S-%f")


def test_retention_keeps_days_weeks_and_months():
    last = datetime(2026, 10, 26, 4, tzinfo=UTC)  # a Monday
    kept = runs_to_keep(
        [run_id(last - timedelta(days=ago)) for ago in range(400)], Settings().retention
    )
    assert [run[4:8] for run in sorted(kept)] == [
        "0531",
        "0630",
        "0731",
        "0831",
        "0930",
        "1011",
        "1018",
        *(f"10{d}" for d in range(20, 27)),
    ]


def test_retention_spares_the_last_and_the_users_own(store, monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=night)

    monkeypatch.setattr("memclean.vault.journal.datetime", Clock)
    notebook, night = scripted(store, keep_daily=0, keep_weekly=0, keep_monthly=0), 0
    own = notebook.snapshot()
    for night in range(1, 5):
        write_notes(store, [notes_of(BEES)[0] | {"id": f"copy{night}"}], "a")
        last = notebook.clean()
    assert [each.id for each in notebook.snapshots()] == [own.id, last.snapshot]
    assert [path.stem for path in (notebook.state_dir / "reports").iterdir()] == [last.run]


def test_files_of_format_1_open_whole(cli, llm, store, tmp_path):
    """The folder was written by the first release, and must never be written again."""
    shutil.copytree(DATA / "format-1", tmp_path, dirs_exist_ok=True)
    for path in tmp_path.rglob("*.json"):
        path.write_text(path.read_text().replace("/tmp/format-1", str(tmp_path)))
    cleaned = texts_in(store)

    cli("snapshots", "--verify")
    assert QUARTET in (tmp_path / cli("report", "--json").data["report"]).read_text()
    assert len(cli("vetoes", "--json").data["vetoes"]) == 1
    assert cli("apply", "plan.json", "--json").data["notes_after"] == len(cleaned) - 1
    for _ in range(2):
        cli("undo")
    assert sorted(texts_in(store)) == sorted(NOTEBOOK)
    assert cli("restore", "--snapshot", "latest", "--dry-run", "--json").data["notes_before"] == 7


def test_files_of_format_2_open_whole(cli, llm, store, tmp_path):
    """Likewise, with junk, an annotation and a queue for review."""
    shutil.copytree(DATA / "format-2", tmp_path, dirs_exist_ok=True)
    for path in tmp_path.rglob("*.json"):
        path.write_text(path.read_text().replace("/tmp/format-2", str(tmp_path)))
    assert read_note("n0", read_lines(store)[0]).annotation.source == "n1"

    cli("snapshots", "--verify")
    assert len(cli("review", "--json").data["items"]) == 1
    assert [change["kind"] for change in cli("apply", "plan.json", "--json").data["changes"]] == [
        "duplicate"
    ]
    for _ in range(2):
        cli("undo")
    assert texts_in(store) == [BERN, ZURICH, "HEARTBEAT_OK", CAT, GREY, BEES, BEES]


def test_a_later_format_is_refused(cli, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps({"format": 3}))
    assert "upgrade memclean" in cli("apply", "plan.json", code=1).stderr


def test_the_public_names():
    first = "Change LockedError MemcleanError Notebook Plan Report SafetyStopError Skip Snapshot"
    results = "Exam Forgotten NoteStory Overview PairStory Ranking Review ReviewItem"
    names = f"{first} open_store {results} Compaction Drift compact drift".split()
    assert sorted(memclean.__all__) == sorted(names)


def test_a_plan_respects_later_vetoes_and_pins(store):
    plan = scripted(store).plan()
    scripted(store).apply(plan)
    scripted(store).undo(note="n0")
    scripted(store).undo(note="n3")
    assert causes(scripted(store).apply(plan)).count("vetoed") == 2
    write_notes(store, notes_of(*NOTEBOOK))
    assert "n2" not in outcome(scripted(store, pinned="n2").apply(plan))


def test_undoing_a_restore_does_not_remove_the_last_copy(store):
    write_notes(store, notes_of(BEES, BEES))
    notebook = scripted(store)
    notebook.clean()
    notebook.restore()
    write_notes(store, notes_of(BEES))
    assert causes(notebook.undo()) == ["moved"]
    assert texts_in(store) == [BEES]


def test_retention_leaves_a_users_files_alone(store):
    notebook = scripted(store)
    stray = notebook.state_dir / "reports" / f"{notebook.clean().run}.json.bak"
    stray.touch()
    notebook.clean()
    assert stray.exists()


ROME = "User settled in Rome"
MOVES = script(replaces=[(BERN, ZURICH), (ZURICH, ROME), (BERN, ROME)])
WAYS_BACK = {
    "one note": lambda notebook, runs: notebook.undo(note="n0"),
    "oldest first": lambda notebook, runs: [notebook.undo(run) for run in runs],
    "newest first": lambda notebook, runs: [notebook.undo(run) for run in runs[::-1]],
    "restore": lambda notebook, runs: notebook.restore(runs[0]),
}


@pytest.mark.parametrize("way_back", WAYS_BACK)
@pytest.mark.parametrize("opened", [scripted, by_default])
def test_a_note_brought_back_from_a_chain_stays(store, opened, way_back):
    notes = notes_of(BERN, ZURICH, ROME)
    write_notes(store, notes[:2])
    notebook = opened(store, MOVES)
    runs = [notebook.clean().run]
    write_notes(store, notes[2:], "a")
    runs.append(notebook.clean().run)

    WAYS_BACK[way_back](notebook, runs)

    assert "n0" in {note["id"] for note in read_lines(store)}
    assert [change for change in notebook.clean().changes if not change.withdraws] == []


def test_a_copy_brought_back_does_not_expire_as_its_original_did(store):
    write_notes(store, [notes_of(DENTIST)[0] | {"id": name} for name in ("a", "b")])
    scripted(store, now="2026-01-01T12:00:00Z").clean()
    notebook = scripted(store)
    assert outcome(notebook.clean()) == {"b": ("expired", None)}
    notebook.undo(note="a")
    assert notebook.clean().changes == ()


def test_vetoes_lists_all_that_is_barred_and_spares_the_survivors(cli, llm, store):
    write_notes(store, notes_of(BERN, ZURICH, ROME))
    llm.reply = script(replaces=[(BERN, ZURICH), (BERN, ROME)])
    cli("clean", store)
    cli("undo", store)

    listed = cli("vetoes", store).stdout

    assert all(text in listed for text in (BERN, ZURICH, ROME))
    llm.reply = MOVES
    changes = cli("clean", store, "--model", "another", "--json").data["changes"]
    assert [(change["id"], change["by"]) for change in changes] == [("n1", "n2")]


@pytest.mark.parametrize("jump", [3650, -3650])
def test_retention_goes_on_after_the_clock_has_jumped(store, monkeypatch, jump):
    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=night + jump * (night == 1))

    monkeypatch.setattr("memclean.vault.journal.datetime", Clock)
    notebook, runs = scripted(store, keep_daily=3, keep_weekly=0, keep_monthly=0), []
    for night in range(6):
        write_notes(store, [notes_of(BEES)[0] | {"id": f"copy{night}"}], "a")
        runs.append(notebook.clean().run)
    assert [each.id for each in notebook.snapshots()] == runs[-3:]
