"""A stored record, whole: all that is needed to put it back."""

from __future__ import annotations

import base64
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memclean.core.notes import Payload, digest_of, text_parts

Vector = NDArray[np.float32]
Sparse = dict[str, list[Any]]  # "indices" and "values"


class Table(StrEnum):
    NOTES = "notes"
    ENTITIES = "entities"


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    """A note or an entity. `form` is the back end's own: a line's bytes, an id's type."""

    id: str
    payload: Payload
    vector: Vector | None = None
    sparse: dict[str, Sparse] = field(default_factory=dict)
    form: dict[str, Any] = field(default_factory=dict)

    @property
    def own_text(self) -> str:
        """The text that the vectors are of: a note's, without any annotation."""
        return text_parts(self.id, self.payload)[0]

    def with_payload(self, payload: Payload) -> Record:
        """Return the record changed, and without the bytes that spell its earlier text."""
        form = {key: value for key, value in self.form.items() if key != "line"}
        return replace(self, payload=payload, form=form)

    def to_json(self) -> dict[str, Any]:
        packed = None if self.vector is None else self.vector.astype("<f4").tobytes()
        return {
            "id": self.id,
            "payload": self.payload,
            "vector": None if packed is None else base64.b64encode(packed).decode(),
            "sparse": self.sparse,
            "form": self.form,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Record:
        packed = data["vector"]
        vector = None if packed is None else np.frombuffer(base64.b64decode(packed), "<f4")
        return cls(data["id"], data["payload"], vector, data["sparse"], data["form"])

    def matches(self, other: Record) -> bool:
        """Compare dense vectors by direction, since Qdrant rescales them."""
        if digest_of(self.payload) != digest_of(other.payload) or self.sparse != other.sparse:
            return False
        if self.vector is None or other.vector is None:
            return self.vector is other.vector
        return self.vector.shape == other.vector.shape and np.allclose(
            unit(self.vector), unit(other.vector), atol=1e-6
        )


def digest(record: Record | None) -> str:
    """Fingerprint a record's payload; an absent record has the empty one."""
    return digest_of(record.payload) if record else ""


def unit(vectors: Vector) -> Vector:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
