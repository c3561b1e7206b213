"""The folder, outside the store, that holds all that memclean keeps about it."""

import hashlib
import json
import re
import sqlite3
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path

import platformdirs

from memclean.core.errors import MemcleanError
from memclean.core.files import locked, private_folder, write_json
from memclean.core.formats import FORMAT, check_format
from memclean.vault.schema import bring_up_to_date

_OWNER = "store.json"


class DamagedDatabaseError(MemcleanError):
    """state.sqlite cannot be opened."""


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """Tell a fault in the file from a full disk or a lock."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def state_path(identity: str, chosen: Path | None, shard: str | None) -> Path:
    """Return the store's folder. A chosen one that another store owns gets a subfolder."""
    label = re.sub(r"\W+", "-", identity.rpartition("/")[2]).strip("-")[:40]
    name = f"{label}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"
    path = chosen or platformdirs.user_data_path("memclean") / name
    if (path / _OWNER).is_file() and _owner(path) not in (None, identity):
        path = path / "stores" / name
    return path / "shards" / shard.replace("/", "-of-") if shard else path


def _owner(path: Path) -> str | None:
    """If the file that names the folder's store is damaged, the snapshots name it too."""
    for file in (path / _OWNER, *sorted(path.glob("snapshots/*/manifest.json"))):
        with suppress(ValueError, LookupError, TypeError):
            named = json.loads(file.read_bytes())
            check_format(named["format"], file)
            return str(named["identity"])
    return None


def states_under(root: Path) -> list["StateFolder"]:
    """List every store's state folder, shards' too, that `state_path` can put in this one."""
    places = (".", "*", "stores/*", "shards/*", "*/shards/*", "stores/*/shards/*")
    owners = sorted({file for place in places for file in root.glob(f"{place}/{_OWNER}")})
    return [StateFolder(file.parent, _owner(file.parent) or "") for file in owners]


class StateFolder:
    def __init__(self, path: Path, identity: str) -> None:
        self.path = path
        self.identity = identity
        self.archive = path / "archive.jsonl"
        self.snapshots = path / "snapshots"
        self.reports = path / "reports"
        self.plans = path / "plans"
        self.queue = path / "review.json"
        self.database_file = path / "state.sqlite"
        self.damaged_file = path / "state.sqlite.damaged"
        self.debt = path / "after-apply-owed"

    def _create(self) -> None:
        if not (self.path / _OWNER).exists():
            if not any(private_folder(self.path).iterdir()):
                self.path.chmod(0o700)
            write_json(self.path / _OWNER, {"format": FORMAT, "identity": self.identity})

    def lock(self) -> AbstractContextManager[None]:
        self._create()
        (self.path / "lock").touch(0o600)
        return locked(self.path / "lock", 0, f"another memclean run is using {self.path}")

    @cached_property
    def database(self) -> sqlite3.Connection:
        self._create()
        file = self.database_file
        if not file.exists():
            file.touch(0o600)
        database = sqlite3.connect(file, timeout=60, check_same_thread=False)
        try:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            check_format(version or FORMAT, file)
            bring_up_to_date(database)
        except sqlite3.DatabaseError as error:
            database.close()
            if not is_damage(error):
                raise
            raise DamagedDatabaseError(
                f"{file} is damaged: {error}; move it away, and its journal will be rebuilt"
            ) from error
        return database

    def close(self) -> None:
        if database := self.__dict__.pop("database", None):
            database.close()
