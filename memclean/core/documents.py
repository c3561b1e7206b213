"""Configuration files, whatever their format."""

import io
import json
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml
from dotenv import dotenv_values

from memclean.core.errors import MemcleanError
from memclean.core.files import read_keys, read_text

VARIABLE = re.compile(r"\$\{(\w+)\}")


def read_document(path: Path, *, as_written: bool = False) -> Any:
    """Parse YAML, JSON, TOML or .env. `as_written` keeps 3.10 from becoming the number 3.1."""
    number: Callable[[str], Any] = str if as_written else float
    parsers: dict[str, Callable[[str], Any]] = {
        ".json": lambda text: json.loads(text, parse_float=number),
        ".toml": lambda text: tomllib.loads(text, parse_float=number),
        ".yaml": lambda text: yaml.load(text, yaml.BaseLoader if as_written else yaml.SafeLoader),
        ".env": lambda text: dotenv_values(stream=io.StringIO(text), interpolate=False),
    }
    kind = ".env" if path.name.startswith(".env") else path.suffix.lower().replace("yml", "yaml")
    if kind not in parsers:
        raise MemcleanError(f"{path} is not a .yaml, .json, .toml or .env file")
    try:
        return parsers[kind](read_text(path))
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a key.
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise MemcleanError(f"{path}, line {line}: not valid YAML ({error.problem})") from None
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise MemcleanError(f"{path} is not valid {kind[1:].upper()}: {error}") from error


def dig(document: Any, dotted: str) -> Any:
    """Return the value at a dotted key such as `model.default` or `servers.0.host`, or None."""
    if isinstance(document, list):
        document = {str(index): item for index, item in enumerate(document)}
    if not isinstance(document, dict):
        return None
    if dotted in document:
        return document[dotted]
    head, _, rest = dotted.partition(".")
    return dig(document.get(head), rest) if rest else None


def keys_beside(path: Path) -> dict[str, str]:
    """Return the variables of the .env file next to an agent's config."""
    file = path.with_name(".env")
    return read_keys(file) if file.is_file() else {}


def expanded(value: str, variables: Mapping[str, str]) -> str:
    """Fill in each ${NAME} that is set, as Hermes and OpenClaw do."""
    return VARIABLE.sub(lambda found: variables.get(found[1], found[0]), value)
