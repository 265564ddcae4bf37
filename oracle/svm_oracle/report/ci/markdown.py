"""Results as a summary for a pull request."""

from svm_oracle.grading.results import Results
from svm_oracle.report.html.templating import render

# Keeps the summary far below the 65,536 characters that GitHub allows a comment.
MOST_ROWS = 15


def render_markdown(results: Results) -> str:
    return render("summary.md", results=results, most=MOST_ROWS)
