"""A case: one problem, and why it is worth posing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from svm_oracle.problem.multiclass import Subproblem
    from svm_oracle.problem.problem import Problem

Suite = Literal["core", "stress", "real"]
Selection = Literal["core", "stress", "real", "all"]
Ground = Literal["core", "stress"]  # where a hunt may go
DataFormat = Literal["svmlight", "csv"]
JOINT = "joint"  # the family of cases that either joint loss gets


@dataclass(frozen=True)
class Case:
    id: str
    suite: Suite
    tags: tuple[str, ...]
    catches: str
    problem: "Problem"
    credit: str = ""
    subproblem: "Subproblem | None" = None  # where the problem is split from one with more classes

    def __post_init__(self) -> None:
        if not self.problem.is_joint:
            self.problem.require_no_variant("a case")

    @property
    def is_large(self) -> bool:
        """Such a case is asked only of a solver that can afford it."""
        return self.suite == "core" and "large" in self.tags

    @property
    def family(self) -> str:
        """The task, or for a multiclass case its scheme, or JOINT."""
        if self.problem.is_joint:
            return JOINT
        return self.subproblem.multiclass.scheme if self.subproblem else self.problem.task
