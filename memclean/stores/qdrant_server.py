"""A collection on a Qdrant server. It has no locks, so notes are checked just before the write."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from memclean.core.errors import MemcleanError
from memclean.core.notes import Payload
from memclean.core.paging import pages
from memclean.core.records import Record, Table
from memclean.core.secrets import without_secrets
from memclean.stores.backend import Address, Backend
from memclean.stores.base import choose_collection, table_names
from memclean.stores.qdrant_points import point_id, to_point, to_record

if TYPE_CHECKING:
    from qdrant_client import QdrantClient

_READ_PAGE = 1024
_WRITE_PAGE = 100  # requests are capped at 32 MiB
_DEFAULT_PORT = 6333


class QdrantServer:
    keeps_vectors = True

    def __init__(self, url: str, api_key: str | None, collection: str | None) -> None:
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2].lower() + ("" if parts.port else f":{_DEFAULT_PORT}")
        self._url = f"{parts.scheme}://{host}{parts.path.rstrip('/')}"
        self._api_key = api_key
        with self._connect() as client:
            names = [found.name for found in client.get_collections().collections]
        self.collection = choose_collection(collection, names, self._url)

    @property
    def identity(self) -> str:
        return f"{self._url}#{self.collection}"

    @contextmanager
    def _connect(self) -> Iterator["QdrantClient"]:
        from qdrant_client import QdrantClient
        from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

        try:
            with closing(
                QdrantClient(
                    self._url, api_key=self._api_key, timeout=60, check_compatibility=False
                )
            ) as client:
                yield client
        except UnexpectedResponse as error:
            if error.status_code in (401, 403):
                raise MemcleanError(f"{self._url} rejected the key; set QDRANT_API_KEY") from error
            raise MemcleanError(f"{self._url} answered {error.status_code}: {error}") from error
        except ApiException as error:
            raise MemcleanError(f"cannot reach Qdrant at {self._url}: {error}") from error

    @contextmanager
    def read(self) -> Iterator["_Remote"]:
        with self._connect() as client:
            yield _Remote(client, self.collection)

    @contextmanager
    def edit(self, wait: float) -> Iterator["_Remote"]:
        with self.read() as remote:
            yield remote


class _Remote:
    def __init__(self, client: "QdrantClient", collection: str) -> None:
        self._client = client
        self._names = table_names(collection)
        self._page = _READ_PAGE

    def has(self, table: Table) -> bool:
        return table is Table.NOTES or self._client.collection_exists(self._names[table])

    def _scroll(self, table: Table, *, vectors: bool) -> Iterator[Any]:
        """Scroll unfiltered, in smaller pages if refused: strict mode limits both."""
        from qdrant_client.http.exceptions import UnexpectedResponse

        offset = None
        while True:
            try:
                points, offset = self._client.scroll(
                    self._names[table], limit=self._page, offset=offset, with_vectors=vectors
                )
            except UnexpectedResponse as error:
                if error.status_code != 400 or self._page == 1:
                    raise
                self._page //= 2
                continue
            yield from points
            if offset is None:
                return

    def payloads(self) -> Iterator[tuple[str, Payload]]:
        return ((str(p.id), p.payload or {}) for p in self._scroll(Table.NOTES, vectors=False))

    def scan(self, table: Table) -> Iterator[Record]:
        return map(to_record, self._scroll(table, vectors=True) if self.has(table) else ())

    def fetch(self, table: Table, ids: Collection[str]) -> dict[str, Record]:
        return {
            str(point.id): to_record(point)
            for page in pages(map(point_id, ids if ids and self.has(table) else ()), self._page)
            for point in self._client.retrieve(self._names[table], page, with_vectors=True)
        }

    def write(self, table: Table, put: Sequence[Record], delete: Sequence[str]) -> None:
        size = min(_WRITE_PAGE, self._page)
        for points in pages(map(to_point, put), size):
            self._client.upsert(self._names[table], points, wait=True)
        for ids in pages(map(point_id, delete), size):
            self._client.delete(self._names[table], list(ids), wait=True)


def _url(options: Mapping[str, Any]) -> str:
    if not options.get("url") and options.get("host") and options.get("port"):
        secure = options.get("https", bool(options.get("api_key")))
        return f"http{'s' if secure else ''}://{options['host']}:{options['port']}"
    return str(options.get("url") or "")


def _open(address: Address) -> QdrantServer:
    url = _url(address.options)
    key = address.options.get("api_key") or address.environment.get("QDRANT_API_KEY")
    try:
        return QdrantServer(url, key, address.collection)
    except ValueError:
        raise MemcleanError(f"{without_secrets(url)} is not a valid URL") from None


BACKEND = Backend(
    _open, provider="qdrant", schemes=("http", "https"), takes=lambda options: bool(_url(options))
)
