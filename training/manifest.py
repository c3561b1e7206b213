"""Which files the data has, and what each is for."""

import hashlib
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parent / "data"
MANIFEST = DATA / "manifest.toml"


@dataclass(frozen=True)
class DataSet:
    """An entry of the manifest, whose head explains the fields."""

    files: list[str]
    about: str
    brief: str = ""
    realistic: bool = False
    small_talk: bool = False
    use: str = "training"

    @property
    def paths(self) -> list[Path]:
        return sorted(path for pattern in self.files for path in DATA.glob(pattern))

    @property
    def form(self) -> str:
        return self.files[0].partition("/")[0]

    def contents(self) -> Iterator[Path]:
        for path in self.paths:
            yield from sorted(path.iterdir()) if path.is_dir() else [path]


def data_sets(use: str | None = None) -> list[DataSet]:
    sets = (DataSet(**entry) for entry in tomllib.loads(MANIFEST.read_text("utf-8"))["set"])
    return [each for each in sets if use in (None, each.use)]


def hashes(use: str) -> dict[str, str]:
    """Return a SHA-256 of each set's files and settings, under its first pattern."""
    found = {}
    for each in data_sets(use):
        digest = hashlib.sha256(repr((each.realistic, each.small_talk)).encode())
        for path in each.contents():
            digest.update(path.read_text("utf-8").encode())
        found[each.files[0]] = digest.hexdigest()
    return found
