from datetime import datetime
from typing import Annotated

import typer

from memclean.app.setup.doctor import key_out_of_reach
from memclean.app.setup.schedule import nightly_job, set_crontab, set_timer
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, JUDGE, STORE
from memclean.core.errors import UsageError
from memclean.reports.terminal import say


@command(STORE, COMMON, JUDGE)
def schedule(
    context: Context,
    at: Annotated[
        datetime, typer.Option(formats=["%H:%M"], metavar="HH:MM", help="The local time.")
    ] = "04:00",  # type: ignore[assignment]
    systemd: Annotated[bool, typer.Option("--systemd", help="A user timer, not cron.")] = False,
    install: Annotated[bool, typer.Option("--install", help="Install it.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Remove it.")] = False,
) -> None:
    """Print, install or remove the nightly crontab line or systemd timer."""
    if install and remove:
        raise UsageError("give --install or --remove, not both")
    job = nightly_job(context.workspace, at.time())
    if not remove and (problem := key_out_of_reach(context.workspace)):
        say(context.err, f"warning: {problem}; set env_file", "yellow")
    units = "\n".join(f"# {name}\n{text}" for name, text in job.units.items())
    text = units if systemd else job.cron_line
    if install or remove:
        (set_timer if systemd else set_crontab)(job, wanted=install)
    if install and systemd:
        text += "\nTo run while you are logged out: loginctl enable-linger"
    lines = f"Removed {job.name}." if remove else f"Installed:\n{text}" if install else text
    data = {"name": job.name, "command": job.command, "line": job.cron_line, "units": job.units}
    context.emit(data, lambda out: print(lines))
