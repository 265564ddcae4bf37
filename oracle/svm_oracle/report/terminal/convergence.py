"""A run of `converge`, for a terminal."""

from collections.abc import Iterator

from rich.text import Text

from svm_oracle.converging.results import Convergence
from svm_oracle.report.terminal.lines import columns, indented, section
from svm_oracle.report.terminal.results import STYLES, diagnosis_lines, worked_out_lines
from svm_oracle.report.wording import convergence as words
from svm_oracle.report.wording.summary import label
from svm_oracle.report.wording.text import one_line


def convergence_lines(run: Convergence, *, is_first: bool = True) -> Iterator[Text]:
    if not is_first:
        yield Text()
    style = STYLES.get(words.STATUSES[run.conclusion], "bold red")
    yield Text.assemble(
        (words.conclusion(run).upper(), style), f" {one_line(label(run))}: {words.headline(run)}"
    )
    for fact in words.facts(run):
        yield from indented(fact)
    yield from worked_out_lines(run.worked_out)
    yield from section("Where it levels off", diagnosis_lines(run.diagnoses))
    cases = [(curve.id, f"error {words.last_error(curve)}", curve.message) for curve in run.curves]
    yield from section("Cases", columns(cases))
    yield from section("What each level costs, for one fit", columns(words.cost_rows(run)))
    yield from section("What to do next", (line for step in words.next_steps(run) for line in indented(step)))
