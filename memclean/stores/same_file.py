"""Replacing a file so that a program which has it open for appending still writes to it.

An atomic rename leaves such a program writing to a file that no longer has a name. So the old
file is kept under a hidden one while a whole stand-in takes its place; it is then filled from the
stand-in and renamed back, with its owner and group. The store's name always leads to a whole file.
"""

import errno
import glob
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from memclean.core.errors import LockedError
from memclean.core.files import locked, sync, sync_folder

_CHUNK = 1 << 20
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP)
_HIDDEN = re.compile(r"\.(\d+)-(\d+)-(\d+)\.held$")


@dataclass(frozen=True)
class Extent:
    """The bytes of a file that are accounted for. Any after them were appended by someone else."""

    size: int
    checksum: int

    @classmethod
    def of(cls, chunks: Iterable[bytes]) -> "Extent":
        size = checksum = 0
        for chunk in chunks:
            size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
        return cls(size, checksum)


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, _CHUNK), b"")


@contextmanager
def held(path: Path, wait: float) -> Iterator[None]:
    """Lock the file, and finish a replacement that a crash cut short."""
    complaint = f"{path} is locked by another program"
    with ExitStack() as locks:
        before = path.stat()
        locks.enter_context(locked(path, wait, complaint))
        if not os.path.samestat(before, path.stat()):
            raise LockedError(complaint)
        if process := _writer_at_an_offset(before):
            raise LockedError(
                f"process {process} writes to {path} without appending, and would write over "
                "notes; stop it, or let it append (>>)"
            )
        for hidden in path.parent.glob(f".{glob.escape(path.name)}.*.held"):
            if not (match := _HIDDEN.fullmatch(hidden.name, len(path.name) + 1)):
                continue
            if hidden.samefile(path):
                hidden.unlink()
                continue
            locks.enter_context(locked(hidden, 0, complaint))
            _recover(path, hidden, Extent(int(match[1]), int(match[2])), int(match[3]))
        yield


@contextmanager
def keeping_the_file(path: Path, known: Extent) -> Iterator[None]:
    """Wrap the atomic replacement of a file whose content was `known`."""
    hidden = _hidden_name(path, known, known.size)
    with path.open("rb") as original:
        try:
            hidden.hardlink_to(path)
        except OSError as error:
            if error.errno not in _NO_HARD_LINKS:
                raise
        try:
            yield
        finally:
            if hidden.exists() and hidden.samefile(path):
                hidden.unlink()
        if hidden.exists():
            _move_back(path, hidden, known)
        else:
            original.seek(known.size)
            _append(path, original.read())


def _hidden_name(path: Path, known: Extent, new_size: int) -> Path:
    """The name says where appended lines begin, both before the file is refilled and after."""
    return path.with_name(f".{path.name}.{known.size}-{known.checksum}-{new_size}.held")


def _move_back(path: Path, hidden: Path, known: Extent) -> None:
    with path.open("rb") as stand_in:
        size = os.fstat(stand_in.fileno()).st_size
        hidden = hidden.rename(_hidden_name(path, known, size))
        sync_folder(path.parent)
        with hidden.open("r+b") as original:
            original.seek(known.size)
            late = original.read()
            os.ftruncate(original.fileno(), size)  # whatever is appended from now on lies past this
            _append(hidden, late)
            original.seek(0)
            for start in range(0, size, _CHUNK):
                original.write(stand_in.read(min(_CHUNK, size - start)))
            sync(original)
        hidden.replace(path)
        _append(path, stand_in.read())
        sync_folder(path.parent)


def _recover(path: Path, hidden: Path, known: Extent, new_size: int) -> None:
    content, stored = hidden.read_bytes(), path.read_bytes()
    start = known.size if Extent.of([content[: known.size]]) == known else new_size
    # A file that was half refilled holds zeros, and lines that the store has already.
    pieces = content[start:].replace(b"\0", b"\n").splitlines()
    late = set(pieces) - set(stored.splitlines())
    _append(path, b"".join(p + b"\n" for p in pieces if p in late and p not in stored))
    _move_back(path, hidden, Extent.of([content]))


def _append(path: Path, late: bytes) -> None:
    if late:
        with path.open("ab") as file:
            file.write(late)
            sync(file)


def _writer_at_an_offset(file: os.stat_result) -> str | None:
    """Name a process that opened the file as the shell's `>` does. Only Linux tells."""
    for descriptor in glob.iglob("/proc/[0-9]*/fdinfo/*"):  # noqa: PTH207
        with suppress(OSError):  # another user's, or closed meanwhile
            about = dict(re.findall(r"^(flags|ino):\s*(\d+)", Path(descriptor).read_text(), re.M))
            mode = int(about.get("flags", "0"), 8) & (os.O_ACCMODE | os.O_APPEND)
            if mode != os.O_WRONLY or int(about.get("ino", file.st_ino)) != file.st_ino:
                continue
            if os.path.samestat(file, Path(descriptor.replace("fdinfo", "fd")).stat()):
                return Path(descriptor).parts[2]
    return None
