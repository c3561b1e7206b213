"""Small notebooks, and a judge scripted by note text."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.label_judge import Labels, ReplyingJudge, duplicate, empty_reply, outdated
from benchmarks.sets import OWN_SETS, read_lines
from memclean import open_store
from memclean.core.masking import masked
from tests.loopback import hashed_vector

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
HERMES = OWN_SETS / "hermes-notebook"
NOW = "2026-10-26T04:00:00Z"

BERN, ZURICH = "User lives in Bern", "User moved to Zurich"
CELLO, QUARTET = "User plays the cello", "User plays the cello in a quartet"
BEES, DENTIST = "User keeps bees", "Dentist appointment tomorrow"
CAT, GREY, MERGED = (
    "User has a cat named Pixel",
    "User has a grey cat",
    "User has a grey cat named Pixel",
)
# One of each kind of removal; ZURICH, QUARTET and the later BEES survive.
NOTEBOOK = [BERN, CELLO, BEES, DENTIST, ZURICH, QUARTET, BEES]


def day(number):
    return (datetime(2026, 1, 1, 10, tzinfo=UTC) + timedelta(days=number)).isoformat()


def notes_of(*items):
    """Number notes n0, n1, ... a day apart. An item is a text, or a text and its other keys."""
    pairs = [(item, {}) if isinstance(item, str) else item for item in items]
    return [
        {"id": f"n{at}", "text": text, "created_at": day(at), "user_id": "ana", **keys}
        for at, (text, keys) in enumerate(pairs)
    ]


def write_notes(path, notes, mode="w"):
    with path.open(mode, encoding="utf-8") as file:
        file.writelines(json.dumps(note, ensure_ascii=False) + "\n" for note in notes)
    return path


def texts_in(path):
    return [note["text"] for note in read_lines(path)]


def script(
    covers=(), same=(), replaces=(), trims=(), merges=(), passing=(), unsure=(), spanish=(), junk=()
):
    """Return a judge's reply function. Pairs are (note, the note that accounts for it)."""

    def reply(notes):
        def found(*texts):
            numbers = [[n["n"] for n in notes if n["text"] == masked(text)] for text in texts]
            return [[first, *(n[-1] for n in numbers[1:])] for first in numbers[0] if all(numbers)]

        answer = empty_reply()
        for pairs, equal in ((covers, False), (same, True)):
            answer["duplicates"] += [
                duplicate(a, b, equal=equal) for p in pairs for a, b in found(*p)
            ]
        for old, new, *trim in (*replaces, *trims):
            answer["outdated"] += [outdated(a, [b], *trim) for a, b in found(old, new) if a < b]
        for *sources, text in merges:
            merge = {"reason": "One fact.", "text": text, "certain": True}
            answer["merges"] += [merge | {"notes": numbers} for numbers in found(*sources)]
        answer["unsure"] = [
            {"reason": "Hard to say.", "notes": n} for p in unsure for n in found(*p)
        ]
        for name, texts in (("passing", passing), ("junk", junk)):
            answer[name] = [{"reason": "", "note": n} for text in texts for (n,) in found(text)]
        answer["translations"] = [{"note": n, "text": b} for a, b in spanish for (n,) in found(a)]
        return answer

    return reply


USUAL = script(covers=[(CELLO, QUARTET)], replaces=[(BERN, ZURICH)], passing=[DENTIST])


def hermes_labels():
    truth = read_lines(HERMES / "truth.jsonl")
    return Labels(read_lines(HERMES / "notes.jsonl"), truth)


def by_default(store, reply=USUAL, config=None, **settings):
    """Open a store with a judge that answers through `reply`."""
    return open_store(store, config=config, judge=ReplyingJudge(reply), **{"now": NOW, **settings})


def scripted(store, reply=USUAL, config=None, **settings):
    """The same, but outdated notes are removed and junk is left."""
    return by_default(store, reply, config, **{"outdated": "remove", "skip": "junk", **settings})


def causes(report):
    return sorted(str(skip.cause) for skip in report.skipped if skip.cause != "both_stand")


def outcome(report):
    return {change.id: (str(change.kind), change.by) for change in report.changes}


def hashed_vectors(texts):
    """Takes the sentence model's place where a test is not about meaning."""
    return np.array([hashed_vector(text) for text in texts])


def install_gateway(home, name="hermes-gateway"):
    units = Path.home() / ".config" / "systemd" / "user"
    units.mkdir(parents=True, exist_ok=True)
    (units / f"{name}.service").write_text(f'[Service]\nEnvironment="HERMES_HOME={home}"\n')


def state_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
