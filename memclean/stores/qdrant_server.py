"""A collection on a Qdrant server. It has no locks, so notes are checked just before the write."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from memclean.core.errors import MemcleanError
from memclean.core.notes import Payload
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
_TOO_LARGE = (400, 413)  # strict mode's limits, and a proxy's
_TOO_MANY_REQUESTS = 429
_RETRIES, _LONGEST_WAIT = 5, 60

T = TypeVar("T")


class QdrantServer:
    keeps_vectors = True
    needs_agent_stopped = False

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
        from qdrant_client.common.client_exceptions import QdrantException
        from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

        try:
            with closing(
                QdrantClient(
                    self._url, api_key=self._api_key, timeout=60, check_compatibility=False
                )
            ) as client:
                client.http.client.add_middleware(_patiently)
                yield client
        except UnexpectedResponse as error:
            if error.status_code in (401, 403):
                raise MemcleanError(f"{self._url} rejected the key; set QDRANT_API_KEY") from error
            raise MemcleanError(f"{self._url} answered {error.status_code}: {error}") from error
        except QdrantException as error:
            raise MemcleanError(f"{self._url} answered 429, too many requests: {error}") from error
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


def _patiently(request: Any, send: Callable[[Any], Any]) -> Any:
    """Wait out a rate limit. Every request that is sent here may be repeated."""
    for attempt in range(_RETRIES):
        response = send(request)
        if response.status_code != _TOO_MANY_REQUESTS:
            return response
        asked = response.headers.get("Retry-After", "")
        time.sleep(min(int(asked) if asked.isdecimal() else 2**attempt, _LONGEST_WAIT))
    return send(request)


def _in_batches(send: Callable[[list[Any]], T], items: list[Any], size: int) -> list[T]:
    """Send the items in order, in smaller batches whenever one is refused."""
    from qdrant_client.http.exceptions import UnexpectedResponse

    answers: list[T] = []
    start = 0
    while batch := items[start : start + size]:
        try:
            answers.append(send(batch))
            start += len(batch)
        except UnexpectedResponse as error:
            if error.status_code not in _TOO_LARGE or len(batch) == 1:
                raise
            size = len(batch) // 2
    return answers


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
                if error.status_code not in _TOO_LARGE or self._page == 1:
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
        wanted = list(map(point_id, ids if ids and self.has(table) else ()))
        retrieve = partial(self._client.retrieve, self._names[table], with_vectors=True)
        found = (point for page in _in_batches(retrieve, wanted, self._page) for point in page)
        return {str(point.id): to_record(point) for point in found}

    def write(self, table: Table, put: Sequence[Record], delete: Sequence[str]) -> None:
        name, client = self._names[table], self._client
        _in_batches(
            lambda records: client.upsert(name, list(map(to_point, records)), wait=True),
            list(put),
            _WRITE_PAGE,
        )
        ids = list(map(point_id, delete))
        _in_batches(partial(client.delete, name, wait=True), ids, _WRITE_PAGE)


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
