"""The flags that stand for settings. None of them has a default here: `Settings` has those."""

from pathlib import Path
from typing import Annotated, Any

import typer

_STORE = "Store"
_JUDGE = "Judge"
_CLEANING = "Cleaning"
_COMPACTING = "Compacting"


def _flag(kind: Any, help_text: str, panel: str, metavar: str | None = None) -> Any:
    option = typer.Option(
        help=help_text, rich_help_panel=panel, metavar=metavar, show_default=False
    )
    return Annotated[kind | None, option]


def _switch(name: str, help_text: str, *more: str) -> Any:
    return Annotated[bool, typer.Option(name, *more, help=help_text)]


STORE = {
    "store": Annotated[
        str | None,
        typer.Argument(
            help="A Qdrant or Chroma folder, a .jsonl, .json or .db file, a Mem0 config, "
            "a Hermes or OpenClaw home, or a server URL.",
            metavar="STORE",
            show_default=False,
        ),
    ]
}
COMMON = {
    "config": _flag(Path, "The settings file.", _STORE, "FILE"),
    "state_dir": _flag(Path, "Where snapshots, archive and reports go.", _STORE, "DIR"),
    "collection": _flag(str, "The collection or table, if there are several.", _STORE, "NAME"),
    "embedder": _flag(str, "A sentence-transformers model to compare notes by.", _STORE, "MODEL"),
    "user": _flag(str, "Work on this user's notes only.", _STORE, "ID"),
    "where": _flag(list[str], "Work on the notes with this metadata only.", _STORE, "KEY=VALUE"),
    "shard": _flag(str, "Work on one of N stable shares of the scopes, from 0.", _STORE, "I/N"),
    "scope": _flag(list[str], "The keys that keep notes apart.", _STORE, "KEY,..."),
    "now": _flag(str, "Take this as the present.", _STORE, "TIME"),
}
SEARCH = {
    "twins": _flag(float, "The cosine of twins (0.88).", _CLEANING, "COSINE"),
    "near": _flag(float, "The cosine of near notes (0.80).", _CLEANING, "COSINE"),
    "neighbourhood": _flag(bool, "Let notes meet by rank too (on).", _CLEANING),
}
JUDGE = {
    "judge": _flag(str, "embedded (the default), mem0, claude or openai.", _JUDGE, "NAME"),
    "model": _flag(str, "The claude or openai judge's model.", _JUDGE, "NAME"),
    "base_url": _flag(str, "The address of the judge's API.", _JUDGE, "URL"),
}
OUTDATED = {
    "outdated": _flag(str, "annotate (the default) or remove outdated notes.", _CLEANING, "HOW")
}
CLEANING = {
    "skip": _flag(
        list[str], "Leave duplicate, superseded, expired or junk notes.", _CLEANING, "KIND"
    ),
    **OUTDATED,
    "max_remove": _flag(float, "Hold a scope's changes above this (50).", _CLEANING, "PERCENT"),
    "language": _flag(str, "Rewrite notes into this language, such as es.", _CLEANING, "CODE"),
    "max_calls": _flag(int, "Stop after this many calls to the judge.", _JUDGE, "N"),
    "max_tokens": _flag(int, "Stop at about this many tokens.", _JUDGE, "N"),
    "batch": _flag(bool, "Use Anthropic's Message Batches.", _JUDGE),
}
COMPACTING = {
    "ratio": _flag(float, "Compact now, to this share of the whole (0.25).", _COMPACTING, "SHARE"),
    "keep_first": _flag(int, "Leave the first N messages as they are (3).", _COMPACTING, "N"),
    "keep_last": _flag(int, "Leave the last N messages as they are (20).", _COMPACTING, "N"),
}
QUESTIONS = {"questions": _flag(Path, "Questions, in YAML or JSON Lines.", _CLEANING, "FILE")}
TOP_K = {"top_k": _flag(int, "How many notes the agent recalls (5).", _CLEANING, "K")}
ENV_FILE = {"env_file": _flag(Path, "A file of KEY=value lines with API keys.", _JUDGE, "FILE")}
OUTPUT = {
    "as_json": _switch("--json", "Print one JSON object."),
    "quiet": _switch("--quiet", "Print nothing on success.", "-q"),
    "yes": _switch("--yes", "Do not ask.", "-y"),
}
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and stop.")]
Conversation = Annotated[
    str,
    typer.Argument(
        help="A .json or .jsonl file, Hermes's state.db, or n8n's PostgreSQL URL.",
        metavar="CONVERSATION",
    ),
]
Session = Annotated[
    str | None, typer.Option(help="Which conversation, if there are several.", metavar="ID")
]
Table = Annotated[str, typer.Option(help="n8n's table.", metavar="NAME")]
