"""Reading a store a few scopes at a time, so that memory follows the largest scope."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from heapq import nsmallest

import numpy as np

from memclean.cleaning.planning.additions import Statement, add_statements, place
from memclean.cleaning.planning.annotating import withdraw_orphans
from memclean.cleaning.planning.holds import Rules
from memclean.cleaning.scopes import ScopeNotes, unreadable
from memclean.core.errors import MemcleanError
from memclean.core.notes import SCOPE_KEYS, VECTOR_KEYS, WATCH_KEY, Note, Scope, read_note, scope_of
from memclean.core.paging import pages
from memclean.core.plans import Change, Kind, Skip
from memclean.core.records import Record, Table, Vector, digest, unit
from memclean.core.selection import Selection, user_of
from memclean.embedding.own import OwnEmbedder
from memclean.embedding.sentences import SentenceEmbedder
from memclean.language.detection import language_of
from memclean.stores.base import View
from memclean.vault.journal import Journal
from memclean.vault.lineage import Lineage

_WAVE_NOTES = 10_000
_LANGUAGE_SAMPLE = 400
_PAGE_NOTES = 2000
_MODELS = 3  # stored notes that a new one is modelled on


@dataclass(frozen=True)
class Embedders:
    """The store's own embedder, and the one for notes whose vectors are not used."""

    own: OwnEmbedder
    sentences: SentenceEmbedder


