import shlex
import tempfile
from pathlib import Path

import platformdirs
from rich.console import Console

from memclean.app.demo.build import build_demo
from memclean.app.settings import configure
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, JUDGE
from memclean.core.files import private_folder
from memclean.core.report import document
from memclean.reports.terminal import say, show_report


@command({"state_dir": COMMON["state_dir"]}, JUDGE)
def demo(context: Context) -> None:
    """Build a Mem0 store from a bundled notebook, clean it, and show the exam."""
    parent = private_folder(context.flags["state_dir"] or platformdirs.user_data_path("memclean"))
    folder = Path(tempfile.mkdtemp(prefix="demo-", dir=parent)).resolve()
    config = build_demo(folder, context.progress)
    # MEMCLEAN_STORE must not turn the demo on a real store.
    context.configuration = configure(config, context.flags | {"state_dir": None}, ambient=False)
    report = context.notebook.clean()
    page = context.notebook.write_page(report)

    def show(out: Console) -> None:
        show_report(out, report, shlex.join(context.workspace.arguments()))
        say(out, f"Report: {page}", "bold")

    context.emit(document(report) | {"report": str(page), "config": str(config)}, show)
