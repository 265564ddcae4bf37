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


@dataclass(frozen=True)
class Case:
    id: str
    suite: Suite
    tags: tuple[str, ...]
    catches: str
    problem: "Problem"
    credit: str = ""
    contest: "Subproblem | None" = None  # where the problem is one of those that stand for more classes

    @property
    def subproblem(self) -> "Subproblem | None":
        return self.contest

    @property
    def family(self) -> str:
        """The task, or for a multiclass case its scheme."""
        return self.contest.tournament.scheme if self.contest else self.problem.task
