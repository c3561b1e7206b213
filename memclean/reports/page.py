"""A run's report as one HTML file that loads nothing."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from memclean.exam.marking import ADVICE, TOTALS, exam_in
from memclean.reports import items
from memclean.reports.standing import Standing
from memclean.reports.text import (
    by_cause,
    certainty,
    diff_lines,
    label,
    least_certain,
    marked_words,
    plural,
    visible,
)
from memclean.vault.journal import Run, run_time

Series = list[tuple[datetime, float]]

_FEWEST_POINTS = 3  # fewer show no trend


def render_page(standing: Standing, runs: Sequence[Run]) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    times = {run.id: run.time for run in runs}
    environment.filters |= {
        "visible": visible,
        "diff": diff_lines,
        "marked": marked_words,
        "formatted": format,
        "label": label,
        "certainty": certainty,
        "plural": plural,
        "time": lambda run: (times.get(run) or run_time(run)).strftime("%Y-%m-%d %H:%M UTC"),
    }
    report = standing.report
    doubtful = least_certain(report.changes)
    return environment.get_template("page.html").render(
        report=report,
        standing=standing,
        mood=_mood(standing),
        command=lambda *words: visible(standing.command(*words)),
        approve=report.plan and visible(shlex.join(["memclean", "apply", report.plan])),
        wording=items,
        changes=sorted(report.changes, key=lambda change: change.id not in doubtful),
        doubtful=doubtful,
        skipped=by_cause(report.skipped),
        exam=exam_in(report),
        totals=TOTALS,
        advice=ADVICE,
        charts=_charts([run for run in runs if run.id <= report.run]),
    )


def _mood(standing: Standing) -> str:
    report = standing.report
    if report.failure or report.agent_stopped:
        return "failed"
    if standing.undone or report.dry_run or report.command in ("undo", "restore"):
        return "waits" if standing.held else "plain"
    return "waits" if standing.held or report.unfinished else "good"


def _charts(runs: Sequence[Run]) -> dict[str, str]:
    sizes: dict[str, Series] = defaultdict(list)
    scores: dict[str, Series] = defaultdict(list)
    for run in runs:
        if run.summary.get("dry_run") or not run.summary.get("whole_store"):
            continue
        time = run.time
        sizes["before"].append((time, run.summary["notes_before"]))
        sizes["after"].append((time, run.summary["notes_after"]))
        if exam := run.summary["exam"]:
            scores["before"].append((time, 100 * exam["totals_before"]["hit_at_1"]))
            scores["after"].append((time, 100 * exam["totals"]["hit_at_1"]))
    titled = {"Notes, before and after each run": sizes, "Right answer first, %": scores}
    return {
        t: _chart(series) for t, series in titled.items() if len(series["after"]) >= _FEWEST_POINTS
    }


def _chart(series: Mapping[str, Series]) -> str:
    import pygal
    from pygal.style import Style

    style = Style(
        background="transparent",
        plot_background="transparent",
        colors=("#c2770e", "#2a8a57"),
        guide_stroke_color="#8884",
        major_guide_stroke_color="#8884",
        font_family="sans-serif",
        label_font_size=13,
        major_label_font_size=13,
    )
    chart = pygal.Line(
        style=style,
        width=440,
        height=230,
        js=[],
        include_x_axis=True,
        legend_at_bottom=True,
        legend_at_bottom_columns=2,
        max_scale=5,
        dots_size=4 if len(series["after"]) < 30 else 1,
        x_labels_major_count=min(4, len(series["after"])),
        show_minor_x_labels=False,
        truncate_label=-1,
        disable_xml_declaration=True,
    )
    chart.x_labels = [time.strftime("%d %b") for time, _ in series["after"]]
    for name, points in series.items():
        chart.add(name, [value for _, value in points])
    chart.add_xml_filter(_without_scripts)
    return str(chart.render(is_unicode=True))


def _without_scripts(svg: Any) -> Any:
    """pygal adds one even with no `js`, and the page's policy would refuse it."""
    for parent in svg.iter():
        for script in parent.findall("script"):
            parent.remove(script)
    return svg
