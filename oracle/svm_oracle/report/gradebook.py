"""A gradebook as a CSV file and as a page."""

import csv
import io

from svm_oracle.course.gradebook import Gradebook, GradebookRow
from svm_oracle.report.rendering import render_page
from svm_oracle.report.wording import scores
from svm_oracle.report.wording.text import one_line

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not read UTF-8


def render_gradebook(gradebook: Gradebook) -> str:
    return render_page("gradebook.html", gradebook=gradebook)


def render_csv(gradebook: Gradebook) -> str:
    records, text = list(map(_record, gradebook.rows)), io.StringIO()
    writer = csv.DictWriter(text, records[0], quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return BYTE_ORDER_MARK + text.getvalue()


def _record(row: GradebookRow) -> dict[str, str | float]:
    return {
        "submission": _as_text(row.name),
        "score": float(scores.points(row.score)),
        "result": scores.result(row),
        "required": row.required,
        "right_boundary": row.right_boundaries,
        "right_f": row.right_f,
        "undecided": row.undecided,
        "diagnoses": " ".join(scores.codes(row)),
        "detail": _as_text(scores.detail(row)),
        "worked_out": _as_text("" if row.results is None else " ".join(row.results.worked_out)),
    }


def _as_text(text: str) -> str:
    """A spreadsheet may take what starts with no letter for a formula, a number or a date, even in quotes."""
    line = one_line(text, 1000)
    return line if not line or line[0].isalpha() else f"'{line}"
