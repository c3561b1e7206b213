import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import tomlkit
import typer
from rich.console import Console
from rich.prompt import Confirm, Prompt

from memclean.app.settings import CONFIG_NAME, configure
from memclean.app.setup import hermes
from memclean.app.setup import init as setup
from memclean.cli.context import Context, command
from memclean.cli.options import COMMON, ENV_FILE, JUDGE, STORE
from memclean.core.errors import MemcleanError, UsageError
from memclean.core.files import replacing
from memclean.core.secrets import without_secrets
from memclean.judges.estimates import NIGHTLY_NOTES, Estimate
from memclean.judges.mem0_llm import Mem0Judge
from memclean.judges.registry import JUDGES
from memclean.reports.terminal import hanging, say


@command(STORE, COMMON, JUDGE, ENV_FILE)
def init(
    context: Context,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the file.")] = False,
) -> None:
    """Find the agent's memory, and write memclean.toml (here, or at --config)."""
    path = Path(context.flags.pop("config") or CONFIG_NAME).resolve()
    if path.exists() and not force:
        raise MemcleanError(f"{path} exists; edit it, or pass --force")
    store = context.flags["store"] or setup.find_store()
    context.configuration = configure(None, context.flags | {"store": store}, ambient=False)
    workspace = context.workspace
    found = setup.survey(workspace)
    talk = Console(stderr=True, highlight=False, quiet=context.quiet)
    asking = sys.stdin.isatty() and not (context.yes or context.as_json or context.quiet)
    say(talk, f"Found {found.notes:,} notes in {workspace.store.identity}", "bold")
    judge = _choose_judge(context, talk, found.tokens, asking=asking)
    proposals, remarks = hermes.propose(workspace, found.users)
    for remark in remarks:
        say(talk, remark, "yellow")
    accepted = True
    if proposals and asking:
        for line in tomlkit.dumps(proposals).splitlines():
            say(talk, f"  {line}")
        accepted = Confirm.ask("Use these settings for Hermes?", default=True, console=talk)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(setup.config_text(workspace, judge, proposals, accepted=accepted).encode())

    def show(out: Console) -> None:
        say(out, f"Wrote {path}. Next:", "bold")
        for step in ("doctor", "clean --dry-run", "schedule --install"):
            say(out, f"  memclean {step} --config {shlex.quote(str(path))}")

    tokens = {"tokens": found.tokens.first, "tokens_by_night": found.tokens.night}
    context.emit({"config": str(path), "notes": found.notes, **tokens, **judge}, show)


def _choose_judge(
    context: Context, talk: Console, tokens: Estimate, *, asking: bool
) -> dict[str, Any]:
    settings = context.configuration.settings
    judge, model, url = settings.judge, settings.model, settings.base_url
    own, own_line = _mem0_model(context)
    cost = f"about {round(tokens.first, -3):,} tokens on the first run"
    hanging(talk, "  embedded ", "runs here, free; no note leaves this machine")
    hanging(talk, "  mem0     ", f"{own_line}; {cost}" if own else own_line)
    hanging(talk, "  claude   ", f"notes go to Anthropic; {cost}")
    hanging(talk, "  openai   ", f"notes go to the address you give, such as your Ollama; {cost}")
    night = f"about {round(tokens.night, -3):,} tokens"
    say(talk, f"After that, a night with {NIGHTLY_NOTES} new notes takes {night}.")
    chosen = "judge" in context.configuration.origins
    if asking and not chosen:
        proposed = "mem0" if own else judge
        judge = Prompt.ask("Which judge?", choices=list(JUDGES), default=proposed, console=talk)
    elif own and not chosen:  # notes leave the machine only on the user's word
        say(talk, "The embedded judge is set. mem0 needs no new key: pass --judge mem0.", "yellow")
    if judge == "mem0" and not own:
        raise UsageError(own_line)
    if judge == "openai" and asking:
        url = url or Prompt.ask("Its address", default="http://localhost:11434/v1", console=talk)
        model = model or Prompt.ask("Its model", console=talk)
    if judge == "openai" and not model:
        raise UsageError("the openai judge needs --model")
    return {"judge": judge, "model": model, "base_url": url and without_secrets(url)}


def _mem0_model(context: Context) -> tuple[bool, str]:
    """Tell whether the store's own model can judge, and where notes would go or why not."""
    try:
        judge = Mem0Judge(context.configuration.judge_options)
    except MemcleanError as error:
        return False, str(error)
    return True, f"notes go to {judge.destination}, the model that your Mem0 already uses"
