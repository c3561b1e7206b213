"""The rules that always hold, over nights of adds, cleans, undos and restores with a wild judge."""

import itertools
import os
import random
import re
import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from benchmarks.label_judge import duplicate, empty_reply, outdated
from benchmarks.sets import read_lines
from memclean import MemcleanError
from memclean.core.annotations import MARKER_KEY
from memclean.core.notes import read_note
from memclean.core.times import parse_time
from memclean.language.dates import last_day, mentions_time
from memclean.language.letters import words
from memclean.language.wording import normalise
from memclean.stores.json_files import _JsonFile
from memclean.vault import archive, snapshots
from tests.support import NOW, by_default, day, write_notes

FACTS = [
    *(f"User lives in {city}" for city in ("Bern", "Oslo", "Lima")),
    *(f"User pays {rent} for rent" for rent in (700, 850)),
    "User keeps bees",
    "User plays chess; user owns 2 bikes",
    "User works at Acme; user likes Jazz",
    "User now pays 900 for rent",
    "HEARTBEAT_OK",
    "Assistant reminded the user that they live in Bern",
    "Dentist visit tomorrow",
    "Flight on 3 December 2026",
]
NOTE = st.fixed_dictionaries(
    {
        "text": st.sampled_from(FACTS),
        "user_id": st.sampled_from(["ana", "ana", "ana", "bo"]),
        "created_at": st.one_of(st.integers(0, 290).map(day), st.sampled_from([None, NOW, day(5)])),
    }
)
EXTRAS = st.sampled_from(
    [{}] * 9
    + [{"pinned": True}, {"memory_type": "procedural_memory"}, {"updated_at": day(280)}]
    + [{"role": "user"}, {"role": "assistant"}, {"project": "a"}, {"project": "b"}, {"odd": [1]}]
    + [{"expiration_date": "2026-03-01"}, {"expiration_date": "2030-01-01"}]
)
NOTES = st.lists(st.tuples(NOTE, EXTRAS), min_size=1, max_size=14)


def wild_judge(chance):
    """Answers at random, invents indices and text, and contradicts itself."""

    def reply(notes):
        answer = empty_reply()
        for _ in range(chance.randrange(len(notes) + 2) if len(notes) > 1 else 0):
            a, b = chance.sample(notes, 2)
            first, _, rest = a["text"].partition("; ")
            merged = chance.choice([f"{a['text']}; {b['text']}", f"{a['text']} since 1999"])
            merge = {"reason": "", "notes": [a["n"], b["n"]], "text": merged, "certain": True}
            kind, finding = chance.choice(
                [
                    ("duplicates", duplicate(a["n"], b["n"], equal=chance.random() < 0.5)),
                    ("outdated", outdated(min(a["n"], b["n"]), [max(a["n"], b["n"])])),
                    ("outdated", outdated(a["n"], [b["n"]], first, rest)),
                    ("merges", merge),
                ]
            )
            answer[kind].append(finding)
        answer["passing"] = [{"reason": "", "note": n["n"]} for n in notes if chance.random() < 0.5]
        answer["junk"] = [{"reason": "", "note": n["n"]} for n in notes if chance.random() < 0.1]
        if chance.random() < 0.1:
            answer["duplicates"].append(duplicate(1, 99, equal=True))
        return answer

    return reply


