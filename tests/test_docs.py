"""The docs match the product, and the README's commands work."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from benchmarks import outcome
from benchmarks.sets import OWN_SETS, read_lines
from memclean.app.settings import Settings
from memclean.core.plans import Cause
from tests.cli_reference import reference
from tests.mem0_stores import contents
from tests.support import ROOT

HOMELAB = OWN_SETS / "homelab-notebook"
DOCS = ROOT / "docs"
README = (ROOT / "README.md").read_text()


def test_the_command_reference_is_current():
    assert (DOCS / "cli.md").read_text() == reference(), "run `make docs`"


@pytest.mark.parametrize(
    ("page", "names"), [("settings", Settings.model_fields), ("deciding", Cause)]
)
def test_every_setting_and_cause_is_described(page, names):
    text = (DOCS / f"{page}.md").read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


@pytest.mark.slow
def test_the_demo_and_the_readmes_commands(cli, tmp_path, real_model):
    demo = cli("demo", "--json").data

    assert demo["notes_after"] < 0.85 * demo["notes_before"]
    assert demo["exam"]["totals"]["stale_first"] < demo["exam"]["totals_before"]["stale_first"]
    assert "Right answer first" in Path(demo["report"]).read_text()
    folder = Path(demo["config"]).parent
    store = str(folder / "mem0_config.json")
    notes = read_lines(HOMELAB / "notes.jsonl")
    ids = {(note["text"], note["created_at"]): note["id"] for note in notes}
    left = {
        ids[r.own_text, r.payload["created_at"]]: r.payload["data"]
        for r in contents(store).values()
    }
    assert outcome.score_notes(HOMELAB, left)["lost"] == []
    cli("undo", "--config", demo["config"])
    assert len(contents(store)) == len(notes)

    # The demo's verdicts are reused, so that the judge need not read the notebook twice.
    cli("vetoes", "--config", demo["config"], "--clear", "all")
    shutil.copy(folder / "questions.jsonl", tmp_path)
    commands = re.findall(r"^memclean ([^#\n]+)", README.replace("~/.hermes", store), re.MULTILINE)
    assert len(commands) >= 5
    for command in commands:
        words = [word for word in shlex.split(command) if word != "--install"]
        cli(*words, "--state-dir", folder / "state", "--now", "2026-12-20")
    (library,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    exec(library.replace('"~/.hermes"', ""), {})
    assert len(contents(store)) == len(notes)
