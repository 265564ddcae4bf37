"""The verdict on a model file."""

from dataclasses import dataclass
from typing import Any

from svm_oracle.grading.results import Status, Verdict


@dataclass(frozen=True)
class PartSummary:
    """How one function of the model fared."""

    name: str  # empty where the model has one function
    status: Status
    error: float | None
    inferred: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class FileVerdict(Verdict):
    """That of the model's worst function."""

    model: str  # such as "LIBSVM c_svc"
    inferred: dict[str, Any]  # keywords of Problem that neither the file nor the user stated
    parts: tuple[PartSummary, ...]
    data: str  # how it was read
    part: str  # the name of the worst
    hints: tuple[str, ...]  # signs that a model which did not pass was trained on another problem
