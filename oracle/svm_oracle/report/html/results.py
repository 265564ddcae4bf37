"""Results as a page: one HTML file that needs no network."""

from base64 import b64encode
from hashlib import sha256
from typing import Any

from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.results import Results
from svm_oracle.report.html.templating import render
from svm_oracle.report.plots.answer import chart_for


def render_results(results: Results) -> str:
    return render_page("results.html", results=results)


def render_page(template: str, **context: Any) -> str:
    """The page's policy lets its own script run, and nothing else run or load."""
    script = render("page.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return render(
        template, script=script, digest=digest, chart_for=chart_for, tolerances=TOLERANCES, **context
    )
