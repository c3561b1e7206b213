"""Qdrant points as records, for the local folder and the server alike."""

from typing import TYPE_CHECKING, Any

import numpy as np

from memclean.core.errors import MemcleanError
from memclean.core.records import Record

if TYPE_CHECKING:
    from qdrant_client.models import PointStruct

_DENSE = ""  # Mem0's dense vector is the unnamed one


def to_record(point: Any) -> Record:
    vectors = point.vector if isinstance(point.vector, dict) else {_DENSE: point.vector}
    sparse = {}
    for name, vector in vectors.items():
        if name == _DENSE:
            continue
        if isinstance(vector, list):
            raise MemcleanError(f"point {point.id} has a vector {name!r} that Mem0 does not write")
        sparse[name] = {"indices": list(vector.indices), "values": list(map(float, vector.values))}
    dense = vectors.get(_DENSE)
    return Record(
        id=str(point.id),
        payload=point.payload or {},
        vector=None if dense is None else np.asarray(dense, dtype=np.float32),
        sparse=sparse,
        form={"named": isinstance(point.vector, dict)},
    )


def point_id(record_id: str) -> int | str:
    """Qdrant's ids are integers or UUIDs, and a UUID without dashes has 32 digits."""
    return int(record_id) if record_id.isdecimal() and len(record_id) < 32 else record_id


def to_point(record: Record) -> "PointStruct":
    from qdrant_client.models import PointStruct, SparseVector

    vectors: dict[str, Any] = {} if record.vector is None else {_DENSE: record.vector.tolist()}
    vectors |= {name: SparseVector(**sparse) for name, sparse in record.sparse.items()}
    plain = list(vectors) == [_DENSE] and not record.form.get("named")
    return PointStruct(
        id=point_id(record.id), vector=vectors[_DENSE] if plain else vectors, payload=record.payload
    )
