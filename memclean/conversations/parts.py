"""Text that knows its speaker, and the words by which such texts are compared."""

import re
from dataclasses import dataclass
from functools import lru_cache

from memclean.language.languages import ALL
from memclean.language.letters import words
from memclean.language.sentences import sentences

USER = "User"
ASSISTANT = "Assistant"
UNKNOWN = "Summary"  # an earlier summary's words, where it does not say whose they were
SPEAKER = rf"{USER}|{ASSISTANT}|{UNKNOWN}|Tool(?: call)?(?: [\w.-]+)?"

_EMPTY_WORDS = ALL.small_words | ALL.everyday | ALL.pleasantries | ALL.oneself | ALL.listener
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|s)$")
_STEM = 7


@dataclass(frozen=True)
class Part:
    speaker: str
    text: str

    @property
    def from_tool(self) -> bool:
        return self.speaker.startswith("Tool")

    @property
    def asks(self) -> bool:
        return self.text.rstrip("!").endswith(("?", "？"))

    def sentences(self) -> list["Part"]:
        # Tools often answer in JSON, which spells its line breaks out.
        lines = (self.text.replace("\\n", "\n") if self.from_tool else self.text).splitlines()
        return [Part(self.speaker, found) for line in lines for found in sentences(line)]


def tool(name: str, *, call: bool = False) -> str:
    return f"Tool {'call ' if call else ''}{re.sub(r'[^A-Za-z0-9_.-]', '_', name) or '_'}"


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    if not word.isalpha():
        return word
    return _ENDING.sub("", word if word.endswith("ss") else word.removesuffix("s"))[:_STEM]


def terms(text: str) -> frozenset[str]:
    """Return the stems of the words that say something. Small talk has none."""
    return frozenset(
        stem(piece)
        for word in words(text)
        for piece in word.split("_")
        if piece and piece not in _EMPTY_WORDS
    )
