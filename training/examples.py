"""Turns each file of the data into labelled examples."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from memclean.judges.embedded.labels import UPDATES, Kind, Label
from training import corpus
from training.corpus import UNRELATED, WORTHLESS, Mark, Thread
from training.manifest import DataSet, data_sets

_SAME, _NEWER, _OLDER = (Label.SAME,), (Label.NEWER_COVERS,), (Label.OLDER_COVERS,)
# The marks of an older and a newer note of one thread. Any others leave the relation open.
_RELATIONS = {
    marks: allowed
    for allowed, all_marks in {
        _SAME: "@= =@ ==",
        _NEWER: "@+ =+ -@ -= -+",
        _OLDER: "+@ += @- =- +-",
        (*_SAME, *_NEWER): "*@ *= *+",
        (*_SAME, *_OLDER): "@* =* +*",
        (Label.REPLACES,): "@> => @! !@ =! !=",
        (Label.REPLACES_PART,): "@% =% +%",
        UPDATES: "!> >! !! +> +! !+ +^ @^ =^ *> *! ->",
        UNRELATED: "@~ ~@ =~ ~= ~> >~ ~! !~ ~% ~^",
    }.items()
    for marks in all_marks.split()
}
_LATER = ">%^"
_KINDS = {
    "passing": (Kind.PLAN,),
    "plan": (Kind.PLAN,),
    "milestone": (Kind.PLAN, Kind.STANDING),
    "event": (Kind.EVENT,),
    "standing": (Kind.STANDING,),
    "lasting": (Kind.EVENT, Kind.STANDING),
}
_WORTH_BY_MARK = {Mark.JUNK: "junk", Mark.EXPIRED: "passing", Mark.KEEP: "lasting"}


class Example(NamedTuple):
    """One note, or an older and a newer, and the outputs that count as right."""

    texts: tuple[str, ...]
    allowed: tuple[int, ...]


@dataclass
class Memory:
    """One file's examples.

    `facts` names the fact of each note that may be paired with others, oldest first. Two notes of
    different facts both stand. `worth` has every note, under the labels of `single-notes/`.
    """

    origin: DataSet
    examples: list[Example] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    worth: dict[str, str] = field(default_factory=dict)


def memories(chance: random.Random) -> list[Memory]:
    found = []
    for data_set in data_sets("training"):
        for path in data_set.paths:
            found.append(memory := Memory(data_set))
            _READERS[data_set.form](memory, path, chance)
    return found


def _add_threads(memory: Memory, path: Path, chance: random.Random) -> None:
    threads = corpus.read_threads(path)
    for thread in threads:
        memory.examples += _thread_pairs(thread)
        memory.worth |= {text: "echo" if mark == "*" else "keep" for mark, text in thread}
    # An update mostly goes last, where its words of change tempt the most.
    timed = sorted(
        (chance.random() + 0.4 * (mark in _LATER), text, str(number))
        for number, thread in enumerate(threads)
        for mark, text in thread
    )
    memory.facts = {text: fact for _, text, fact in timed}


def _thread_pairs(thread: Thread) -> Iterator[Example]:
    for (at, (older_mark, older)), (to, (newer_mark, newer)) in permutations(enumerate(thread), 2):
        if newer_mark == "^" and to == at + 1 and older_mark in _LATER:
            yield Example((older, newer), UPDATES)
        elif allowed := _RELATIONS.get(older_mark + newer_mark):
            yield Example((older, newer), allowed)


def _add_pairs(memory: Memory, path: Path, _: random.Random) -> None:
    for mark, older, newer in corpus.read_pairs(path):
        memory.examples.append(Example((older, newer), _RELATIONS["@" + mark]))
        if turned := _RELATIONS.get(mark + "@"):
            memory.examples.append(Example((newer, older), turned))
        memory.worth |= dict.fromkeys((older, newer), "keep")


def _add_single_notes(memory: Memory, path: Path, _: random.Random) -> None:
    for label, text in corpus.read_single_notes(path):
        memory.worth[text] = label
        memory.examples += [Example((text,), _KINDS[label])] if label in _KINDS else []


def _add_notebook(memory: Memory, path: Path, _: random.Random) -> None:
    notebook = corpus.read_notebook(path)
    present = {note.id: notebook.present(note.id) for note in notebook.notes}
    for note in notebook.notes:
        mark = notebook.marks[note.id]
        memory.facts[note.text] = "" if mark in WORTHLESS else min(present[note.id])
        memory.worth[note.text] = "echo" if mark is Mark.ECHO else _WORTH_BY_MARK.get(mark, "keep")
    for older, newer in permutations(notebook.notes, 2):
        if present[older.id] & present[newer.id] and (
            allowed := notebook.relation(older.id, newer.id)
        ):
            memory.examples.append(Example((older.text, newer.text), allowed))


_READERS = {
    "threads": _add_threads,
    "pairs": _add_pairs,
    "single-notes": _add_single_notes,
    "notebooks": _add_notebook,
}
