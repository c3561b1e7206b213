from rich.console import Console

from memclean.app.setup.doctor import examine
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, JUDGE, STORE
from memclean.reports.terminal import hanging

_STYLES = {"ok": "", "warning": "yellow", "failed": "red"}


@command(STORE, COMMON, JUDGE)
def doctor(context: Context) -> None:
    """Check the store, lock, embedder, judge, disk and schedule."""
    checks = list(examine(lambda: context.workspace))

    def show(out: Console) -> None:
        for check in checks:
            lead = f"{check.status:<8}{check.name:<9}"
            hanging(out, lead, check.detail, _STYLES[check.status])
            if check.fix:
                hanging(out, " " * len(lead), check.fix)

    context.emit({"checks": checks}, show, int(any(check.status == "failed" for check in checks)))
