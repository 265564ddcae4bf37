"""The options that state a problem, shared by every command that takes DATA.

A command declares `*, options: ProblemOptions = NO_OPTIONS` and calls `load_problem(data, options)`.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from svm_oracle.cli.options.types import Integer
from svm_oracle.formats.layout import AS_THE_FILE_SAYS, Layout
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import KernelName
from svm_oracle.problem.tasks import Intercept, JointLoss, Loss, Penalty, TaskName

if TYPE_CHECKING:
    from svm_oracle.formats.data.dataset import Dataset
    from svm_oracle.problem.problem import Problem

LayoutOptions = Annotated[Layout, Parameter(name="*", group="Reading tables")]


@Parameter(name="*", group="The problem")
@dataclass(frozen=True, kw_only=True)
class ProblemOptions:
    """Every keyword of Problem. None is an option that was not given.

    Parameters
    ----------
    C
        The price of the loss, or inf for the hard margin. Default: 1.
    kernel
        Default: linear.
    gamma
        A number, "scale" or "auto", for poly and rbf. Default: scale.
    degree
        For poly. Default: 3.
    coef0
        For poly. Default: 0.
    sample_weight
        A text file with the weight of each row, one a line.
    class_weight
        "balanced", "none", or LABEL=WEIGHT pairs such as 1=5,-1=0.5.
    loss
        Default: hinge.
    intercept
        Default: free.
    intercept_scaling
        B in the penalty ½(b/B)² of a penalized intercept. Default: 1.
    task
        Default: c-svc.
    nu
        For nu-svc, nu-svr and one-class. Default: 0.5.
    epsilon
        For epsilon-svr: the half-width of the tube. Default: 0.1.
    """

    C: Annotated[float | None, Parameter(name=["-C", "-c", "--C"])] = None
    kernel: KernelName | None = None
    gamma: str | None = None
    degree: Integer | None = None
    coef0: float | None = None
    sample_weight: Path | None = None
    class_weight: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    loss: Loss | None = None
    intercept: Intercept | None = None
    intercept_scaling: float | None = None
    task: TaskName | None = None
    nu: float | None = None
    epsilon: float | None = None
    layout: LayoutOptions = AS_THE_FILE_SAYS

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None and name != "layout"}


@Parameter(name="*", group="The problem")
@dataclass(frozen=True, kw_only=True)
class SolvedOptions(ProblemOptions):
    """With those that state a problem which can be solved, but not graded.

    Parameters
    ----------
    penalty
        Default: l2.
    l1_ratio
        For elasticnet: ρ in ρ‖w‖₁ + ½(1 − ρ)‖w‖².
    multiclass
        One loss over all the classes.
    """

    penalty: Penalty | None = None
    l1_ratio: float | None = None
    multiclass: JointLoss | None = None


NO_OPTIONS, NO_SOLVED_OPTIONS = ProblemOptions(), SolvedOptions()


def load_problem(data: str, options: ProblemOptions = NO_OPTIONS) -> "Problem":
    """The problem in a file or a case. The options that were given override a case's own."""
    return load_described(data, options)[0]


def load_described(data: str, options: ProblemOptions = NO_OPTIONS) -> tuple["Problem", str]:
    """The problem, and a line on how DATA was read."""
    from svm_oracle.corpus.stated import rows_of

    return described(*rows_of(data, options.layout, options.given), options)


def described(read: "Dataset", own: "Problem | None", options: ProblemOptions) -> tuple["Problem", str]:
    from svm_oracle.corpus.stated import as_keywords, refuse_idle
    from svm_oracle.problem.problem import Problem

    keywords = as_keywords(options.given, options.layout, read.y)
    try:
        problem = replace(own, **keywords) if own else Problem(read.X, read.y, **keywords)
    except InputError as error:  # the cause may be another column than the user meant
        raise InputError(f"{error}\nThe data was read as {read.description}.") from None
    refuse_idle(options.given, problem)
    positive = f"; positive class {problem.classes[1]!r}" if problem.is_classification else ""
    positive = f"; {len(problem.classes)} classes" if problem.multiclass else positive
    return problem, read.description + positive
