"""Searching a copy of the notes, in memory, with the installed Mem0's own `search`."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from memclean.core.notes import SCOPE_KEYS, Payload, Scope, lookup, scope_of, text_of
from memclean.core.records import Record, Vector
from memclean.embedding.scratch import scratch_memory
from memclean.stores.qdrant_points import to_point
from memclean.vault.links import links

_NAME = "exam"
_EVERYONE = {"user_id": "-"}  # Mem0 searches within a scope only
_SHALLOW = 15  # the deepest search that weighs the same 60 candidates as an agent's recall


class _Queries:
    def __init__(self, embed: Callable[[str], Vector]) -> None:
        self._embed = embed

    def embed(self, text: str, action: str = "search") -> list[float]:
        return self._embed(text).tolist()  # type: ignore[no-any-return]

    def embed_batch(self, texts: Sequence[str], action: str = "search") -> list[list[float]]:
        return list(map(self.embed, texts))


class Recall:
    """Every record must have a vector. Points are numbered, since ids need not be UUIDs."""

    def __init__(
        self, notes: Sequence[Record], entities: Sequence[Record], embed: Callable[[str], Vector]
    ) -> None:
        self._ids = [note.id for note in notes]
        if not notes:
            return
        from qdrant_client import QdrantClient

        client = QdrantClient(":memory:")
        size = len(notes[0].vector)  # type: ignore[arg-type]
        store = {
            "client": client,
            "collection_name": _NAME,
            "embedding_model_dims": size,
            "path": _NAME,
        }
        self._memory = scratch_memory({"vector_store": {"provider": "qdrant", "config": store}})
        self._memory.embedding_model = _Queries(embed)
        if not any(note.sparse for note in notes):
            self._memory.vector_store.keyword_search = lambda **_: None  # spares loading BM25
        numbers = {note_id: str(number) for number, note_id in enumerate(self._ids)}
        with warnings.catch_warnings(action="ignore"):  # of local mode's size
            client.upsert(_NAME, _points(notes, numbers))
            if entities:
                client.upsert(self._memory.entity_store.collection_name, _points(entities, numbers))

    def search(self, query: str, scope: Scope, wanted: Collection[str] = ()) -> dict[str, float]:
        """Return ids and scores, best first; all of them if the first few hold none wanted."""
        found: dict[str, float] = {}
        for depth in (_SHALLOW, len(self._ids)) if self._ids else ():
            hits = self._memory.search(query, filters=dict(scope) or _EVERYONE, top_k=depth)
            deeper = {self._ids[int(hit["id"])]: hit["score"] for hit in hits["results"]}
            found |= {note: score for note, score in deeper.items() if note not in found}
            if not wanted or not found.keys().isdisjoint(wanted):
                break
        return found


def _points(records: Sequence[Record], numbers: Mapping[str, str]) -> list[Any]:
    return [
        to_point(
            replace(record, id=str(number), payload=_as_mem0(record, numbers), form={"named": True})
        )
        for number, record in enumerate(records)
    ]


def _as_mem0(record: Record, numbers: Mapping[str, str]) -> Payload:
    return {
        **_EVERYONE,
        **dict(scope_of(record.payload, SCOPE_KEYS)),
        "data": text_of(record.payload),
        "expiration_date": lookup(record.payload, "expiration_date"),
        "linked_memory_ids": [numbers.get(note, note) for note in links(record)],
    }
