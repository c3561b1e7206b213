"""Putting questions to the store as it is, as it was, or as a plan would leave it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path

from memclean.cleaning.reading import Embedders
from memclean.cleaning.scopes import unreadable
from memclean.core.errors import MemcleanError
from memclean.core.notes import Note, read_note, text_of
from memclean.core.paging import Progress
from memclean.core.plans import REMOVALS, Change
from memclean.core.records import Record, Table, Vector
from memclean.core.selection import Selection, user_of
from memclean.embedding.own import OwnEmbedder
from memclean.embedding.sentences import DEFAULT_EMBEDDER
from memclean.exam.marking import Departure, Mark, mark
from memclean.exam.questions import Question
from memclean.exam.recall import Recall
from memclean.stores.base import Store
from memclean.stores.configs import Embedder
from memclean.vault import snapshots
from memclean.vault.applying import prepare_changes
from memclean.vault.journal import Row, Status

_DEFAULT_EMBEDDER_SIZE = 384


@dataclass(frozen=True)
class Copy:
    """The records that the questions can reach, and how others left."""

    records: dict[tuple[Table, str], Record]
    departed: dict[str, Departure]

    def table(self, table: Table) -> list[Record]:
        return [record for (found, _), record in self.records.items() if found is table]


class Examiner:
    """`top_k` is how many notes the agent recalls. `rows` gives the selected notes' past edits."""

    def __init__(
        self,
        questions: Sequence[Question],
        store: Store,
        selection: Selection,
        rows: Callable[[], list[Row]],
        embedders: Embedders,
        top_k: int,
        now: datetime,
        progress: Progress,
    ) -> None:
        self._store = store
        self._selection = selection
        self._searched = Selection(where=selection.where)  # as the agent's own filter has it
        self._rows = rows
        self._embedders = embedders
        self.top_k = top_k
        self._now = now
        self._progress = progress
        self.questions = self._with_users(questions)
        self._users = {question.user_id for question in self.questions}

    def _with_users(self, questions: Sequence[Question]) -> list[Question]:
        """Give a question without a scope the only user there is; leave out other runs' users."""
        user = self._selection.user
        if user is None and not all(question.scope for question in questions):
            with self._store.read() as view:
                users = {user_of(p) for _, p in view.payloads() if p in self._searched}
            if len(users) > 1:
                raise MemcleanError("the store has several users: give user_id, or set `user`")
            user = next(iter(users), None) or None
        owned = (q if q.scope else q.model_copy(update={"user_id": user}) for q in questions)
        return [q for q in owned if self._selection.user in (None, q.user_id or user)]

    def _copy(self, records: Iterable[tuple[Table, Record]]) -> Copy:
        kept = {
            (table, record.id): record
            for table, record in records
            if (table is Table.ENTITIES or record.payload in self._searched)
            and self._matters(record)
        }
        users = {user or "" for user in self._users}
        departed = {
            row.id: Departure(row.kind, row.by, row.detail["text"], row.user)
            for row in self._rows()
            if row.user in users and row.kind in REMOVALS and row.status is Status.DONE
        }
        return Copy(kept, departed)

    def _matters(self, record: Record) -> bool:
        """Other users' notes count for BM25's word statistics, or as answers in the wrong place."""
        if None in self._users or user_of(record.payload) in self._users or record.sparse:
            return True
        text = text_of(record.payload)
        return any(question.is_right(record.id, text) for question in self.questions)

    @cached_property
    def present(self) -> Copy:
        with self._store.read() as view:
            return self._copy((table, record) for table in Table for record in view.scan(table))

    def snapshot(self, folder: Path) -> Copy:
        return self._copy(snapshots.records(folder))

    def after(self, changes: Sequence[Change], expects: dict[str, str]) -> Copy:
        with self._store.read() as view:
            work = prepare_changes(view, changes, expects, self._embedders.own, self._now)
        records, departed = dict(self.present.records), dict(self.present.departed)
        for edit in work.edits:
            records.pop((edit.table, edit.id), None)
            if edit.after:
                records[edit.table, edit.id] = edit.after
            elif edit.table is Table.NOTES:
                change = edit.change
                departed[edit.id] = Departure(
                    change.kind, change.by, change.text, user_of(edit.record.payload)
                )
        return Copy(records, departed)

    def recall(self, copy: Copy) -> Recall:
        notes = [r for r in copy.table(Table.NOTES) if text_of(r.payload).strip()]
        if stored := [record for record in notes if record.vector is not None]:
            embedder = self._proven_embedder(stored)
            return Recall(
                stored, copy.table(Table.ENTITIES), lambda text: embedder.dense(text, "search")
            )
        return Recall(list(self._with_vectors(notes)), [], self._sentence_query)

    def _proven_embedder(self, records: Sequence[Record]) -> OwnEmbedder:
        own = self._embedders.own
        fits_default = len(records[0].vector) == _DEFAULT_EMBEDDER_SIZE  # type: ignore[arg-type]
        embedder = self._default_embedder if fits_default and not own.known else own
        try:
            embedder.prove(records)
        except MemcleanError as error:
            raise MemcleanError(f"cannot search as the agent does: {error}") from error
        return embedder

    @cached_property
    def _default_embedder(self) -> OwnEmbedder:
        return OwnEmbedder(Embedder("huggingface", {"model": DEFAULT_EMBEDDER}), {}, optional=False)

    def _with_vectors(self, records: Sequence[Record]) -> Iterator[Record]:
        read = ((r, read_note(r.id, r.payload, self._selection.scope_keys)) for r in records)
        readable = {record: note for record, note in read if not unreadable(note)}
        wholes = [replace(note, text=note.whole, annotation=None) for note in readable.values()]
        vectors = self._embedders.sentences.vectors(wholes)
        return (replace(r, vector=vector) for r, vector in zip(readable, vectors, strict=True))

    @cached_property
    def _sentence_query(self) -> Callable[[str], Vector]:
        embed = self._embedders.sentences.load()
        return cache(lambda text: embed([text])[0])

    def marks(self, copy: Copy) -> list[Mark]:
        recall = self.recall(copy)
        notes: dict[str, Note] = {r.id: read_note(r.id, r.payload) for r in copy.table(Table.NOTES)}
        marks = []
        for done, question in enumerate(self.questions):
            self._progress("Examining", done, len(self.questions))
            marks.append(
                mark(
                    question,
                    notes,
                    copy.departed,
                    lambda query, asked, wanted: list(recall.search(query, asked.scope, wanted)),
                    self.top_k,
                )
            )
        return marks
