"""A hunt, for a terminal and as JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from rich.text import Text

from svm_oracle.corpus.document import to_document
from svm_oracle.hunting.results import Counterexample, Hunt
from svm_oracle.report.terminal.cases import data_lines
from svm_oracle.report.terminal.lines import indented, section
from svm_oracle.report.terminal.results import status_line, step_lines, verdict_text, worked_out_lines
from svm_oracle.report.terminal.solution import facts
from svm_oracle.report.wording.advice import Step
from svm_oracle.report.wording.summary import label
from svm_oracle.report.wording.text import counted, duration, one_line


def hunt_lines(hunt: Hunt, steps: Sequence[Step] = ()) -> Iterator[Text]:
    name, finding = one_line(label(hunt)), hunt.finding
    kind = "well-scaled problem" if hunt.suite == "core" else "problem"
    if finding:
        yield Text.assemble(
            ("FOUND", "bold red"),
            f" a problem of {counted(finding.problem.n, 'row')} that {name} gets wrong.",
        )
    elif hunt.passed:
        yield status_line("pass", f"{name}: no fault found at level {hunt.level}.")
    elif not hunt.complete:
        yield status_line("interrupted", f"{name}: no fault found so far.")
    else:
        yield Text.assemble(
            ("NOT GRADED", "bold red"), f" {name} took no problem, or the budget was too short."
        )
    yield from indented(
        f"It got {counted(hunt.solved, kind)} right. Seed {hunt.seed}, {duration(hunt.seconds)}."
    )
    yield from worked_out_lines(hunt.worked_out)
    if finding:
        yield from _finding(finding)
    yield from section("What to do next", step_lines(steps))


def hunt_document(hunt: Hunt, files: Sequence[Path] = ()) -> dict[str, Any]:
    finding = hunt.finding and {
        "case": to_document(hunt.finding.case),
        "verdict": msgspec.to_builtins(hunt.finding.verdict),
        "is_shrunk": hunt.finding.is_shrunk,
        "is_repeatable": hunt.finding.is_repeatable,
        "files": list(map(str, files)),
    }
    return {
        "format": "svm-oracle-hunt",
        "version": 1,
        "passed": hunt.passed,
        **vars(hunt),
        "finding": finding,
    }


def _finding(finding: Counterexample) -> Iterator[Text]:
    if not finding.is_shrunk:
        yield from indented("Shrinking was cut short: a larger budget may give a smaller problem.")
    if not finding.is_repeatable:
        yield from indented(
            "A fresh process got it right: the solver keeps state between fits, or is random."
        )
    yield from section("The problem", data_lines(finding.problem, as_indices=True))
    yield Text()
    yield Text(verdict_text(finding.verdict))
    ref = finding.reference
    if ref.exact and not ref.problem.variant:
        exact = {name: value.partition(" = ")[0] for name, value in facts(ref)}  # a fraction, if it is short
        w = f"w = {exact['w']}, " if "w" in exact else ""
        b = f"any b in {exact['optimal b']}" if "optimal b" in exact else f"b = {exact['b']}"
        yield from indented(f"Proved optimum: {w}{b}, objective {exact['objective']}")
