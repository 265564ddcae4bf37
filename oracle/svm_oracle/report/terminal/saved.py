"""The verdict on a model file."""

from collections.abc import Iterator
from typing import Any

from rich.text import Text

from svm_oracle.formats.spelling import option_for
from svm_oracle.grading.saved.verdict import FileVerdict
from svm_oracle.report.terminal.lines import columns, indented, plain, print_lines
from svm_oracle.report.terminal.results import verdict_lines
from svm_oracle.report.wording.text import number


def print_file_verdict(verdict: FileVerdict, *, stderr: bool = False) -> None:
    print_lines([*verdict_lines(verdict), *_context(verdict)], stderr=stderr)


def file_verdict_text(verdict: FileVerdict) -> str:
    return plain([*verdict_lines(verdict), *_context(verdict)])


def _context(verdict: FileVerdict) -> Iterator[Text]:
    yield from indented(f"Data: {verdict.data}")
    yield from indented(f"Model: {verdict.model}")
    if verdict.inferred:
        them = "it" if len(verdict.inferred) == 1 else "them"
        yield from indented(f"Inferred: {_as_options(verdict.inferred)}. The file does not record {them}.")
    for hint in verdict.hints:
        yield from indented(hint)
    if len(parts := verdict.parts) > 1:
        yield from indented(f"The verdict is that of {verdict.part}, the worst of {len(parts):,}:")
        yield from columns(
            [
                (own.name, own.status, f"error {number(own.error, 3)}", _as_options(own.inferred))
                for own in parts
            ]
        )


def _as_options(inferred: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, dict):
            return ",".join(f"{label}={shown(weight)}" for label, weight in value.items())
        return value if isinstance(value, str) else number(value, 10)

    return " ".join(f"{option_for(name)} {shown(value)}" for name, value in inferred.items())
