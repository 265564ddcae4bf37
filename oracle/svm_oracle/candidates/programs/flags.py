"""The options of LIBSVM and LIBLINEAR, which their programs and their Python bindings share."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from svm_oracle.candidates.interface import class_weights, require_unweighted
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import KernelName
from svm_oracle.problem.tasks import TASKS, TaskName

if TYPE_CHECKING:
    from svm_oracle.problem.arrays import Floats

# In the order of their numbers for -s and -t.
LIBSVM_TASKS: tuple[TaskName, ...] = ("c-svc", "nu-svc", "one-class", "epsilon-svr", "nu-svr")
LIBSVM_KERNELS: dict[KernelName, int] = {"linear": 0, "poly": 1, "rbf": 2, "precomputed": 4}
LIBLINEAR_SOLVERS = {
    "1": Declaration(loss="squared_hinge"),
    "2": Declaration(loss="squared_hinge"),
    "3": Declaration(),
    "4": Declaration(multiclass="crammer-singer"),
    "5": Declaration(loss="squared_hinge", penalty="l1"),
    "11": Declaration(task="epsilon-svr", loss="squared_hinge"),
    "12": Declaration(task="epsilon-svr", loss="squared_hinge"),
    "13": Declaration(task="epsilon-svr"),
    "21": Declaration(task="one-class"),
}
LETTERS = {"C": "-c", "nu": "-n", "epsilon": "-p", "gamma": "-g", "degree": "-d", "coef0": "-r"}


def libsvm_flags(task: TaskName, kernel: KernelName) -> list[str]:
    return ["-s", str(LIBSVM_TASKS.index(task)), "-t", str(LIBSVM_KERNELS[kernel])]


def number_flags(**numbers: float) -> list[str]:
    return [word for name, value in numbers.items() for word in (LETTERS[name], f"{value:.17g}")]


def weight_flags(task: TaskName, labels: "Floats", weights: "Floats") -> list[str]:
    if not TASKS[task].has_fixed_margin:  # -w is read for any task, and used for C-SVC only
        require_unweighted(weights)
    if (weights == 1).all():
        return []
    by_class = zip(sorted(set(labels.tolist())), class_weights(labels, weights), strict=True)
    return [word for label, weight in by_class for word in (f"-w{label:g}", repr(weight))]


def liblinear_problem(options: Sequence[str]) -> Declaration:
    """What LIBLINEAR solves with these options."""
    following = dict(pairwise(options))
    solver, bias = following.get("-s", "1"), following.get("-B", "-1")
    if solver not in LIBLINEAR_SOLVERS:
        raise InputError(
            f"With -s {solver}, LIBLINEAR solves no problem that can be graded. "
            f"Use one of -s {', '.join(LIBLINEAR_SOLVERS)}."
        )
    declaration = LIBLINEAR_SOLVERS[solver]
    try:
        scaling = float(bias)
    except ValueError:
        raise InputError(f"-B takes a number, not {bias!r}. Use -B 1 for an intercept.") from None
    if TASKS[declaration.task].has_nu:
        if scaling >= 0:
            raise InputError(f"With -s {solver}, LIBLINEAR finds its own intercept. Leave out -B.")
        return declaration
    if scaling <= 0:
        return replace(declaration, intercept="none")
    if "-R" in options:
        return declaration
    return replace(declaration, intercept="penalized", intercept_scaling=scaling)


def hit_the_limit(warnings: Sequence[str]) -> bool:
    return any("reaching max number of" in warning for warning in warnings)
