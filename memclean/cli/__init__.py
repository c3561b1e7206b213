"""The command line: one thin file per command."""

import os
import sys
import warnings
from importlib.metadata import version as installed_version
from typing import Annotated

import typer

from memclean.cli.apply import apply
from memclean.cli.candidates import candidates
from memclean.cli.clean import clean
from memclean.cli.compact import compact
from memclean.cli.context import INTERRUPTED
from memclean.cli.demo import demo
from memclean.cli.doctor import doctor
from memclean.cli.drift import drift
from memclean.cli.exam import exam
from memclean.cli.explain import explain
from memclean.cli.forget import forget
from memclean.cli.init import init
from memclean.cli.remember import remember
from memclean.cli.report import report
from memclean.cli.restore import restore
from memclean.cli.retire import retire
from memclean.cli.review import review
from memclean.cli.schedule import schedule
from memclean.cli.snapshots import snapshot, snapshots
from memclean.cli.status import status
from memclean.cli.undo import undo
from memclean.cli.vetoes import vetoes

app = typer.Typer(
    name="memclean",
    help="Clean an AI agent's Mem0 memory of duplicate, outdated and expired notes, reversibly.",
    epilog="Exit codes: 0 done, 1 error, 2 usage, 3 partly done, 4 stopped by a safety limit, "
    "11 locked, 130 interrupted.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for panel, commands in {
    "Set up": (demo, init, doctor, schedule),
    "Clean": (clean, apply, review, remember, retire, candidates),
    "Understand": (status, report, explain, exam),
    "Go back": (undo, restore, snapshot, snapshots, vetoes, forget),
    "Conversations": (compact, drift),
}.items():
    for function in commands:
        app.command(rich_help_panel=panel)(function)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"memclean {installed_version('memclean')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if not sys.warnoptions:
        warnings.simplefilter("ignore")  # cron would mail every library's deprecation notices
    # A note may hold characters that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="memclean")
    except SystemExit as ending:
        if ending.code == INTERRUPTED:  # a normal exit would wait for requests still in flight
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
