"""Putting questions to the store as it is, as it was, or as a plan would leave it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from memclean.app.workspace import Workspace
from memclean.cleaning.scopes import unreadable
from memclean.core.errors import MemcleanError
from memclean.core.notes import Note, read_note, text_of
from memclean.core.plans import REMOVALS, Change
from memclean.core.records import Record, Table, Vector
from memclean.core.selection import user_of
from memclean.embedding.own import OwnEmbedder
from memclean.embedding.sentences import DEFAULT_EMBEDDER, sentence_model, sentence_vectors
from memclean.exam.marking import Departure, Mark, mark
from memclean.exam.questions import Question
from memclean.exam.recall import Recall
from memclean.stores.locate import Embedder
from memclean.vault import snapshots
from memclean.vault.applying import prepare_changes
from memclean.vault.caches import VectorCache
from memclean.vault.journal import Status

_DEFAULT_EMBEDDER_SIZE = 384


@dataclass(frozen=True)
class Copy:
    """The records that the questions can reach, and how others left."""

    records: dict[tuple[Table, str], Record]
    departed: dict[str, Departure]

    def table(self, table: Table) -> list[Record]:
        return [record for (found, _), record in self.records.items() if found is table]


class Examiner:
    def __init__(self, workspace: Workspace, questions: Sequence[Question]) -> None:
        self._workspace = workspace
        self.questions = self._with_users(questions)
        self._users = {question.user_id for question in self.questions}

    def _with_users(self, questions: Sequence[Question]) -> list[Question]:
        """Give a question without a scope the only user there is; leave out other runs' users."""
        user = self._workspace.settings.user
        if user is None and not all(question.scope for question in questions):
            with self._workspace.store.read() as view:
                users = {user_of(payload) for _, payload in view.payloads()}
            if len(users) > 1:
                raise MemcleanError("the store has several users: give user_id, or pass --user")
            user = next(iter(users), None) or None
        owned = (q if q.scope else q.model_copy(update={"user_id": user}) for q in questions)
        return [q for q in owned if self._workspace.settings.user in (None, q.user_id or user)]

    def _copy(self, records: Iterable[tuple[Table, Record]]) -> Copy:
        kept = {(table, record.id): record for table, record in records if self._matters(record)}
        rows = self._workspace.journal.rows("user", {user or "" for user in self._users})
        departed = {
            row.id: Departure(row.kind, row.by, row.detail["text"], row.user)
            for row in rows
            if row.kind in REMOVALS and row.status is Status.DONE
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
        with self._workspace.store.read() as view:
            return self._copy((table, record) for table in Table for record in view.scan(table))

    def snapshot(self, name: str) -> Copy:
        return self._copy(snapshots.records(snapshots.find(self._workspace.state.snapshots, name)))

    def after(self, changes: Sequence[Change], expects: dict[str, str]) -> Copy:
        workspace = self._workspace
        with workspace.store.read() as view:
            work = prepare_changes(view, changes, expects, workspace.own_embedder, workspace.now)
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
        workspace = self._workspace
        unnamed = not (workspace.location.embedder or workspace.settings.embedder)
        fits_default = len(records[0].vector) == _DEFAULT_EMBEDDER_SIZE  # type: ignore[arg-type]
        embedder = self._default_embedder if unnamed and fits_default else workspace.own_embedder
        try:
            embedder.prove(records)
        except MemcleanError as error:
            raise MemcleanError(f"cannot search as the agent does: {error}") from error
        return embedder

    @cached_property
    def _default_embedder(self) -> OwnEmbedder:
        return OwnEmbedder(Embedder("huggingface", {"model": DEFAULT_EMBEDDER}), {}, optional=False)

    @property
    def _model(self) -> str:
        return self._workspace.settings.embedder or DEFAULT_EMBEDDER

    def _with_vectors(self, records: Sequence[Record]) -> Iterator[Record]:
        workspace = self._workspace
        read = ((r, read_note(r.id, r.payload, workspace.settings.scope)) for r in records)
        readable = {record: note for record, note in read if not unreadable(note)}
        cached = VectorCache(workspace.state.database, self._model)
        notes, model_dir = list(readable.values()), workspace.settings.model_dir
        vectors = sentence_vectors(notes, self._model, model_dir, cached, workspace.progress)
        return (replace(r, vector=vector) for r, vector in zip(readable, vectors, strict=True))

    @cached_property
    def _sentence_query(self) -> Callable[[str], Vector]:
        embed = sentence_model(self._model, self._workspace.settings.model_dir)
        return cache(lambda text: embed([text])[0])

    def marks(self, copy: Copy) -> list[Mark]:
        recall = self.recall(copy)
        notes: dict[str, Note] = {r.id: read_note(r.id, r.payload) for r in copy.table(Table.NOTES)}
        marks = []
        for done, question in enumerate(self.questions):
            self._workspace.progress("Examining", done, len(self.questions))
            marks.append(
                mark(
                    question,
                    notes,
                    copy.departed,
                    lambda query, asked, wanted: list(recall.search(query, asked.scope, wanted)),
                    self._workspace.settings.top_k,
                )
            )
        return marks