class Reader:
    def __init__(
        self,
        view: View,
        selection: Selection,
        rules: Rules,
        journal: Journal,
        embedders: Embedders,
        statements: Sequence[Statement] = (),
    ) -> None:
        self.splits_scopes = bool(selection.where)
        self._view = view
        self._rules = rules
        self._journal = journal
        self._embedders = embedders
        self._embedded_scopes: set[Scope] = set()
        self._vector_size: tuple[int, str] | None = None
        self._ids: dict[Scope, list[str]] = defaultdict(list)
        self._any_notes: list[str] = []
        self._digests: dict[str, str] = {}
        scopes, watched_in, mirrors = set(), {}, {}
        for note_id, payload in view.payloads():
            scopes.add(scope := scope_of(payload, selection.scope_keys))
            if WATCH_KEY in payload:
                watched_in[str(payload[WATCH_KEY])] = scope
                mirrors[str(payload[WATCH_KEY])] = payload
            if payload in selection:
                self._ids[scope].append(note_id)
            self._any_notes = [note_id, *self._any_notes[: _MODELS - 1]]
        in_use = {key for scope in scopes for key, _ in scope}
        if scopes and (unknown := set(selection.scope_keys) - in_use - set(SCOPE_KEYS)):
            raise MemcleanError(f"no note has the scope key {min(unknown)!r}; is it misspelt?")
        self.count = sum(map(len, self._ids.values()))
        self._statements: dict[Scope, list[Statement]] = defaultdict(list)
        for statement in statements:
            scope = watched_in.get(statement.watch) or place(
                statement, scopes, selection.scope_keys
            )
            keys = {**mirrors.get(statement.watch, statement.metadata), **dict(statement.owner)}
            if keys | dict(scope) in selection:
                self._statements[scope].append(statement)

    def waves(self) -> Iterator[list[ScopeNotes]]:
        """Yield scopes in waves, so that small ones share model batches and concurrent calls."""
        wave: list[Scope] = []
        size = 0
        for scope in sorted({*self._statements, *([] if self._rules.focus else self._ids)}):
            if wave and size + len(self._ids[scope]) > _WAVE_NOTES:
                yield self.read(wave)
                wave, size = [], 0
            wave.append(scope)
            size += len(self._ids[scope])
        if wave:
            yield self.read(wave)

    def read(self, scopes: Sequence[Scope]) -> list[ScopeNotes]:
        ids = (note_id for scope in scopes for note_id in self._ids[scope])
        self._digests = {}
        found = {
            note_id: self._slim(record)
            for page in pages(ids, _PAGE_NOTES)
            for note_id, record in self._view.fetch(Table.NOTES, page).items()
        }
        self._check_sizes(found)
        users = {user_of(record.payload) for record in found.values()}
        lineage = Lineage(self._journal.rows("user", users))
        wave = [
            self._scope(scope, [found[n] for n in sorted(self._ids[scope]) if n in found], lineage)
            for scope in scopes
        ]
        embedded = {read.scope: read for read in wave if read.scope in self._embedded_scopes}
        notes = [note for read in embedded.values() for note in read.unjudged.notes.values()]
        for note, vector in zip(notes, self._embedders.sentences.vectors(notes), strict=True):
            embedded[note.scope].vectors[note.key] = vector
        return wave

    def _slim(self, record: Record) -> Record:
        """Drop a file's further copies of the vector, which take ten times the array's memory."""
        listed = [key for key in VECTOR_KEYS if isinstance(record.payload.get(key), list)]
        if not listed:
            return record
        self._digests[record.id] = digest(record)
        payload = {key: value for key, value in record.payload.items() if key not in listed}
        return replace(record, payload=payload, form={})

    def _check_sizes(self, records: Mapping[str, Record]) -> None:
        for record in records.values():
            if record.vector is None:
                continue
            size, first = self._vector_size = self._vector_size or (len(record.vector), record.id)
            if len(record.vector) != size:
                raise MemcleanError(
                    f"the store mixes vector sizes: {first} has {size} dimensions, "
                    f"and {record.id} has {len(record.vector)}"
                )

    def _scope(self, scope: Scope, records: list[Record], lineage: Lineage) -> ScopeNotes:
        notes, skips = [], []
        for record in records:
            note = replace(read_note(record.id, record.payload, ()), scope=scope)
            if hold := unreadable(note):
                skips.append(Skip((note.id,), *hold))
            else:
                notes.append(lineage.without_own_edits(note))
        by_id = {record.id: record for record in records}
        newest = [by_id[n.id] for n in sorted(notes, key=lambda n: n.age_order, reverse=True)]
        newest = newest or list(self._view.fetch(Table.NOTES, self._any_notes).values())
        obstacles = cache(partial(self._embedders.own.obstacles, newest))
        texts = {note.id: note.text for note in notes}

        rules = replace(
            self._rules, replaced=lineage.replaced(notes), main_language=_main_language(notes)
        )
        notes, withdrawals = withdraw_orphans(notes, self._sources_of(notes), rules)
        statements = self._statements.get(scope, [])
        like = newest[0].payload if newest else {"id": "", "text": ""}
        stated, changes, held = add_statements(notes, scope, statements, like, rules)
        if any(change.new_text != change.text for change in changes) and obstacles():
            rules = replace(rules, cannot_write=obstacles())
            stated, changes, held = add_statements(notes, scope, statements, like, rules)

        stored = bool(newest) and all(record.vector is not None for record in newest)
        stored = stored and not self._embedders.sentences.named
        read = ScopeNotes(
            scope,
            stated,
            lineage.claims({note.id: note for note in stated}),
            rules,
            self._own_vectors if stored else self._embedders.sentences.vectors,
            obstacles,
            own_changes=[*withdrawals, *(_modelled(change, newest) for change in changes)],
            skips=skips + held,
            payloads={record.id: record.payload for record in records},
            digests=self._digests,
        )
        if not stored:
            self._embedded_scopes.add(scope)
        elif unchanged := [note for note in stated if texts.get(note.id) == note.text]:
            rows = unit(np.nan_to_num(np.array([by_id[note.id].vector for note in unchanged])))
            read.vectors = dict(zip((note.key for note in unchanged), rows, strict=True))
        return read

    def _sources_of(self, notes: Sequence[Note]) -> dict[str, Note]:
        """A source is looked up in the whole store, since the `scope` setting can change."""
        ids = {note.annotation.source for note in notes if note.annotation}
        found = {note.id: note for note in notes if note.id in ids}
        elsewhere = self._view.fetch(Table.NOTES, ids - found.keys())
        return found | {n: read_note(n, record.payload) for n, record in elsewhere.items()}

    def _own_vectors(self, notes: Sequence[Note]) -> list[Vector]:
        return [unit(self._embedders.own.dense(note.text)) for note in notes]

    def keep_vectors(self, scope: Scope, notes: Iterable[Note]) -> None:
        """Drop the scope's shelved vectors, but for these notes'."""
        if scope in self._embedded_scopes:
            self._embedders.sentences.shelf.keep_only(scope, (note.text for note in notes))


def _main_language(notes: Sequence[Note]) -> str | None:
    """Judge by a sample, which the notes' keys make a fair one."""
    sample = nsmallest(_LANGUAGE_SAMPLE, notes, key=lambda note: note.key)
    counts = Counter(filter(None, (language_of(note.text) for note in sample)))
    (first, lead), (_, second) = (*counts.most_common(2), (None, 0), (None, 0))[:2]
    return first if lead > second else None


def _modelled(change: Change, newest: Sequence[Record]) -> Change:
    """Name the notes whose vectors an added one must match in kind, for apply to check."""
    if change.kind is not Kind.ADDED:
        return change
    sparse = [record for record in newest if record.sparse]
    return replace(change, related=tuple(r.id for r in (*newest[:_MODELS], *sparse[:1])))
