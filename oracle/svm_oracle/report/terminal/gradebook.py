"""A gradebook for a terminal."""

from collections.abc import Iterator

from rich.text import Text

from svm_oracle.course.gradebook import Gradebook, GradebookRow
from svm_oracle.report.terminal.lines import columns, indented
from svm_oracle.report.wording import scores
from svm_oracle.report.wording.text import duration, one_line

HEADINGS = ("Submission", "Score", "Result", "Boundary", "f", "Detail")


def gradebook_lines(gradebook: Gradebook) -> Iterator[Text]:
    yield Text(scores.headline(gradebook), "bold")
    median = scores.points(scores.median_score(gradebook))
    yield from indented(f"Median score {median} of 100, in {duration(gradebook.seconds)}.")
    yield Text()
    yield from columns([HEADINGS, *map(_cells, gradebook.rows)])
    yield Text()
    yield from indented(
        "Boundary and f count the cases on which each is right. --html gives a report on each."
    )


def _cells(row: GradebookRow) -> tuple[str, ...]:
    detail = ", ".join(scores.codes(row)) or scores.detail(row)
    counts = (f"{count}/{row.required}" for count in (row.right_boundaries, row.right_f))
    return one_line(row.name, 40), scores.points(row.score), scores.result(row), *counts, one_line(detail, 70)
