"""What IPython and Jupyter show. The text is the terminal's, with a plot beside it."""

from base64 import b64encode
from typing import TYPE_CHECKING

from svm_oracle.grading.results import Results, Verdict
from svm_oracle.report.html.results import chart_for
from svm_oracle.report.html.templating import render
from svm_oracle.report.terminal.results import results_text, verdict_text
from svm_oracle.report.wording import summary

if TYPE_CHECKING:
    from svm_oracle.engine.reference import Reference
    from svm_oracle.report.plots.chart import Chart


def show_verdict(verdict: Verdict) -> dict[str, str]:
    return _bundle(verdict_text(verdict), chart_for(verdict))


def show_results(results: Results) -> dict[str, str]:
    case = summary.clearest_failure(results)
    if case is None:
        return _bundle(results_text(results), None)
    return _bundle(results_text(results), chart_for(case), f"The case {case.id}")


def show_reference(ref: "Reference") -> dict[str, str]:
    from svm_oracle.report.plots.optimum import chart_of_optimum
    from svm_oracle.report.terminal.solution import solution_text

    return _bundle(solution_text(ref), chart_of_optimum(ref))


def _bundle(text: str, chart: "Chart | None", caption: str = "") -> dict[str, str]:
    image = chart and b64encode(render("plot.svg", chart=chart).encode()).decode()
    html = render("notebook.html", text=text, chart=chart, image=image, caption=caption)
    return {"text/plain": text, "text/html": html}
