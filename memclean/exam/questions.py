"""The exam's questions, from YAML or JSON Lines."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from memclean.core.documents import read_document
from memclean.core.errors import MemcleanError
from memclean.core.files import read_text
from memclean.core.notes import SCOPE_KEYS, Scope
from memclean.language.letters import UNSPACED, fold, is_unspaced

_BETWEEN = r"[\s_\u2010-\u2015-]+"

Texts = Annotated[
    tuple[str, ...],
    BeforeValidator(
        lambda value: value if isinstance(value, list | tuple) else [value] if value else []
    ),
]


def _either(name: str, other: str, default: Any = ()) -> Any:
    return Field(default, validation_alias=AliasChoices(name, other))


class Question(BaseModel):
    """Right and stale answers are note ids or, where no ids are given, text to match."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    question: str = Field(pattern=r"\S")
    variants: Texts = _either("variants", "rewordings")
    answer: Texts = _either("answer", "answers")
    stale: Texts = _either("stale", "stale_answers")
    answer_ids: Texts = _either("answer_ids", "answerIds")
    stale_ids: Texts = _either("stale_ids", "staleIds")
    user_id: str | None = _either("user_id", "userId", None)
    agent_id: str | None = _either("agent_id", "agentId", None)
    run_id: str | None = _either("run_id", "runId", None)

    @property
    def scope(self) -> Scope:
        return tuple((key, value) for key in SCOPE_KEYS if (value := getattr(self, key)))

    def is_right(self, note_id: str, text: str) -> bool:
        return note_id in self.answer_ids if self.answer_ids else _matches(self.answer, text)

    def is_stale(self, note_id: str, text: str) -> bool:
        return note_id in self.stale_ids if self.stale_ids else _matches(self.stale, text)


def _matches(phrases: tuple[str, ...], text: str) -> bool:
    """Match whole words, whatever their case and accents, and the spaces or dashes between."""
    return any(_pattern(phrase).search(fold(text)) for phrase in phrases if phrase)


@lru_cache(maxsize=4096)
def _pattern(phrase: str) -> re.Pattern[str]:
    words = re.split(rf"(?<=\w){_BETWEEN}(?=\w)", fold(phrase))
    letter = f"[^\\W{UNSPACED}]"
    start = "" if is_unspaced(phrase[0]) else f"(?<!{letter})"
    end = "" if is_unspaced(phrase[-1]) else f"(?!{letter})"
    return re.compile(start + _BETWEEN.join(map(re.escape, words)) + end)


def read_questions(
    path: Path, warn: Callable[[str], None] = lambda warning: None
) -> list[Question]:
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        lines = enumerate(read_text(path).split("\n"), 1)
        items = {f"line {n}": _parse(line, path, n) for n, line in lines if line.strip()}
    else:
        document = read_document(path, as_written=True)
        listed = document.get("questions") if isinstance(document, dict) else document
        if not isinstance(listed, list):
            raise MemcleanError(f"{path} must hold a list of questions")
        items = {f"question {n}": item for n, item in enumerate(listed, 1)}
    return _checked(items, path, warn)


def given_questions(
    listed: Sequence[Mapping[str, Any]], warn: Callable[[str], None]
) -> list[Question]:
    return _checked({f"question {n}": item for n, item in enumerate(listed, 1)}, "the list", warn)


def _checked(
    items: dict[str, Any], path: Path | str, warn: Callable[[str], None]
) -> list[Question]:
    if not items:
        raise MemcleanError(f"{path} holds no questions")
    questions = [_question(item, f"{path}, {place}") for place, item in items.items()]
    known = {
        name
        for key, field in Question.model_fields.items()
        for name in getattr(field.validation_alias, "choices", [key])
    }
    unknown = {k: place for place, item in reversed(items.items()) for k in item if k not in known}
    for key in sorted(unknown):
        warn(f"{path}, {unknown[key]}: the key {key!r} is unknown, and is not used")
    return questions


def _parse(line: str, path: Path, number: int) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise MemcleanError(f"{path}, line {number}: is not valid JSON") from error


def _question(item: Any, place: str) -> Question:
    try:
        question = Question.model_validate(item)
    except ValidationError as error:
        first = error.errors()[0]
        raise MemcleanError(
            f"{place}: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None
    if not question.answer and not question.answer_ids:
        raise MemcleanError(f'{place}: has neither "answer" nor "answer_ids"')
    return question
