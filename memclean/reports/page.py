"""A run's report as one HTML file that loads nothing."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from memclean.core.report import Report
from memclean.exam.marking import TOTALS
from memclean.reports.terminal import summary
from memclean.reports.text import by_cause, diff_lines, least_certain, marked_words, visible
from memclean.vault.journal import Run, run_time

Series = list[tuple[datetime, float]]


def render_page(report: Report, runs: Sequence[Run], arguments: Sequence[str]) -> str:
    """`arguments` name the store and its state, for the undo commands."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "visible": visible,
        "diff": diff_lines,
        "marked": marked_words,
        "formatted": format,
    }
    doubtful = least_certain(report.changes)
    return environment.get_template("page.html").render(
        report=report,
        summary=summary(report),
        time=next((run.time for run in runs if run.id == report.run), run_time(report.run)),
        changes=sorted(report.changes, key=lambda change: change.id not in doubtful),
        doubtful=doubtful,
        skipped=by_cause(report.skipped),
        undo=lambda *words: visible(shlex.join(["memclean", "undo", *arguments, *words])),
        totals=TOTALS,
        charts=_charts([run for run in runs if run.id <= report.run]),
    )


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
            scores["before"].append((time, exam["totals_before"]["mrr"]))
            scores["after"].append((time, exam["totals"]["mrr"]))
    titled = {"Notes, before and after each run": sizes, "Exam, mean reciprocal rank": scores}
    return {title: _chart(series) for title, series in titled.items() if series}


def _chart(series: Mapping[str, Series]) -> str:
    import pygal
    from pygal.style import Style

    grey = "#77808c"
    style = Style(
        background="transparent",
        plot_background="transparent",
        foreground=grey,
        foreground_strong=grey,
        foreground_subtle=grey,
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
    return str(chart.render(is_unicode=True))
