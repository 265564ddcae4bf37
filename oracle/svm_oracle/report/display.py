"""What print(), IPython and Jupyter show. The text is the terminal's, and a notebook has a plot beside it."""

from base64 import b64encode

from svm_oracle.converging.results import Convergence
from svm_oracle.course.gradebook import Gradebook
from svm_oracle.engine.reference import Reference
from svm_oracle.grading.results import Results, Verdict
from svm_oracle.grading.same.verdict import ExportVerdict
from svm_oracle.grading.saved.verdict import FileVerdict
from svm_oracle.report.terminal.convergence import convergence_lines
from svm_oracle.report.terminal.export import export_lines
from svm_oracle.report.terminal.gradebook import gradebook_lines
from svm_oracle.report.terminal.lines import plain
from svm_oracle.report.terminal.results import results_lines, verdict_lines
from svm_oracle.report.terminal.saved import file_verdict_text
from svm_oracle.report.terminal.solution import solution_lines
from svm_oracle.report.wording import summary
from svm_oracle.report.wording.text import printable

Shown = Reference | Verdict | Results | Gradebook | Convergence | ExportVerdict


def as_text(shown: Shown) -> str:
    if isinstance(shown, Reference):
        return printable(plain(solution_lines(shown)))
    if isinstance(shown, Gradebook):
        return printable(plain(gradebook_lines(shown)))
    if isinstance(shown, Convergence):
        return printable(plain(convergence_lines(shown)))
    if isinstance(shown, ExportVerdict):
        return printable(plain(export_lines(shown)))
    if isinstance(shown, FileVerdict):
        return printable(file_verdict_text(shown))
    return printable(plain(verdict_lines(shown) if isinstance(shown, Verdict) else results_lines(shown)))


def as_notebook_output(shown: Shown) -> dict[str, str]:
    from svm_oracle.report.plots.answer import chart_for
    from svm_oracle.report.plots.optimum import chart_of_optimum
    from svm_oracle.report.rendering import render

    has_no_plot = isinstance(shown, Reference) and shown.problem.variant
    if has_no_plot or isinstance(shown, Gradebook | Convergence | ExportVerdict):
        return {"text/plain": as_text(shown)}
    if isinstance(shown, Results):
        case = summary.clearest_failure(shown)
        chart, caption = (None, "") if case is None else (chart_for(case), f"The case {case.id}")
    else:
        chart, caption = chart_for(shown) if isinstance(shown, Verdict) else chart_of_optimum(shown), ""
    image = chart and b64encode(render("plot.svg", chart=chart).encode()).decode()
    html = render("notebook.html", text=as_text(shown), chart=chart, image=image, caption=caption)
    return {"text/plain": as_text(shown), "text/html": html}
