"""Durable, private files."""

import glob
import io
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

import portalocker
from dotenv import dotenv_values

from memclean.core.errors import LockedError, MemcleanError


def plain(value: Any) -> dict[str, Any]:
    """Return a dataclass's fields; unlike `asdict`, without copying what they hold."""
    return {field.name: getattr(value, field.name) for field in fields(value)}


def json_bytes(value: Any, indent: int | None = None) -> bytes:
    """Readable UTF-8 JSON. Half an emoji, which UTF-8 cannot hold, becomes a JSON escape."""
    text = json.dumps(value, ensure_ascii=False, indent=indent, default=plain)
    return text.encode(errors="backslashreplace")


def user_path(name: str | Path, base: Path | None = None) -> Path:
    """Resolve a path as a user wrote it. Like a shell, leave an unknown ~name as it is."""
    return Path(base or "", os.path.expanduser(name)).resolve()  # noqa: PTH111


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise MemcleanError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise MemcleanError(f"cannot read {path}: {error.strerror}") from error


def read_keys(path: Path) -> dict[str, str]:
    """Return the variables that a file of KEY=value lines sets."""
    values = dotenv_values(stream=io.StringIO(read_text(path)))
    return {name: value for name, value in values.items() if value}


def sync(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def private_folder(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def own_like(path: Path, model: Path) -> None:
    """Give a file another's mode, group and owner. Only root may do the last, so it goes apart."""
    shutil.copymode(model, path)
    with suppress(PermissionError):
        os.chown(path, -1, model.stat().st_gid)
        os.chown(path, model.stat().st_uid, -1)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file whole or not at all. It keeps its owner and mode; a new one is private."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            sync(file)
        if path.exists():
            own_like(draft, path)
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def drafts_of(path: Path) -> list[Path]:
    """List what `replacing` leaves beside a file if it is killed."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.*.partial"))


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as file:
        file.write(json_bytes(value, indent=1) + b"\n")


@contextmanager
def locked(path: Path, wait: float, complaint: str) -> Iterator[None]:
    """Hold an exclusive `flock`, the lock that Qdrant's local mode takes too."""
    lock = portalocker.Lock(path, mode="a", timeout=wait)
    try:
        lock.acquire()
    except portalocker.LockException as error:
        raise LockedError(complaint) from error
    try:
        yield
    finally:
        lock.release()
