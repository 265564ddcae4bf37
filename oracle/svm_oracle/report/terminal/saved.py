"""The verdicts on the functions of a saved model."""

from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from svm_oracle.formats.spelling import option_for
from svm_oracle.grading.results import Verdict, severity
from svm_oracle.grading.saved.parts import Part
from svm_oracle.grading.stored import to_document
from svm_oracle.report.terminal.lines import columns, indented, print_lines
from svm_oracle.report.terminal.results import print_verdict
from svm_oracle.report.wording.text import counted, number

Graded = Sequence[tuple[Part, Verdict]]


def worst(graded: Graded) -> tuple[Part, Verdict]:
    """The part that decides for the whole model."""
    return max(graded, key=lambda each: severity(each[1]))


def print_checked(kind: str, data: str, graded: Graded, *, stderr: bool = False) -> None:
    console = Console(stderr=stderr)
    print_verdict(worst(graded)[1], console)
    print_lines(_context(kind, data, graded), console)


def saved_document(kind: str, graded: Graded) -> dict[str, Any]:
    """The verdict that decides, with what was inferred and the outcome of each part."""
    parts = [
        {"name": part.name, "status": verdict.status, "error": verdict.error, "inferred": part.inferred}
        for part, verdict in graded
    ]
    part, verdict = worst(graded)
    return to_document(verdict) | {"model": kind, "inferred": part.inferred, "parts": parts}


def _context(kind: str, data: str, graded: Graded) -> Iterator[Text]:
    part, verdict = worst(graded)
    yield from indented(f"Data: {data}")
    yield from indented(f"Model: {kind}")
    if part.inferred:
        them = "it" if len(part.inferred) == 1 else "them"
        yield from indented(f"Inferred: {_inferred(part)}. The file does not record {them}.")
    if part.strangers and not verdict.passed:
        yield from indented(
            f"The data has no row for {counted(part.strangers, 'support vector')}. "
            "Was the model trained on other rows, or on scaled ones?"
        )
    if part.other_bound and not verdict.passed:
        C = number(part.other_bound, 10)
        yield from indented(f"Several coefficients stop at {C}. Was the model trained with -c {C}?")
    if len(graded) > 1:
        yield from indented(f"The verdict is that of {part.name}, the worst of {len(graded):,}:")
        yield from columns(
            [(own.name, v.status, f"error {number(v.error, 3)}", _inferred(own)) for own, v in graded]
        )


def _inferred(part: Part) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, dict):
            return ",".join(f"{label}={shown(weight)}" for label, weight in value.items())
        return value if isinstance(value, str) else number(value, 10)

    return " ".join(f"{option_for(name)} {shown(value)}" for name, value in part.inferred.items())
