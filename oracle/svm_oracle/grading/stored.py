"""Verdicts and results as versioned JSON."""

from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from svm_oracle.grading.results import Results, Verdict
from svm_oracle.problem.errors import InputError

VERSION = 1
Stored = TypeVar("Stored", Results, Verdict)
Body = TypeVar("Body")


@dataclass(frozen=True)
class Header:
    format: str
    version: int


def to_document(graded: Results | Verdict) -> dict[str, Any]:
    """`passed` and `silent` are there for other readers: we work them out again."""
    body: dict[str, Any] = msgspec.to_builtins(graded)
    if isinstance(graded, Results):
        for stored, case in zip(body["cases"], graded.cases, strict=True):
            stored["silent"] = case.silent
    return {**vars(_header_of(type(graded))), "passed": graded.passed, "silent": graded.silent, **body}


def from_json(text: str | bytes, kind: type[Stored]) -> Stored:
    """The `Results` or the `Verdict` that the text holds."""
    expected = _header_of(kind)
    try:
        return decoded(text, expected, kind)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"This is not {expected.format!r}, version {expected.version}: {error}. "
            "Write the file again with --json."
        ) from None


def decoded(text: str | bytes, expected: Header, kind: type[Body]) -> Body:
    """Raises ValueError unless the text is that format, in that version or an earlier one."""
    header = msgspec.json.decode(text, type=Header)
    if header.format != expected.format or not 1 <= header.version <= expected.version:
        raise ValueError(f"it is {header.format!r}, version {header.version}")
    return msgspec.json.decode(text, type=kind)


def _header_of(kind: type) -> Header:
    return Header("svm-oracle-results" if kind is Results else "svm-oracle-verdict", VERSION)
