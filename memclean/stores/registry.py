"""Every back end. The first that claims a store gets it."""

from memclean.stores import (
    chroma,
    json_files,
    pgvector,
    qdrant_local,
    qdrant_server,
    typescript_sqlite,
)

BACKENDS = (
    qdrant_server.BACKEND,
    pgvector.BACKEND,
    chroma.BACKEND,
    qdrant_local.BACKEND,
    typescript_sqlite.BACKEND,
    json_files.BACKEND,
)
