"""Settings, and where each came from: flag, then MEMCLEAN_*, then memclean.toml, then default."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from memclean.core.errors import MemcleanError, UsageError
from memclean.core.files import read_keys, read_text, user_path
from memclean.core.notes import SCOPE_KEYS
from memclean.core.secrets import names_a_secret, without_secrets
from memclean.core.selection import written
from memclean.judges.base import JudgeOptions
from memclean.judges.registry import JUDGES
from memclean.vault.retention import Retention

CONFIG_NAME = "memclean.toml"
_PREFIX = "MEMCLEAN_"
_PATH_KEYS = ("store", "state_dir", "env_file", "model_dir", "questions")


def _listed(value: Any) -> Any:
    """Let a list be written `a,b`, as in a flag or a variable."""
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
        return [part.strip() for item in items for part in item.split(",") if part.strip()]
    return value


def _assignments(value: Any) -> Any:
    """Take a table, or KEY=VALUE as in a flag or a variable."""
    if isinstance(value, Mapping):
        return sorted(f"{key}={written(each)}" for key, each in value.items())
    return [value] if isinstance(value, str) else value


def _assignment(text: str) -> str:
    if text.find("=") < 1:
        raise ValueError("write it as KEY=VALUE")
    return text


def _http_url(url: str) -> str:
    try:
        TypeAdapter(AnyHttpUrl).validate_python(url)
    except ValidationError:
        raise ValueError("it is not a valid http(s) URL") from None
    return url


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Assignments = Annotated[
    tuple[Annotated[str, AfterValidator(_assignment)], ...], BeforeValidator(_assignments)
]
Url = Annotated[str, AfterValidator(_http_url)]
Cosine = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=0)]
UserPath = Annotated[Path, AfterValidator(lambda path: user_path(path))]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Watch(_Strict):
    """Keeps one pinned note equal to a value in a file."""

    file: UserPath
    key: str
    says: str
    user_id: str | None = None
    agent_id: str | None = None
    run_id: str | None = None

    @field_validator("key")
    @classmethod
    def _no_secret(cls, key: str) -> str:
        if names_a_secret(key):
            raise ValueError(f"{key!r} looks like a secret, which must not go into a note")
        return key

    @field_validator("says")
    @classmethod
    def _has_value(cls, says: str) -> str:
        if "{value}" not in says:
            raise ValueError("the sentence must contain {value}")
        return says


class Rule(_Strict):
    """What becomes of the notes in which a regular expression is found."""

    pattern: re.Pattern[str]
    drop_after_days: Count | None = None
    keep_latest: Count | None = None
    never_touch: bool = False

    @model_validator(mode="after")
    def _says_what_to_do(self) -> Rule:
        if self.never_touch == ((self.drop_after_days, self.keep_latest) != (None, None)):
            raise ValueError("give drop_after_days, keep_latest or both; or else never_touch")
        if self.pattern.search(""):
            raise ValueError(f"{self.pattern.pattern!r} is found in every note")
        return self


class Settings(_Strict):
    """Every setting. docs/settings.md describes them."""

    store: str | None = None
    collection: str | None = None
    state_dir: UserPath | None = None
    env_file: UserPath | None = None
    embedder: str | None = None
    user: str | None = None
    where: Assignments = ()
    shard: str | None = None
    scope: Names = Field(SCOPE_KEYS, min_length=1)
    ignore_keys: Names = ("channel", "source", "category", "categories", "timestamp", "session_id")
    pinned: Names = ()
    twins: Cosine = 0.88
    near: Cosine = 0.80
    neighbourhood: bool = True
    neighbours: int = Field(8, ge=1, le=100)
    skip: Annotated[
        tuple[Literal["duplicate", "superseded", "expired", "junk"], ...], BeforeValidator(_listed)
    ] = ()
    outdated: Literal["annotate", "remove"] = "annotate"
    junk_days: Count = 7
    rule: tuple[Rule, ...] = ()
    max_review: Count = 5
    max_remove: float = Field(50, ge=0, le=100)
    now: Annotated[datetime, AfterValidator(_aware)] | None = None
    judge: str = "embedded"
    model: str | None = None
    model_dir: UserPath | None = None
    base_url: Url | None = None
    api_key_env: str | None = None
    json_schema: bool = True
    concurrency: int = Field(4, ge=1, le=64)
    timeout: float = Field(300, gt=0)
    context: int | None = Field(None, ge=3000)
    max_calls: Count | None = None
    max_tokens: Count | None = None
    batch: bool = False
    language: str | None = Field(None, pattern=r"^[a-z]{2,3}(-[A-Za-z]{2,4})?$")
    watch: tuple[Watch, ...] = ()
    questions: UserPath | None = None
    top_k: int = Field(5, ge=1)
    before_apply: str | None = None
    after_apply: str | None = None
    lock_wait: float = Field(10, ge=0)
    notify: str | None = None
    ping_url: Url | None = None
    keep_daily: Count = 7
    keep_weekly: Count = 4
    keep_monthly: Count = 6
    ratio: float = Field(0.25, gt=0, le=1)
    keep_first: Count = 3
    keep_last: int = Field(20, ge=1)
    compact_at: float = Field(0.5, gt=0, le=1)
    compact_messages: Count = 400

    @field_validator("judge")
    @classmethod
    def _known_judge(cls, judge: str) -> str:
        if judge not in JUDGES:
            raise ValueError(f"choose one of {', '.join(JUDGES)}")
        return judge

    @property
    def skipped_kinds(self) -> frozenset[str]:
        """Settings that skip the other three kinds were written to remove nothing."""
        kinds = frozenset(self.skip)
        return kinds | {"junk"} if kinds >= {"duplicate", "superseded", "expired"} else kinds

    @property
    def retention(self) -> Retention:
        return Retention(self.keep_daily, self.keep_weekly, self.keep_monthly)

    @field_validator("shard")
    @classmethod
    def _valid_shard(cls, shard: str | None) -> str | None:
        parts = re.fullmatch(r"(\d+)/(\d+)", shard or "0/1")
        if not parts or int(parts[1]) >= int(parts[2]):
            raise ValueError("write it as I/N, with I from 0 to N-1")
        return shard


@dataclass(frozen=True)
class Configuration:
    """Settings with their origins, and the environment that keys are read from."""

    settings: Settings
    origins: Mapping[str, str]
    file: Path | None
    environment: Mapping[str, str]
    mem0: Mapping[str, Any] | None = field(default=None, repr=False)  # given as the store

    @property
    def judge_options(self) -> JudgeOptions:
        names = {field.name for field in fields(JudgeOptions)} - {"environment", "mem0"}
        return JudgeOptions(
            **self.settings.model_dump(include=names), environment=self.environment, mem0=self.mem0
        )

    def effective(self) -> dict[str, dict[str, Any]]:
        """Return each setting's value and origin, leaving out what may hold a password or key."""
        values = self.settings.model_dump(mode="json")
        for key in ("store", "base_url"):
            values[key] = values[key] and without_secrets(values[key])
        for key in ("notify", "ping_url", "before_apply", "after_apply"):
            values[key] = values[key] and "(set)"
        return {
            key: {"value": value, "origin": self.origins.get(key, "default")}
            for key, value in values.items()
        }


