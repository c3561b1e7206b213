"""The user's commands that stop the agent before a write and start it after."""

import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memclean.core.errors import MemcleanError
from memclean.core.files import replacing

_TIMEOUT = 300


@contextmanager
def interruptible() -> Iterator[None]:
    """Turn SIGTERM into KeyboardInterrupt, so that `finally` blocks run."""
    ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    if ours:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        if ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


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
                _run("before_apply", self.before)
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
            _run("after_apply", self.after)
            self.debt.unlink()
        except MemcleanError as error:
            self.warn(f"the agent may still be stopped: {error}")


def _run(name: str, command: str | None) -> None:
    if not command:
        return
    # A file and not a pipe: a daemon that the command starts would hold a pipe open for good.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            process.wait(_TIMEOUT)
        except KeyboardInterrupt:
            process.wait(_TIMEOUT)  # or the agent could be stopped after it was started again
            raise
        except subprocess.TimeoutExpired:
            process.kill()
            raise MemcleanError(f"{name} did not finish in {_TIMEOUT} seconds") from None
        if process.returncode:
            output.seek(0)
            said = output.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise MemcleanError(
                f"{name} failed with status {process.returncode}: {said or 'no output'}"
            )
