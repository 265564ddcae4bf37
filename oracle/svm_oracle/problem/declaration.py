"""The problem that a candidate says it solves. Importable without NumPy."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Literal, TypeVar, get_args

from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import TASKS, Intercept, Loss, TaskName

Parameter = Literal["C", "nC", "C/n", "1/C", "1/nC"]
FeatureScaling = Literal["none", "z-score", "z-score-sample", "min-max"]
Form = Literal["soft-margin", "hard-margin", "max-r"]
Multiclass = Literal["none", "ovo", "ovr"]
Solver = TypeVar("Solver")


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """What a candidate minimizes. The defaults are the textbook SVM.

    Parameters
    ----------
    task
        The model. It is graded on the cases of this task.
    multiclass
        How it treats more than two classes: one versus one, one versus the rest, or not at all.
    loss
        The loss of each row.
    intercept
        Whether b is free, is penalized by ½(b/B)², or is fixed at 0.
    intercept_scaling
        The B of a penalized intercept.
    parameter
        What the candidate expects in place of C, for n rows: the λ of a mean loss is 1/nC.
    parameter_factor
        A constant that multiplies the parameter: 0.5 with 1/nC gives 1/(2nC).
    feature_scaling
        How it scales each feature before it fits. z-score divides the variance by n, z-score-sample by n − 1.
    form
        hard-margin solves separable data only, and so does max-r, which scales its answer to ‖w‖ = 1.
    """

    task: TaskName = "c-svc"
    multiclass: Multiclass = "none"
    loss: Loss = "hinge"
    intercept: Intercept = "free"
    intercept_scaling: float = 1.0
    parameter: Parameter = "C"
    parameter_factor: float = 1.0
    feature_scaling: FeatureScaling = "none"
    form: Form = "soft-margin"

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if choices := get_args(field.type):
                if value not in choices:
                    raise InputError(f"The declared {field.name} must be {_either(choices)}, not {value!r}.")
            elif isinstance(value, Real) and 0 < float(value) < math.inf:
                object.__setattr__(self, field.name, float(value))
            else:
                raise InputError(f"The declared {field.name} must be a positive number, not {value!r}.")
        if not TASKS[self.task].has_fixed_margin and self.needs_separable_data:
            raise InputError(f"Only c-svc has the form {self.form}. Declare none for {self.task}.")
        if TASKS[self.task].has_nu and (self.loss, self.intercept) != ("hinge", "free"):
            raise InputError(f"{self.task} has the hinge loss and a free intercept. Declare no others.")

    @property
    def needs_C(self) -> bool:
        return TASKS[self.task].has_C and not self.needs_separable_data

    @property
    def needs_separable_data(self) -> bool:
        return self.form != "soft-margin"

    def parameter_for(self, C: float, n: int) -> float:
        """The number to hand the candidate so that it solves the problem with this C."""
        forms = {"C": C, "nC": n * C, "C/n": C / n, "1/C": 1 / C, "1/nC": 1 / (n * C)}
        return self.parameter_factor * forms[self.parameter]

    def C_for(self, parameter: Any, n: int) -> float:
        """The C that a candidate with this parameter was asked for."""
        if self.needs_separable_data:
            return math.inf
        at_one = self.parameter_for(1.0, n)
        if self.parameter.startswith("1/"):
            return float(at_one / parameter) if parameter else math.inf
        return float(parameter / at_one)

    def objective(self) -> str:
        """The declared problem, written out."""
        scaling = "" if self.feature_scaling == "none" else f", on {self.feature_scaling} scaled features"
        f = "w·φ(x)" if self.intercept == "none" else "w·φ(x) + b"
        B = "b" if self.intercept_scaling == 1 else f"(b/{self.intercept_scaling:g})"
        is_penalized = self.intercept == "penalized"
        regularizer = f"½‖w‖² + ½{B}²" if is_penalized else "½‖w‖²"
        norm = f"‖w‖² + {B}²" if is_penalized else "‖w‖"
        power = "²" if self.loss == "squared_hinge" else ""
        program = {
            "soft-margin": TASKS[self.task].objective.format(regularizer=regularizer, power=power, f=f),
            "hard-margin": f"min {regularizer} with yᵢf(xᵢ) ≥ 1, where f(x) = {f}",
            "max-r": f"max r with yᵢf(xᵢ) ≥ r and {norm} = 1, where f(x) = {f}",
        }
        return program[self.form] + scaling


def declare(**statement: Any) -> Callable[[Solver], Solver]:
    """A decorator that gives a function or an estimator class its Declaration."""
    declaration = Declaration(**statement)

    def attach(solver: Solver) -> Solver:
        solver.declaration = declaration  # type: ignore[attr-defined]
        return solver

    return attach


def _either(choices: tuple[str, ...]) -> str:
    return f"{', '.join(map(repr, choices[:-1]))} or {choices[-1]!r}"