def default_config() -> Path:
    return platformdirs.user_config_path("memclean") / CONFIG_NAME


def configure(
    config: Path | str | None, given: Mapping[str, Any], *, ambient: bool = True
) -> Configuration:
    """Merge all sources. None in `given` counts as not given.

    Unless `ambient`, MEMCLEAN_* variables and files that were not named are left out.
    """
    variables = {
        name.removeprefix(_PREFIX).lower(): value
        for name, value in os.environ.items()
        if ambient and name.startswith(_PREFIX) and value
    }
    named = variables.pop("config", None)
    found = (path for path in (Path(CONFIG_NAME), default_config()) if ambient and path.is_file())
    chosen = config or named or next(found, None)
    file = user_path(chosen) if chosen else None
    flags = {k: str(v) if isinstance(v, Path) else v for k, v in given.items() if v is not None}
    from_file = _read_config(file) if file else {}
    origins = (
        dict.fromkeys(from_file, str(file))
        | {key: _PREFIX + key.upper() for key in variables}
        | dict.fromkeys(flags, "flag")
    )
    try:
        settings = Settings.model_validate(from_file | variables | flags)
    except ValidationError as error:
        raise _complaint(error, origins) from None
    keys = read_keys(settings.env_file) if settings.env_file else {}
    return Configuration(settings, origins, file, keys | dict(os.environ))


def _read_config(file: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise MemcleanError(f"{file} is not valid TOML: {error}") from error
    watches = values["watch"] if isinstance(values.get("watch"), list) else []
    places = [(values, key) for key in _PATH_KEYS] + [(watch, "file") for watch in watches]
    for table, key in places:
        value = table.get(key) if isinstance(table, dict) else None
        if isinstance(value, str) and "://" not in value:
            table[key] = str(user_path(value, file.parent))
    return values


def _complaint(error: ValidationError, origins: Mapping[str, str]) -> MemcleanError:
    first = error.errors()[0]
    name = ".".join(map(str, first["loc"]))
    origin = origins[str(first["loc"][0])]
    problem = first["msg"].removeprefix("Value error, ")
    message = f"unknown setting {name!r}" if first["type"] == "extra_forbidden" else None
    if origin == "flag":
        return UsageError(message or f"`{name.partition('.')[0]}`: {problem}")
    return MemcleanError(f"{origin}: {message or f'{name}: {problem}'}")
