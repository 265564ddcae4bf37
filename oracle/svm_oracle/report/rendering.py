"""The views that come from templates. What one prints is escaped for its format, unless marked safe."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.results import Results
from svm_oracle.report.plots.answer import chart_for
from svm_oracle.report.wording import advice, changes, consequence, evidence, groups, scores, summary, text

COLORS = {"pass": "#1a7f55", "fail": "#c2361b", "undecided": "#8a6100", "interrupted": "#8a6100"}
MOST_ROWS = 15  # keeps a summary far below the 65,536 characters that GitHub allows a comment


def render_markdown(results: Results) -> str:
    """A summary for a pull request."""
    return render("summary.md", results=results, most=MOST_ROWS)


def render_badge(results: Results) -> str:
    cases = summary.overall(results)
    score = "nothing graded" if results.graded_nothing else f"{cases.passes}/{len(cases.attempted)} pass"
    if not results.complete:
        score = "interrupted"
    elif changes.blamed(results):
        score += ", regressed"
    outcome = summary.outcome(results)
    is_excused = outcome == "pass" and bool(summary.troubles(results))  # by a baseline
    return render(
        "badge.svg",
        label=f"svm-oracle {text.one_line(results.suite, 20)}",
        message=f"{score}, {results.level}",
        color=COLORS["undecided" if is_excused else outcome],
    )


def render_results(results: Results) -> str:
    return render_page("results.html", results=results)


def render_page(template: str, **context: Any) -> str:
    """The page's policy lets its own script run, and nothing else run or load."""
    script = render("page.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return render(template, script=script, digest=digest, **context)


def render(template: str, **context: Any) -> str:
    return environment().get_template(template).render(context)


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("svm_oracle.report"),
        autoescape=lambda name: not str(name).endswith(".md"),
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    filters = (
        text.number,
        text.vector,
        text.tenths,
        text.duration,
        text.counted,
        text.one_line,
        text.visible,
        text.markdown,
    )
    jinja.filters.update({each.__name__: each for each in filters})
    jinja.tests["failed_another_check"] = evidence.failed_another_check
    jinja.globals.update(consequence=consequence.in_words)
    jinja.globals.update(advice=advice, changes=changes, evidence=evidence, summary=summary, groups=groups)
    jinja.globals.update(chart_for=chart_for, scores=scores, tolerances=TOLERANCES)
    return jinja


def _visible(value: Any) -> Any:
    return text.visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value
