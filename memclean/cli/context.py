"""What every command gets: its settings, its store, and a way to talk."""

from __future__ import annotations

import inspect
import json
import re
import shlex
import sqlite3
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import typer
from rich.console import Console
from rich.progress import Progress

from memclean.app.notebook import Notebook
from memclean.app.settings import Configuration, configure
from memclean.app.workspace import Workspace
from memclean.cli import options
from memclean.core.errors import MemcleanError
from memclean.core.files import plain
from memclean.core.masking import masked_data
from memclean.core.report import SCHEMA, Report, document
from memclean.reports.terminal import say, show_report
from memclean.vault.hooks import interruptible

INTERRUPTED = 130
# The library's errors name settings and arguments, which here are flags.
_SETTING = re.compile(r"`(\w+)`(?! in memclean.toml)")


@dataclass
class Context:
    flags: dict[str, Any]
    as_json: bool = False
    quiet: bool = False
    yes: bool = False
    options: Collection[str] = ()  # the names of all the command's flags

    def __post_init__(self) -> None:
        self.out = Console(highlight=False)
        self.err = Console(stderr=True, highlight=False)
        silent = self.quiet or not self.err.is_terminal
        self._bar = Progress(
            console=self.err, transient=True, disable=silent, redirect_stdout=False
        )

    @cached_property
    def configuration(self) -> Configuration:
        settings = {key: value for key, value in self.flags.items() if key != "config"}
        return configure(self.flags.get("config"), settings)

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.configuration, progress=self.progress)

    @property
    def notebook(self) -> Notebook:
        return Notebook(self.workspace)

    def progress(self, label: str, done: int, total: int) -> None:
        if not self._bar.task_ids:
            self._bar.start()
            self._bar.add_task(label)
        self._bar.update(self._bar.task_ids[0], description=label, completed=done, total=total)

    def stop_progress(self) -> None:
        if self._bar.task_ids:
            self._bar.remove_task(self._bar.task_ids[0])
            if not self._bar.disable:
                self._bar.stop()

    def emit(self, data: Mapping[str, Any], show: Callable[[Console], None], code: int = 0) -> None:
        """Print the result as JSON or for people, and exit with `code`."""
        self.stop_progress()
        opened = "workspace" in vars(self)
        for warning in data.get("warnings", self.workspace.warnings if opened else ()):
            say(self.err, f"warning: {warning}", "yellow")
        if self.as_json:
            _print_json(data)
        elif code or not self.quiet:
            show(self.out)
        if code:
            raise typer.Exit(code)

    def emit_report(self, report: Report) -> None:
        report = masked_data(report)
        where = shlex.join(self.workspace.arguments("user"))
        self.emit(document(report), lambda out: show_report(out, report, where), report.exit_code)

    def confirm(self, question: str) -> None:
        self.stop_progress()
        if self.yes:
            return
        print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise MemcleanError("nothing was changed; answer yes, or pass --yes")

    def fail(self, error: MemcleanError, code: int) -> typer.Exit:
        self.stop_progress()
        message = _SETTING.sub(self._as_flag, str(error))
        say(self.err, f"memclean: {message}")
        for detail in error.details:
            say(self.err, f"  {detail}")
        if self.as_json:
            _print_json({"error": message, "details": error.details})
        return typer.Exit(code)

    def _as_flag(self, setting: re.Match[str]) -> str:
        name = "agent" if setting[1] == "agent_id" else setting[1]
        return f"--{name.replace('_', '-')}" if name in self.options else setting[0]


def _print_json(data: Mapping[str, Any]) -> None:
    print(json.dumps(masked_data({"schema": SCHEMA, **data}), default=plain))


def command(*groups: Mapping[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a function that takes a `Context` these flags, and one-line errors."""
    settings = {name: kind for group in groups for name, kind in group.items()}

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        def run(**given: Any) -> None:
            flags = {name: None if (v := given.pop(name)) == [] else v for name in settings}
            output = {name: given.pop(name) for name in options.OUTPUT}
            context = Context(flags, **output, options={*flags, *given} - {"store"})
            try:
                with interruptible():
                    function(context, **given)
            except MemcleanError as error:
                raise context.fail(error, error.exit_code) from None
            except BrokenPipeError:
                raise
            except (OSError, sqlite3.Error) as error:
                raise context.fail(MemcleanError(_cause(error)), 1) from None
            except KeyboardInterrupt:
                raise context.fail(MemcleanError("interrupted"), INTERRUPTED) from None
            finally:
                context.stop_progress()

        keyword = inspect.Parameter.KEYWORD_ONLY
        own = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
        shared = [
            inspect.Parameter(name, keyword, default=default, annotation=kind)
            for group, default in ((settings, None), (options.OUTPUT, False))
            for name, kind in group.items()
        ]
        first = [parameter for parameter in shared if parameter.name == "store"]
        rest = [*(p.replace(kind=keyword) for p in own), *(p for p in shared if p not in first)]
        run.__signature__ = inspect.Signature([*first, *rest])  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in (*first, *rest)}
        run.__name__, run.__doc__ = function.__name__, function.__doc__
        return run

    return decorate


def _cause(error: OSError | sqlite3.Error) -> str:
    if isinstance(error, sqlite3.Error):
        return f"the state database failed: {error}"
    place = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{place}"
