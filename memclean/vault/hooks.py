"""The user's commands that stop the agent before a write and start it after."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from memclean.core.errors import MemcleanError
from memclean.core.files import replacing

_TIMEOUT = 300
_RUNTIME_FOLDERS = Path("/run/user")


def _interrupt(number: int, frame: object) -> None:
    if number == signal.SIGHUP:  # a closing terminal sends several
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


@contextmanager
def interruptible() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into KeyboardInterrupt, so that `finally` blocks run."""
    in_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGTERM, signal.SIGHUP) if in_main else ()
    ours = [number for number in signals if signal.getsignal(number) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, _interrupt)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)


def hook_environment() -> dict[str, str]:
    """cron does not name the user's runtime folder, and `systemctl --user` fails without it."""
    folder = _RUNTIME_FOLDERS / str(os.getuid())
    return ({"XDG_RUNTIME_DIR": str(folder)} if folder.is_dir() else {}) | dict(os.environ)


@dataclass(frozen=True)
class Hooks:
    """The `debt` file says that `after` is owed. It outlives a SIGKILL, for the next run to pay."""

    before: str | None
    after: str | None
    debt: Path
    warn: Callable[[str], None]

    @contextmanager
    def agent_stopped(self) -> Iterator[None]:
        """Run `after` whatever happens."""
        with interruptible():
            if self.after:
                with replacing(self.debt):
                    pass
            try:
                run_hook("before_apply", self.before)
                yield
            finally:
                self.pay_debt()

    def pay_debt(self) -> None:
        """A failure leaves the debt, and must not keep the run from being recorded or undone."""
        if not self.debt.exists():
            return
        try:
            if not self.after:
                raise MemcleanError(f"after_apply is not set; start it, and delete {self.debt}")
            run_hook("after_apply", self.after)
            self.debt.unlink()
        except MemcleanError as error:
            self.warn(f"the agent may still be stopped: {error}")


def run_hook(name: str, command: str | None, given: str = "") -> None:
    """Run the setting `name`, with `given` on its standard input."""
    if not command:
        return
    # A file and not a pipe: a daemon that the command starts would hold a pipe open for good.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile(buffering=0) as stdin:
        stdin.write(given.encode())
        stdin.seek(0)
        process = subprocess.Popen(
            command,
            shell=True,
            env=hook_environment(),
            stdin=stdin,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            _finish(name, process)
        except KeyboardInterrupt:
            with suppress(MemcleanError):
                _finish(name, process)  # or the agent could be stopped after it was started again
            raise
        if process.returncode:
            output.seek(0)
            said = output.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise MemcleanError(
                f"{name} failed with status {process.returncode}: {said or 'no output'}"
            )


def _finish(name: str, process: subprocess.Popen[bytes]) -> None:
    try:
        process.wait(_TIMEOUT)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)  # the shell and all that it started
        process.wait()
        raise MemcleanError(f"{name} did not finish in {_TIMEOUT} seconds") from None
