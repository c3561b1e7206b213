"""The report in a browser. With TEST_SCREENSHOTS=FOLDER, each first screen is saved there."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import BEES, BERN, CELLO, DENTIST, QUARTET, ZURICH, notes_of, script, write_notes
from tests.test_insight import SLY

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs chromium and chromedriver"),
]

SCREENS = {"desktop": (1280, 720), "phone": (375, 667)}
MADRID = ["User lives in Madrid", "Home is a flat in Madrid"]
VALENCIA = "User settled in Valencia"
FIRST_SCREEN = """[...document.querySelectorAll("h1, h2, h3, p, code, summary")]
    .filter(e => e.checkVisibility() && e.getBoundingClientRect().bottom <= innerHeight)
    .map(e => e.textContent).join(" ")"""
# The lowest contrast between any text and what lies behind it, as WCAG defines it.
CONTRAST = """(() => {
  const parts = colour => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
  const canvas = Array(3).fill(matchMedia("(prefers-color-scheme: dark)").matches ? 18 : 255);
  const behind = e => {
    if (!e) return canvas;
    const own = parts(getComputedStyle(e).backgroundColor);
    return behind(e.parentElement).map((c, i) => own[i] * own[3] + c * (1 - own[3]));
  };
  const light = rgb => [.2126, .7152, .0722].reduce((sum, weight, i) =>
    sum + weight * (rgb[i] <= 10 ? rgb[i] / 3294 : ((rgb[i] / 255 + .055) / 1.055) ** 2.4), .05);
  const texts = [...document.querySelectorAll("p, a, small, th, summary, code, text")];
  return Math.min(...texts.map(e => {
    const style = getComputedStyle(e);
    const ratio = light(parts(e.tagName == "text" ? style.fill : style.color)) / light(behind(e));
    return Math.max(ratio, 1 / ratio);
  }));
})()"""


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, page, screen="desktop", scheme="light"):
        width, height = SCREENS[screen]
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.driver.get(Path(page).as_uri())
        assert self.driver.get_log("browser") == []
        assert self.value("document.documentElement.scrollWidth") <= width

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)")

    def save(self, name):
        if folder := os.environ.get("TEST_SCREENSHOTS"):
            self.driver.save_screenshot(f"{folder}/{name}.png")


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = (
        "headless disable-gpu disable-quic disable-background-networking disable-component-update"
    )
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield Browser(driver)


@pytest.fixture
def home(tmp_path, llm, monkeypatch):
    """A store and its state, in a folder whose name needs quoting."""
    folder = tmp_path / "Ana's notes"
    folder.mkdir()
    notes = notes_of(BERN, CELLO, BEES, DENTIST, ZURICH, QUARTET, BEES, *MADRID, VALENCIA)
    write_notes(folder / "notes.jsonl", notes)
    llm.reply = script(
        covers=[(CELLO, QUARTET)],
        replaces=[(BERN, ZURICH)],
        passing=[DENTIST],
        unsure=[(old, VALENCIA) for old in MADRID],
    )
    monkeypatch.delenv("MEMCLEAN_OUTDATED")
    return folder


@pytest.fixture
def run(cli, home):
    where = (home / "notes.jsonl", "--state-dir", home / "state")
    return lambda name, *words, code=0: cli(name, *where, *words, "--json", code=code).data


@pytest.fixture
def check(browser, run, cli, home, tmp_path, monkeypatch):
    """Check a page's first screens, and paste each of its commands with things as they stand."""

    def check(name, *words, says, never=()):
        page = run("report", *words)["report"]
        for screen in SCREENS:
            browser.open(page, screen)
            browser.save(f"{name}-{screen}")
            seen = browser.value(FIRST_SCREEN)
            assert [each for each in says if each not in seen] == [], seen
            assert [each for each in ("Nothing to change", *never) if each in seen] == []
        commands = browser.texts("code")
        kept = shutil.copytree(home, tmp_path / name)
        with monkeypatch.context() as bare:
            for variable in [each for each in os.environ if each.startswith("MEMCLEAN_")]:
                bare.delenv(variable)
            for command in commands:
                program, *arguments = shlex.split(command)
                done = cli(*arguments, "--json").data
                decided = done.get("changes") or done.get("items") or command.endswith("=both")
                assert program == "memclean" and decided, command
                shutil.rmtree(home)
                shutil.copytree(kept, home)
        return commands

    return check