class Nights(RuleBasedStateMachine):
    @initialize(
        seed=st.integers(),
        notes=NOTES,
        limit=st.sampled_from([10, 100]),
        outdated=st.sampled_from(["annotate", "annotate", "remove"]),
    )
    def start(self, seed, notes, limit, outdated):
        self.outdated = outdated
        self.folder = Path(tempfile.mkdtemp())
        self.store = write_notes(self.folder / "notes.jsonl", [])
        self.reply, self.limit = wild_judge(random.Random(seed)), limit
        self.now = parse_time(NOW)
        self.added, self.reversed, self.last = {}, set(), None
        self.numbers = itertools.count()
        self.add(notes)
        self._write = _JsonFile.write
        _JsonFile.write = lambda *arguments: self.checked_write(*arguments)

    def teardown(self):
        if hasattr(self, "_write"):
            _JsonFile.write = self._write
            shutil.rmtree(self.folder)

    def checked_write(self, file, table, put, delete):
        """Rule 1: whatever is touched is first in a verified snapshot and in the archive."""
        state = self.folder / "state"
        newest = snapshots.folders(state / "snapshots")[-1]
        saved = {record.id: record.payload for _, record in snapshots.records(newest)}
        edits = archive.sound_edits(state / "archive.jsonl", pytest.fail, newest.name)
        archived = {edit.id: edit.before for _, edit in edits}
        assert saved == self.notes()
        for note in {*delete, *(record.id for record in put)} & saved.keys():
            assert archived[note].payload == saved[note]
        self._write(file, table, put, delete)

    def notes(self):
        return {note["id"]: note for note in read_lines(self.store)}

    def notebook(self):
        state = self.folder / "state"
        return by_default(
            self.store,
            self.reply,
            outdated=self.outdated,
            state_dir=state,
            now=self.now,
            max_remove=self.limit,
        )

    @rule(notes=NOTES)
    def add(self, notes):
        fresh = [{"id": f"n{next(self.numbers)}", **a, **b} for a, b in notes]
        self.added |= {note["id"]: note for note in fresh}
        write_notes(self.store, fresh, "a")
        self.last = None

    @rule(which=st.integers(0, 50), text=st.sampled_from([None, None, *FACTS]))
    def delete_or_edit_a_source(self, which, text):
        notes = self.notes()
        carried = (read_note(*each).annotation for each in notes.items())
        if not (sources := sorted({each.source for each in carried if each} & notes.keys())):
            return
        source = sources[which % len(sources)]
        if text:
            notes[source]["text"] = text
        else:
            del notes[source], self.added[source]
        write_notes(self.store, notes.values())
        self.last = None

    @rule(days=st.sampled_from([0, 1, 45]))
    def clean(self, days):
        self.now += timedelta(days=days)
        before, content = self.notes(), self.store.read_bytes()
        report = self.notebook().clean()
        after = self.notes()
        self.check(before, after, report)
        self.check_carriers(after)
        if report.changes:
            self.last = content, report
        if report.exit_code == 0:
            again = self.notebook().clean()
            assert (again.changes, again.snapshot, again.usage.judge_calls) == ((), None, 0)

    @rule(which=st.integers(0, 50))
    def clean_while_a_note_moves(self, which):
        """Rule 8."""
        plan = self.notebook().plan()
        if not plan.expects:
            return
        moved = sorted(plan.expects)[which % len(plan.expects)]
        before = self.notes()
        before[moved]["touched"] = max(n.get("touched", 0) for n in before.values()) + 1
        write_notes(self.store, before.values())
        report = self.notebook().apply(plan)
        assert all(moved not in change.involved for change in report.changes)
        assert self.notes()[moved] == before[moved]
        self.check(before, self.notes(), report)
        self.last = None

    def check(self, before, after, report):
        changes = {change.id: change for change in report.changes}
        assert before.keys() - after.keys() == {c.id for c in report.changes if c.removes}
        for note_id, kept in after.items():
            was = before[note_id]
            assert all(
                kept[key] == was[key] for key in was.keys() - {"text", "updated_at", MARKER_KEY}
            )  # 3, 4
            assert kept.keys() - was.keys() <= {"project", "odd", "touched", MARKER_KEY}  # 4
            assert (kept["text"] != was["text"]) <= (note_id in changes)
        for change in report.changes:
            self.check_change(change, before, after)
        for user in ("ana", "bo"):  # 10
            size = sum(note["user_id"] == user for note in before.values())
            judged = [
                c for c in report.changes if c.removes and c.by and before[c.id]["user_id"] == user
            ]
            judged = {c.text for c in judged if normalise(c.text) != normalise(c.by_text)}
            assert size < 20 or len(judged) * 100 <= self.limit * size

    def check_carriers(self, stored):
        """After a clean, all added words are a living source's own, and for the same readers."""
        notes = {note_id: read_note(note_id, payload) for note_id, payload in stored.items()}
        for note in (note for note in notes.values() if note.annotation):
            source = notes[note.annotation.source]
            assert re.fullmatch(
                rf" \[As of [-\d]+: {re.escape(source.text)}]", note.annotation.added
            )
            assert not source.text.startswith("Assistant reminded")
            for key in ("user_id", "project", "odd", "expiration_date"):
                assert source.payload.get(key) in (None, note.payload.get(key))

    def check_change(self, change, before, after):
        carrier = read_note(change.id, before[change.id])
        note = before[change.id] | {"text": carrier.text}
        created = parse_time(note["created_at"])
        if change.kind == "annotated":
            assert read_note(change.id, after[change.id]).text == carrier.text
            assert after[change.id].get("updated_at") == note.get("updated_at")
            if carrier.annotation:  # the words follow their source, whatever else holds
                return
        assert not note.get("pinned") and not note.get("memory_type")  # 7
        assert not created or self.now - created >= timedelta(hours=1)
        assert (change.id, change.by, change.kind) not in self.reversed
        if change.kind == "rewritten":  # 5
            sources = " ".join(before[other]["text"] + "." for other in change.involved)
            assert set(words(change.new_parts[0])) <= set(words(sources))
            assert "1999" not in change.new_text
        elif change.kind == "expired" and not change.depends:  # 2
            end = last_day(note["text"], created and created.date())
            assert note.get("expiration_date") == "2026-03-01" or end < self.now.date()
        elif change.kind == "junk" and not change.depends:
            assert self.now - created >= timedelta(days=7)
        elif change.kind not in ("expired", "junk", "annotated"):
            survivor = after[change.by]  # 2
            assert survivor["user_id"] == note["user_id"]  # 4
            if change.depends:
                return
            for key in ("role", "project"):
                assert note.get(key, survivor.get(key)) == survivor.get(key, note.get(key))
            lasting = "expiration_date" not in note and not mentions_time(note["text"])
            assert not (lasting and "expiration_date" in survivor)  # 2
            if change.kind == "superseded" and not change.reason.startswith(
                ("Restated", "It echoes")
            ):  # 3
                assert created < parse_time(survivor["created_at"])

    @precondition(lambda self: self.last)
    @rule(by_restore=st.booleans())
    def take_back_the_last_clean(self, by_restore):
        (content, report), self.last = self.last, None
        notebook = self.notebook()
        notebook.restore(report.snapshot) if by_restore else notebook.undo(report.run)
        assert self.store.read_bytes() == content
        self.reversed |= {(c.id, c.by, c.kind) for c in report.changes if c.by or c.removes}

    @rule(which=st.integers(0, 50), how=st.sampled_from(["undo", "restore", "exact", "note"]))
    def go_further_back(self, which, how):
        notebook, before = self.notebook(), self.notes()
        taken = [each.id for each in notebook.snapshots() if each.reason in ("clean", "apply")]
        if not taken:
            return
        run, self.last = taken[which % len(taken)], None
        try:
            if how == "note":
                notebook.undo(note=f"n{which % (len(self.added) + 1)}")
            else:
                notebook.undo(run) if how == "undo" else notebook.restore(run, exact=how == "exact")
        except MemcleanError as error:
            assert "that could be undone" in str(error)
        assert how == "exact" or before.keys() <= self.notes().keys()
        entries = archive.entries(self.folder / "state" / "archive.jsonl")
        assert self.added.keys() <= self.notes().keys() | {e["id"] for e in entries if e["before"]}


TestNights = pytest.mark.slow(Nights.TestCase)
TestNights.settings = settings(
    max_examples=int(os.environ.get("TEST_NIGHTS", "30")),
    stateful_step_count=12,
    derandomize=True,
    phases=[Phase.generate],  # shrinking a night takes minutes
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
