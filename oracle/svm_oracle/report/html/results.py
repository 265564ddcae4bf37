"""Results as a page: one HTML file that needs no network."""

from base64 import b64encode
from hashlib import sha256
from typing import Any

from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.results import Results, Verdict
from svm_oracle.report.html.templating import render
from svm_oracle.report.plots.answer import chart_of, score_chart
from svm_oracle.report.plots.chart import Chart
from svm_oracle.report.plots.classless import one_class_chart, regression_chart


def render_results(results: Results) -> str:
    return render_page("results.html", results=results)


def render_page(template: str, **context: Any) -> str:
    """The page's policy lets its own script run, and nothing else run or load."""
    script = render("page.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return render(
        template, script=script, digest=digest, chart_for=chart_for, tolerances=TOLERANCES, **context
    )


def chart_for(verdict: Verdict) -> Chart | None:
    plot, of_labels = verdict.plot, verdict.graded_on == "labels"
    if plot is None or not plot.labels:
        return None
    is_drawn = all(len(axis) > 1 for axis in plot.axes)
    if plot.targets and len(plot.axes) == 1 and is_drawn:
        return regression_chart(plot, plot.targets, plot.epsilon)
    if plot.task == "one-class" and len(plot.axes) == 2 and is_drawn:
        return one_class_chart(plot)
    return chart_of(plot, of_labels=of_labels) if plot.task.endswith("svc") else score_chart(plot, of_labels)