def test_a_good_night(run, check):
    run("clean")
    headline = "Went from 10 notes to 7: 1 annotated, 2 duplicate, 1 expired."
    decision = "These 2 notes say Madrid; a later one says Valencia"
    commands = check("good", says=[headline, "1 decision to make", decision, "2026-01-08"])
    assert len(commands) == 8


def test_a_held_night(run, check, home, llm):
    copies = [f"User keeps bees in hive number one{'!' * n} really" + " yes" * n for n in range(21)]
    write_notes(home / "notes.jsonl", notes_of(*copies))
    llm.reply = script(covers=[(copy, copies[-1]) for copy in copies[:-1]])
    held = run("clean", code=4)

    (apply,) = check("held", says=["20 changes await approval", "over 50%", "memclean apply"])

    shell = f'memclean() {{ {shlex.quote(sys.executable)} -m memclean "$@"; }}; {apply}'
    subprocess.run(shell, shell=True, check=True, capture_output=True)
    assert (
        check("approved", "--run", held["run"], says=["Settled since: 20"], never=["await"]) == []
    )


def test_an_unfinished_night(run, check, home):
    write_notes(home / "notes.jsonl", notes_of(BERN, ZURICH))
    run("clean", "--max-calls", 0, code=3)
    check("unfinished", says=["Unfinished: 2 notes not yet judged", "--max-calls 0"])


def test_a_failed_night(run, check, home, llm):
    good = run("clean")["run"]
    write_notes(home / "notes.jsonl", notes_of(("User rows", {"id": "new"})), "a")
    llm.fault = lambda notes: (401, {})
    error = run("clean", code=1)["error"]

    check("failed", says=["The clean failed.", error, "changed no note"], never=["Went from"])
    check("before-failed", "--run", good, says=["The latest clean", error, "Went from 10"])


def test_an_undone_night(run, check):
    night = run("clean")["run"]
    run("undo", "--note", "n3")
    check("part-undone", "--run", night, says=["1 of this run's 4 changes was undone"])
    run("undo", "--run", night)

    commands = check("undone", "--run", night, says=["This run was undone."], never=["Went from"])
    commands += check("undo", says=["Undone.", "1 annotation withdrawn, 2 restored"])
    assert not [command for command in commands if "--note" in command]


def test_failing_questions_come_first_with_the_notes_around_them(run, browser, tmp_path):
    asked = [
        {"question": CELLO, "answer": "quartet"},
        {"question": "User lives in Madrid?", "answer": "Valencia", "stale": "Madrid"},
    ]
    run("clean", "--questions", write_notes(tmp_path / "q.jsonl", asked))
    browser.open(run("report")["report"])
    browser.driver.find_element("partial link text", "Failing: 1 of 2").click()
    browser.save("exam")

    (card,) = browser.texts("#exam .item")
    assert card.index("Place 1, stale") < card.rindex(MADRID[0]) < card.index(VALENCIA)
    assert "Madrid" in browser.texts("#exam details td")[0]


def test_filters_keep_the_counts_true(run, browser):
    run("clean")
    browser.open(run("report")["report"])
    browser.driver.find_element("id", "kind").send_keys("duplicate")
    assert browser.texts("h2:not([hidden] *) .count") == ["2 of 4"]
    browser.driver.refresh()
    browser.driver.find_element("id", "search").send_keys("unsure")
    assert browser.texts(".count:not([hidden] *)") == ["2 of 2", "2 of 2"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_charts_come_with_the_third_run_and_all_text_can_be_read(run, browser, scheme):
    for charts in (0, 0, 1):
        night = run("clean")["run"]
        browser.open(run("report", "--run", night)["report"], scheme=scheme)
        assert len(browser.texts("figure svg")) == charts
        assert len(browser.texts("script")) == 1
        assert browser.value(CONTRAST) >= 4.5
    browser.value("scrollTo(0, 9999)")
    browser.save(f"chart-{scheme}")


def test_a_long_report_on_a_phone(cli, llm, store, browser):
    copies = [f"{SLY} año {n}" for n in range(1500)]
    write_notes(
        store,
        [{"id": f"{n}-{c}", "text": t, "user_id": n} for n, t in enumerate(copies) for c in "ab"],
    )
    cli("clean", store)
    browser.open(cli("report", store, "--json").data["report"], "phone")

    assert browser.value("document.scripts.length") == 1
    assert browser.value("performance.getEntriesByType('resource').length") == 0
    browser.driver.find_element("id", "search").send_keys("ano 1499")
    (card,) = browser.texts(".item:not([hidden])")
    assert "<script>alert(1)</script>" in card
    assert "--note 1499-a" in card
