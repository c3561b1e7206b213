"""The protocol that every back end meets. Only `vault.writer` opens a session."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from memclean.core.errors import MemcleanError
from memclean.core.notes import Payload
from memclean.core.records import Record, Table


class View(Protocol):
    """Read access to one collection and its entities."""

    def has(self, table: Table) -> bool:
        """Tell whether the table exists. memclean never creates one."""

    def payloads(self) -> Iterator[tuple[str, Payload]]:
        """Yield each note's id and payload, without the cost of its vectors."""

    def scan(self, table: Table) -> Iterator[Record]:
        """Yield every record whole; none if the table does not exist."""

    def fetch(self, table: Table, ids: Collection[str]) -> dict[str, Record]:
        """Return those of the records that exist. In a session, they stay as they are."""


class Session(View, Protocol):
    """Write access, as exclusive as the back end allows. It is durable once it ends."""

    def write(self, table: Table, put: Sequence[Record], delete: Sequence[str]) -> None:
        """Store `put` exactly as given and in order, and only then delete."""


class Store(Protocol):
    @property
    def identity(self) -> str:
        """The resolved location and collection, free of any password or key."""

    @property
    def collection(self) -> str | None:
        """The collection or table in use; None where the store is all one."""

    @property
    def keeps_vectors(self) -> bool:
        """Whether every note must have a vector. A JSON file's notes may have none."""

    @property
    def needs_agent_stopped(self) -> bool:
        """Whether an agent that has the store open rules out a write."""

    def read(self) -> AbstractContextManager[View]:
        """Open a view without locking or changing anything."""

    def edit(self, wait: float) -> AbstractContextManager[Session]:
        """Open a session, waiting up to `wait` seconds for the store's lock."""


class LoadedView:
    """The reading half of a back end that loads a table at a time."""

    def records(self, table: Table) -> Mapping[str, Record]:
        raise NotImplementedError

    def payloads(self) -> Iterator[tuple[str, Payload]]:
        return ((record.id, record.payload) for record in self.scan(Table.NOTES))

    def scan(self, table: Table) -> Iterator[Record]:
        return iter(self.records(table).values())

    def fetch(self, table: Table, ids: Collection[str]) -> dict[str, Record]:
        records = self.records(table)
        return {record_id: records[record_id] for record_id in ids if record_id in records}


def table_names(collection: str) -> dict[Table, str]:
    return {Table.NOTES: collection, Table.ENTITIES: f"{collection}_entities"}


def choose_collection(wanted: str | None, present: Iterable[str], where: str) -> str:
    """Return the collection named, or the only one that holds notes."""
    names = sorted(present)
    derived = {
        "mem0migrations",
        "memory_migrations",
        *(table_names(n)[Table.ENTITIES] for n in names),
    }
    choices = [name for name in names if name not in derived]
    listing = ", ".join(choices) or "none"
    if wanted is not None and wanted not in names:
        raise MemcleanError(f"{where} has no collection {wanted!r} (it has: {listing})")
    if wanted is None and not choices:
        raise MemcleanError(f"{where} has no collection; let Mem0 create one first")
    if wanted is None and len(choices) > 1:
        raise MemcleanError(f"{where} has several collections ({listing}); set `collection`")
    return choices[0] if wanted is None else wanted
