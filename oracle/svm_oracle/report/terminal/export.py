"""The verdict on an export."""

from collections.abc import Iterator

from rich.text import Text

from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.same.verdict import ExportVerdict
from svm_oracle.report.terminal.lines import indented
from svm_oracle.report.terminal.results import diagnosis_lines, status_line
from svm_oracle.report.wording.text import number


def export_lines(verdict: ExportVerdict) -> Iterator[Text]:
    allowed = f"level {verdict.level} allows {number(TOLERANCES[verdict.level])}"
    yield status_line(verdict.status, f"the export differs by {number(verdict.error, 2)}, where {allowed}")
    if verdict.changed is not None:
        count = f"{verdict.changed:,}" if verdict.changed else "none"
        yield from indented(f"It changes {count} of the {verdict.rows:,} predictions.")
    yield from diagnosis_lines(verdict.diagnoses)
    for text in (*(each.remedy for each in verdict.diagnoses), verdict.message):
        yield from indented(text)
    for note in verdict.notes:
        yield from indented(f"Note: {note}")
    points = f"{verdict.rows:,} rows and {verdict.probes:,} probes"
    yield from indented(f"Compared: {', '.join(verdict.compared)}, at {points}")
