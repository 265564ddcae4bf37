"""An SVM problem: the one that its float64 inputs state exactly."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from svm_oracle.problem.arrays import (
    LARGEST,
    Floats,
    Indices,
    Matrix,
    as_matrix,
    as_vector,
    dense,
    squared_distances,
)
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.gram import NOT_CONVEX, named_gamma, symmetric_gram
from svm_oracle.problem.kernels import KERNELS, KernelName, KernelType
from svm_oracle.problem.labels import as_labels, as_weights, class_weights, classes_of, two_classes
from svm_oracle.problem.tasks import (
    DEFAULT_TASK,
    TASKS,
    Intercept,
    JointLoss,
    Loss,
    Penalty,
    Scheme,
    TaskName,
    TaskType,
)

HIGHEST_DEGREE = 50


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """min ½‖w‖² + C Σ sᵢ loss(yᵢ f(xᵢ)), where f(x) = w·φ(x) + b and sᵢ is the weight of row i.

    The larger of the two labels is the positive one, and C=math.inf is the hard margin. `task` chooses
    another model: y is then a real target for regression, and is not needed for one-class. `penalty`
    replaces ½‖w‖², and `multiclass` says how more than two classes are treated: see docs/models.md.

    Once built, X is a private float64 array or CSR matrix, gamma is a number if used, and class_weight is
    None or a number for each label. `dataclasses.replace` gives a variant.
    """

    X: Matrix
    y: Any = None
    C: float = 1.0
    _: KW_ONLY
    kernel: KernelName = "linear"
    gamma: Any = "scale"
    degree: int = 3
    coef0: float = 0.0
    sample_weight: Any = None
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    loss: Loss = "hinge"
    intercept: Intercept = "free"
    intercept_scaling: float = 1.0
    task: TaskName = "c-svc"
    nu: float = 0.5
    epsilon: float = 0.1
    penalty: Penalty = "l2"
    l1_ratio: float | None = None
    multiclass: Literal[Scheme, JointLoss] | None = None

    def __post_init__(self) -> None:
        _require_choice("task", self.task, TaskName)
        _require_choice("loss", self.loss, Loss)
        _require_choice("intercept", self.intercept, Intercept)
        self._set("C", math.inf if self.C == math.inf else _positive("C", self.C))
        self._set("intercept_scaling", _positive("intercept_scaling", self.intercept_scaling))
        self._set("X", as_matrix(self.X))
        self._settle_task()
        self._settle_kernel()
        self._settle_penalty()
        self._settle_multiclass()
        self._settle_weights()

    @property
    def n(self) -> int:
        return int(self.X.shape[0])

    @property
    def d(self) -> int:
        return int(self.X.shape[1])

    @property
    def task_type(self) -> TaskType:
        return TASKS[self.task]

    @property
    def kernel_type(self) -> KernelType:
        return KERNELS[self.kernel]

    @property
    def is_hard_margin(self) -> bool:
        return self.C == math.inf and self.task_type.has_fixed_margin

    @property
    def is_classification(self) -> bool:
        return self.task_type.is_classification

    @property
    def is_regression(self) -> bool:
        return self.task_type.is_regression

    @property
    def is_joint(self) -> bool:
        """Whether all the classes share one loss."""
        return self.multiclass in get_args(JointLoss)

    @cached_property
    def pairs(self) -> Floats:
        """What turns scores into those that are graded: a column for each difference of two, or just 1."""
        if not self.is_joint:
            return np.ones((1, 1))
        first, second = np.triu_indices(len(self.classes), 1)
        return np.asarray(np.eye(len(self.classes))[:, second] - np.eye(len(self.classes))[:, first])

    @property
    def l1_share(self) -> float:
        """ρ in the penalty ρ‖w‖₁ + ½(1 − ρ)‖w‖²."""
        return float(self.penalty == "l1") if self.l1_ratio is None else self.l1_ratio

    @property
    def constant_feature(self) -> float:
        """B, of which b is a multiple like any w·x. It is 0 where there is no intercept."""
        return {"free": 1.0, "penalized": self.intercept_scaling, "none": 0.0}[self.intercept]

    @property
    def variant(self) -> dict[str, Any]:
        """Those of penalty, l1_ratio and multiclass that are set. With none, there is one f and ½‖w‖²."""
        stated = {name: getattr(self, name) for name in ("penalty", "l1_ratio", "multiclass")}
        return {name: value for name, value in stated.items() if value not in {None, "l2"}}

    def require_no_variant(self, use: str) -> None:
        """For code that would otherwise take it for the problem with two classes and ½‖w‖²."""
        if self.variant:
            name, value = next(iter(self.variant.items()))
            raise InputError(f"A problem with {name}={value!r} cannot be {use} yet. See docs/models.md.")

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @property
    def parameters(self) -> dict[str, float]:
        """Those of C, nu and epsilon that the task has."""
        return {name: getattr(self, name) for name in self.task_type.parameters}

    @property
    def kernel_parameters(self) -> dict[str, float]:
        """Those of gamma, degree and coef0 that the kernel has."""
        return {name: getattr(self, name) for name in self.kernel_type.parameters}

    @cached_property
    def classes(self) -> tuple[Any, ...]:
        """In order: of two, the negative label and then the positive one."""
        if not self.is_classification:
            raise InputError(f"The task {self.task!r} has no classes. Use 'c-svc' or 'nu-svc' for labels.")
        classes = classes_of(self.y) if self.multiclass else []
        return tuple(classes) if len(classes) > 2 else two_classes(self.y)

    @cached_property
    def class_indices(self) -> Indices:
        """Of each row's label among the classes."""
        return np.asarray(np.searchsorted(np.array(self.classes, dtype=self.y.dtype), self.y))

    @property
    def predicted_labels(self) -> tuple[Any, ...]:
        """What a fitted model's predict calls the two sides of f: the classes, or −1 and +1 without any."""
        return self.classes if self.is_classification else (-1, 1)

    @cached_property
    def signs(self) -> Floats:
        """The labels as -1.0 and +1.0."""
        if self.multiclass:
            self.require_no_variant("used in this way")
        signs = np.where(self.y == self.classes[1], 1.0, -1.0)
        signs.flags.writeable = False
        return signs

    @property
    def directions(self) -> Floats:
        """What turns a row's alpha into its coefficient in f: its label, or 1 where there are no classes."""
        return self.signs if self.is_classification else np.ones(self.n)

    @property
    def targets(self) -> Floats:
        """y as solvers take it: −1 and +1, real targets, all ones for one class, or the indices of many."""
        if self.multiclass:
            return self.class_indices.astype(float)
        return self.y if self.is_regression else self.directions

    @property
    def written_targets(self) -> list[float]:
        """The targets for a file, where a label has no decimal point."""
        return list(self.targets.astype(float if self.is_regression else int).tolist())

    @cached_property
    def weights(self) -> Floats:
        """The float64 product of each row's sample weight and class weight."""
        weights = np.ones(self.n) if self.sample_weight is None else self.sample_weight
        if isinstance(self.class_weight, Mapping):
            by_class = np.array([self.class_weight[label] for label in self.classes])
            weights = weights * by_class[self.class_indices]
        weights.flags.writeable = False
        return weights

    def kernel_values(self, points: Matrix, rows: Indices | slice = slice(None)) -> Floats:
        """Between the points and these training rows, in plain floats and with no promise."""
        kernel = self.kernel_type
        if kernel.formula is None:
            return dense(points)[:, rows]
        if kernel.is_radial:
            return np.asarray(
                kernel.formula(squared_distances(points, self.X[rows]), **self.kernel_parameters)
            )
        return np.asarray(kernel.formula(dense(points @ self.X[rows].T), **self.kernel_parameters))

    def of_rows(self, rows: Indices, weights: Floats | None = None) -> "Problem":
        """The problem on these rows, with two labels as −1 and +1 and its weights as sample weights."""
        X = self.X[rows] if self.kernel_type.has_features else self.X[np.ix_(rows, rows)]
        weights = self.weights[rows] if weights is None else weights
        y = self.y if self.multiclass else self.targets
        return replace(self, X=X, y=y[rows], sample_weight=weights, class_weight=None)

    def __repr__(self) -> str:
        task = "" if self.task == DEFAULT_TASK else f"task={self.task!r}, "
        parameters = "".join(f"{name}={value:g}, " for name, value in self.parameters.items())
        parameters += "".join(f"{name}={value!r}, " for name, value in self.variant.items())
        return (
            f"Problem({self.n} × {self.d}, {task}{parameters}kernel={self.kernel!r}, "
            f"loss={self.loss!r}, intercept={self.intercept!r})"
        )

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def _settle_task(self) -> None:
        if not self.task_type.has_y:
            self._set("y", None)
        else:
            labels = as_labels(self.y, self.n)
            as_typed = (
                self.y if np.ndim(self.y) == 1 else labels
            )  # an array of labels has rounded its integers
            self._set("y", as_vector(as_typed, "y", self.n) if self.is_regression else labels)
        if self.is_regression and self.C == math.inf:
            raise InputError("Regression has no hard margin. Give a finite C.")
        if "epsilon" in self.parameters:
            self._set("epsilon", 0.0 if self.epsilon == 0 else _positive("epsilon", self.epsilon))
        if "nu" in self.parameters:
            self._set("nu", _positive("nu", self.nu))
            if self.nu > 1:
                raise InputError(f"nu is a share of the rows, so it must be at most 1, not {self.nu:g}.")
            if (self.loss, self.intercept) != ("hinge", "free"):
                raise InputError(f"{self.task} has the hinge loss and a free intercept. Leave both unset.")

    def _settle_kernel(self) -> None:
        if str(self.kernel) == "sigmoid":
            raise InputError(
                f"The sigmoid kernel is not positive semidefinite, {NOT_CONVEX}. Use 'rbf' or 'poly'."
            )
        _require_choice("kernel", self.kernel, KernelName)
        if not self.kernel_type.has_features:
            self._set("X", symmetric_gram(self.X))
        if "gamma" in self.kernel_type.parameters:
            gamma = named_gamma(self.gamma, self.X) if isinstance(self.gamma, str) else self.gamma
            self._set("gamma", _positive("gamma", gamma))
        if "degree" in self.kernel_type.parameters:
            if self.degree not in range(1, HIGHEST_DEGREE + 1):
                raise InputError(
                    f"degree must be a whole number, 1 to {HIGHEST_DEGREE}, not {self.degree!r}."
                )
            if isinstance(self.coef0, Real) and self.coef0 < 0:
                raise InputError(
                    f"With coef0 = {self.coef0:g} the polynomial kernel is not positive semidefinite, "
                    f"{NOT_CONVEX}. Use coef0 ≥ 0."
                )
            self._set("degree", int(self.degree))
            self._set("coef0", 0.0 if self.coef0 == 0 else _positive("coef0", self.coef0))

    def _settle_penalty(self) -> None:
        _require_choice("penalty", self.penalty, Penalty)
        if self.penalty != "elasticnet" and self.l1_ratio is not None:
            raise InputError(f"l1_ratio has no effect with penalty={self.penalty!r}. Choose 'elasticnet'.")
        if self.penalty == "elasticnet":
            if not isinstance(self.l1_ratio, Real) or not 0 <= float(self.l1_ratio) <= 1:
                raise InputError(f"The elastic net needs an l1_ratio from 0 to 1, not {self.l1_ratio!r}.")
            self._set("l1_ratio", float(self.l1_ratio))
        if self.penalty != "l2":
            self._require_linear_soft_margin(f"penalty={self.penalty!r}")

    def _settle_multiclass(self) -> None:
        if self.multiclass is None:
            return
        _require_choice("multiclass", self.multiclass, Literal[Scheme, JointLoss])
        if not self.is_classification:
            raise InputError(f"The task {self.task!r} has no classes. Leave multiclass unset.")
        if self.is_joint:
            self._require_linear_soft_margin(f"multiclass={self.multiclass!r}")
            if self.penalty != "l2":
                raise InputError(f"{self.multiclass} has the penalty ½‖W‖². Leave penalty unset.")
        if self.multiclass == "crammer-singer" and self.loss != "hinge":
            raise InputError("crammer-singer has no squared loss. Leave loss unset, or use weston-watkins.")

    def _require_linear_soft_margin(self, choice: str) -> None:
        if not self.kernel_type.has_w:
            raise InputError(f"{choice} is for the linear kernel only. Leave kernel unset.")
        if self.task_type.has_nu or self.C == math.inf:
            raise InputError(f"{choice} goes with a finite C, and with no task that has a nu.")

    def _settle_weights(self) -> None:
        if self.sample_weight is not None:
            self._set("sample_weight", as_weights(self.sample_weight, "sample_weight", self.n))
        if self.class_weight is not None:
            self._set("class_weight", class_weights(self.class_weight, self.classes, self.class_indices))
        if not self.weights.any():
            raise InputError("Every row has weight 0. Give some rows a weight.")
        needs_every_class = self.is_classification and self.multiclass not in get_args(Scheme)
        for index, label in enumerate(self.classes) if needs_every_class else ():
            if not np.any(self.weights, where=self.class_indices == index):
                every = "every class" if self.multiclass else "both classes"
                raise InputError(f"Every row of class {label!r} has weight 0. Give {every} some weight.")


def _require_choice(name: str, value: Any, choices: Any) -> None:
    if value not in get_args(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, get_args(choices)))}, not {value!r}.")


def _positive(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 1 / LARGEST <= float(value) <= LARGEST:
        hard = ", or inf for the hard margin" if name == "C" else ""
        raise InputError(
            f"{name} must be a positive number from {1 / LARGEST:g} to {LARGEST:g}{hard}, not {value!r}."
        )
    return float(value)
