"""The problem that a candidate says it solves. Importable without NumPy."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Literal, TypeVar, get_args

from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import TASKS, Intercept, JointLoss, Loss, Penalty, Scheme, TaskName

Parameter = Literal["C", "nC", "C/n", "1/C", "1/nC"]
FeatureScaling = Literal["none", "z-score", "z-score-sample", "min-max"]
Form = Literal["soft-margin", "hard-margin", "max-r"]
Multiclass = Literal["none", Scheme, JointLoss]
Decorated = TypeVar("Decorated")

JOINT_LOSSES = {
    "weston-watkins": "Σ[k ≠ yᵢ] max(0, 1 + fₖ(xᵢ) − f_yᵢ(xᵢ)){power}",
    "crammer-singer": "max(0, 1 + max[k ≠ yᵢ] fₖ(xᵢ) − f_yᵢ(xᵢ))",
}


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """What a candidate minimizes. The defaults are the textbook SVM.

    Parameters
    ----------
    task
        The model. It is graded on the cases of this task.
    multiclass
        How it treats more than two classes: one versus one, one versus the rest, by a joint loss, or not.
    loss
        The loss of each row.
    penalty
        What stands for ½‖w‖²: l1 is ‖w‖₁, and elasticnet is ρ‖w‖₁ + ½(1 − ρ)‖w‖².
    l1_ratio
        The ρ of elasticnet.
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
    penalty: Penalty = "l2"
    l1_ratio: float | None = None
    intercept: Intercept = "free"
    intercept_scaling: float = 1.0
    parameter: Parameter = "C"
    parameter_factor: float = 1.0
    feature_scaling: FeatureScaling = "none"
    form: Form = "soft-margin"

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name == "l1_ratio":
                self._settle_l1_ratio()
            elif choices := get_args(field.type):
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
        self._require_known_variant()

    def _require_known_variant(self) -> None:
        if self.variant and (self.needs_separable_data or TASKS[self.task].has_nu):
            raise InputError(f"{self.model} goes with a soft margin, and with no task that has a nu.")
        if self.is_joint and not (TASKS[self.task].is_classification and self.penalty == "l2"):
            raise InputError(f"{self.multiclass} is for classes, and has the penalty l2. Declare no others.")
        if self.multiclass == "crammer-singer" and self.loss != "hinge":
            raise InputError("crammer-singer has no squared loss. Declare none, or declare weston-watkins.")

    def _settle_l1_ratio(self) -> None:
        if self.penalty != "elasticnet":
            if self.l1_ratio is not None:
                raise InputError("l1_ratio goes with the penalty elasticnet. Declare both, or neither.")
        elif isinstance(self.l1_ratio, Real) and 0 <= float(self.l1_ratio) <= 1:
            object.__setattr__(self, "l1_ratio", float(self.l1_ratio))
        else:
            raise InputError(f"The elastic net needs an l1_ratio from 0 to 1, not {self.l1_ratio!r}.")

    @property
    def is_joint(self) -> bool:
        """Whether all the classes share one loss."""
        return self.multiclass in get_args(JointLoss)

    @property
    def scheme(self) -> Scheme | None:
        """How it splits more than two classes into binary problems, if it does."""
        return self.multiclass if self.multiclass == "ovo" or self.multiclass == "ovr" else None

    @property
    def variant(self) -> dict[str, Any]:
        """`Problem.variant` of each problem that it is graded on. A scheme is no part of those."""
        stated: dict[str, Any] = {"penalty": self.penalty, "l1_ratio": self.l1_ratio}
        stated |= {"multiclass": self.multiclass} if self.is_joint else {}
        return {name: value for name, value in stated.items() if value not in {None, "l2"}}

    @property
    def model(self) -> str:
        """The name of its joint loss, or else of its penalty."""
        return self.multiclass if self.is_joint else self.penalty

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
        l2 = f"½‖w‖² + ½{B}²" if is_penalized else "½‖w‖²"
        l1 = f"‖w‖₁ + |{B.strip('()')}|" if is_penalized else "‖w‖₁"
        regularizer = l1 if self.penalty == "l1" else l2
        if self.l1_ratio is not None:
            regularizer = f"{self.l1_ratio:g}({l1}) + {1 - self.l1_ratio:g}({l2})"
        norm = f"‖w‖² + {B}²" if is_penalized else "‖w‖"
        power = "²" if self.loss == "squared_hinge" else ""
        if self.is_joint:
            loss = JOINT_LOSSES[self.multiclass].format(power=power)
            l2, f = (text.replace("w", "wₖ").replace("b", "bₖ") for text in (l2, f))
            return f"min Σₖ({l2}) + C Σ sᵢ {loss}, where fₖ(x) = {f}{scaling}"
        program = {
            "soft-margin": TASKS[self.task].objective.format(regularizer=regularizer, power=power, f=f),
            "hard-margin": f"min {regularizer} with yᵢf(xᵢ) ≥ 1, where f(x) = {f}",
            "max-r": f"max r with yᵢf(xᵢ) ≥ r and {norm} = 1, where f(x) = {f}",
        }
        return program[self.form] + scaling


def declare(**statement: Any) -> Callable[[Decorated], Decorated]:
    """A decorator that gives a function or an estimator class its Declaration."""
    declaration = Declaration(**statement)

    def attach(solver: Decorated) -> Decorated:
        solver.declaration = declaration  # type: ignore[attr-defined]
        return solver

    return attach


def _either(choices: tuple[str, ...]) -> str:
    return f"{', '.join(map(repr, choices[:-1]))} or {choices[-1]!r}"
