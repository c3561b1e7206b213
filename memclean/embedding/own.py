"""The store's own embedder, trusted only after it reproduces vectors that the store holds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from memclean.core.annotations import MARKER_KEY
from memclean.core.environment import added_environment, quiet_mem0
from memclean.core.errors import MemcleanError
from memclean.core.notes import NEW_NOTE, VECTOR_KEYS, text_of
from memclean.core.records import Record, Sparse, Vector, unit
from memclean.embedding.sentences import quiet_libraries
from memclean.stores.configs import Embedder

_SAMPLES = 3
_SAME_VECTOR = 0.995  # hosted embedders are not quite deterministic
_BM25 = "bm25"


def prepare_mem0_import() -> None:
    quiet_mem0()
    quiet_libraries()


class OwnEmbedder:
    """`optional` is for stores whose notes may have no vector."""

    def __init__(
        self, embedder: Embedder | None, environment: Mapping[str, str], *, optional: bool
    ) -> None:
        self._embedder = embedder
        self._environment = environment
        self._optional = optional
        self._vectors: dict[tuple[str, str], Vector] = {}

    @property
    def known(self) -> bool:
        return self._embedder is not None

    @cached_property
    def model(self) -> Any:
        if self._embedder is None:
            raise MemcleanError(
                "the store's embedder is unknown: give its Mem0 config as STORE, or `embedder`"
            )
        prepare_mem0_import()
        from mem0.utils.factory import EmbedderFactory

        with self._errors(), added_environment(self._environment):
            return EmbedderFactory.create(self._embedder.provider, self._embedder.config, None)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each provider's SDK has errors of its own
            rejected = getattr(error, "status_code", None) in (401, 403)
            cause = "its key was rejected" if rejected else " ".join(str(error).split())
            raise MemcleanError(f"the store's embedder failed: {cause}") from error

    def dense(self, text: str, action: str = "add") -> Vector:
        if (text, action) not in self._vectors:
            model = self.model
            with self._errors():
                self._vectors[text, action] = np.asarray(model.embed(text, action), np.float32)
        return self._vectors[text, action]

    @cached_property
    def _bm25(self) -> Any:
        try:
            from fastembed import SparseTextEmbedding

            return SparseTextEmbedding(model_name="Qdrant/bm25")
        except ImportError as error:
            raise MemcleanError("the note has a BM25 vector: install the [bm25] extra") from error
        except Exception as error:  # a failed download, in one of many forms
            raise MemcleanError(f"the BM25 model did not load: {error}") from error

    def _keywords(self, text: str) -> str:
        prepare_mem0_import()
        from mem0.utils.lemmatization import lemmatize_for_bm25

        return str(lemmatize_for_bm25(text))

    def _sparse(self, text: str) -> dict[str, Sparse]:
        (found,) = self._bm25.embed([self._keywords(text) or text])
        return {_BM25: {"indices": found.indices.tolist(), "values": found.values.tolist()}}

    def obstacles(self, records: Sequence[Record]) -> dict[str, str]:
        """Say, by note id, why it can have no new text. The first records are the proof."""
        dense = [record for record in records if record.vector is not None]
        if not dense and self._optional:
            return {}
        try:
            self.prove(dense)
        except MemcleanError as error:
            return dict.fromkeys([NEW_NOTE, *(record.id for record in records)], str(error))
        sparse = [record for record in records if record.sparse]
        try:
            for record in _samples(sparse):
                if not _same_sparse(self._sparse(record.own_text), record.sparse):
                    raise MemcleanError(
                        "BM25 does not reproduce the stored vectors; if the agent uses spaCy, "
                        "install it beside memclean too"
                    )
        except MemcleanError as error:
            return dict.fromkeys([NEW_NOTE, *(record.id for record in sparse)], str(error))
        return {}

    def prove(self, records: Sequence[Record]) -> None:
        samples = _samples(records)
        if not samples:
            raise MemcleanError("the store has no note to check its embedder against")
        for record in samples:
            stored, fresh = np.asarray(record.vector), self.dense(record.own_text)
            if stored.shape != fresh.shape or not unit(stored) @ unit(fresh) >= _SAME_VECTOR:
                raise MemcleanError("the embedder named does not reproduce the stored vectors")

    def embedded(self, record: Record, like: Sequence[Record]) -> Record:
        """Give a record the kinds of vector that the `like` ones have, made from its text."""
        if all(other.vector is None for other in like):
            return record
        text, payload = text_of(record.payload), dict(record.payload)
        vector = self.dense(text)
        if "text_lemmatized" in payload:  # TypeScript's spelling has its own stemmer
            payload["text_lemmatized"] = self._keywords(text)
        for key in VECTOR_KEYS:
            if any(isinstance(other.payload.get(key), list) for other in like):
                payload[key] = vector.tolist()
        sparse = self._sparse(text) if any(other.sparse for other in like) else {}
        return replace(record, payload=payload, vector=vector, sparse=sparse)


def _samples(records: Sequence[Record]) -> list[Record]:
    """Prefer notes with no annotation: an update through Mem0 embeds a carrier's whole text."""
    worded = [record for record in records if text_of(record.payload).strip()]
    return ([record for record in worded if MARKER_KEY not in record.payload] or worded)[:_SAMPLES]


def _same_sparse(a: dict[str, Sparse], b: dict[str, Sparse]) -> bool:
    if a.keys() != b.keys():
        return False
    ours, theirs = (
        sorted(zip(v[_BM25]["indices"], v[_BM25]["values"], strict=True)) for v in (a, b)
    )
    return len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=0, atol=1e-4)
