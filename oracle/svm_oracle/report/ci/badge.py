"""Results as a badge for a README."""

from svm_oracle.grading.results import Results
from svm_oracle.report.html.templating import render
from svm_oracle.report.wording import changes, summary
from svm_oracle.report.wording.text import one_line

COLORS = {"pass": "#1a7f55", "fail": "#c2361b", "undecided": "#8a6100", "interrupted": "#8a6100"}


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
        label=f"svm-oracle {one_line(results.suite, 20)}",
        message=f"{score}, {results.level}",
        color=COLORS["undecided" if is_excused else outcome],
    )
