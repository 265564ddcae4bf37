"""The verdict on an export."""

from dataclasses import dataclass
from typing import Literal

from svm_oracle.display import Displayed
from svm_oracle.grading.levels import Level
from svm_oracle.grading.results import Diagnosis


@dataclass(frozen=True, kw_only=True)
class ExportVerdict(Displayed):
    status: Literal["pass", "fail"]
    error: float
    level: Level
    compared: tuple[str, ...]  # the outputs that both have
    rows: int
    probes: int
    changed: int | None  # rows that the export labels otherwise
    message: str = ""  # on the point where they differ most
    notes: tuple[str, ...] = ()
    diagnoses: tuple[Diagnosis, ...] = ()

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    def __bool__(self) -> bool:
        return self.passed
