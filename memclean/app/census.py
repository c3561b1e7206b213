"""One pass over a store's payloads, for what would otherwise be misread without a word."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from memclean.app.settings import Settings
from memclean.core.errors import MemcleanError
from memclean.core.notes import Payload, lookup, text_of
from memclean.core.plans import Change
from memclean.core.secrets import key_spans
from memclean.core.selection import Selection, user_of
from memclean.core.times import parse_time

OPENMEMORY = "openmemory"
_EXAMPLES = 3


def openmemory_refusal() -> MemcleanError:
    return MemcleanError(
        "this is an OpenMemory store, which is not supported: which notes are paused or edited "
        "is kept in its own database, so a clean could keep a paused note and remove the active one"
    )


@dataclass
class Census:
    notes: int = 0
    openmemory: bool = False
    unknown_user: str | None = None
    unmet: tuple[str, ...] = ()
    unknown_pins: set[str] = field(default_factory=set)
    unread_dates: int = 0
    unread_example: str = ""
    with_keys: list[str] = field(default_factory=list)
    owners: dict[str, str] = field(default_factory=dict)  # only if the scope lets users meet

    def warnings(self) -> Iterator[str]:
        if self.unknown_user is not None:
            yield f"no note has the user_id {self.unknown_user!r} that was asked for"
        if self.unmet:
            yield f"no note has {' and '.join(self.unmet)}"
        if pins := sorted(self.unknown_pins):
            shown = ", ".join(map(repr, pins[:_EXAMPLES]))
            yield f"{len(pins):,} of the `pinned` ids name no note, and protect nothing: {shown}"
        if self.unread_dates:
            yield (
                f"{self.unread_dates:,} of {self.notes:,} notes have a date that is ambiguous or "
                f"unreadable, and count as undated, such as {self.unread_example}; write ISO 8601"
            )
        if self.with_keys:
            yield (
                "these notes seem to hold a password or key, which the agent can recall; "
                f"edit or delete them: {', '.join(self.with_keys)}"
            )

    def mixing(self, changes: Iterable[Change] | None = None) -> Iterator[str]:
        """Warn if the scope lets different users' notes meet, and count these changes that do."""
        if (users := len(set(self.owners.values()))) < 2:
            return
        warning = f"the scope leaves out user_id, so the notes of {users:,} users meet"
        if changes is not None:
            owners = ({self.owners[n] for n in c.involved if n in self.owners} for c in changes)
            warning += f"; changes that cross users: {sum(len(each) > 1 for each in owners):,}"
        yield warning


def take_census(
    payloads: Iterable[tuple[str, Payload]], selection: Selection, settings: Settings
) -> Census:
    census = Census(unknown_user=settings.user, unknown_pins=set(settings.pinned))
    users_meet = not {"user_id", "userId"} & set(selection.scope_keys)
    for note_id, payload in payloads:
        user = user_of(payload)
        census.openmemory |= lookup(payload, "source_app") == OPENMEMORY
        census.unknown_pins.discard(note_id)
        if user == census.unknown_user:
            census.unknown_user = None
        if payload not in selection:
            continue
        census.notes += 1
        if key_spans(text_of(payload)):
            census.with_keys.append(note_id)
        if users_meet:
            census.owners[note_id] = user
        dates = (lookup(payload, key) for key in ("created_at", "updated_at"))
        if unread := [date for date in dates if date not in (None, "") and not parse_time(date)]:
            census.unread_dates += 1
            census.unread_example = census.unread_example or f"{unread[0]!r:.50} in {note_id}"
    census.unmet = () if census.notes else selection.where
    return census
