"""One record's step from one state to the next."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from memclean.core.files import plain
from memclean.core.formats import load
from memclean.core.notes import digest_of
from memclean.core.plans import Change
from memclean.core.records import Record, Table


@dataclass(frozen=True, slots=True)
class Edit:
    """`guards` fingerprints the other notes it rests on; `reverts` names the runs it takes back."""

    change: Change
    before: Record | None
    after: Record | None
    table: Table = Table.NOTES
    guards: dict[str, str] = field(default_factory=dict)
    reverts: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.change.id

    @property
    def record(self) -> Record:
        record = self.before or self.after
        assert record
        return record

    @property
    def rewords(self) -> bool:
        """Tell whether a note that was there loses its own text."""
        return bool(self.before) and self.record.own_text != (self.after and self.after.own_text)

    def to_json(self) -> dict[str, Any]:
        data = {
            **plain(self.change),
            "table": self.table,
            "before": self.before and self.before.to_json(),
            "after": self.after and self.after.to_json(),
            "guards": self.guards,
            "reverts": self.reverts,
        }
        return data | {"checksum": checksum(data)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Edit:
        return cls(
            load(Change, data, "the archive"),
            data["before"] and Record.from_json(data["before"]),
            data["after"] and Record.from_json(data["after"]),
            Table(data["table"]),
            data["guards"],
            tuple(data["reverts"]),
        )


def checksum(data: dict[str, Any]) -> str:
    """Fingerprint an edit's records whole: the journal's fingerprints leave the vectors out."""
    return digest_of({side: data[side] for side in ("before", "after")})
