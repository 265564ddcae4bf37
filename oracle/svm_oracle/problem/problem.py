"""An SVM problem: the one that its float64 inputs state exactly."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from svm_oracle.problem.arrays import LARGEST, Floats, Matrix, as_matrix
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernel import NOT_CONVEX, named_gamma, symmetric_gram
from svm_oracle.problem.labels import as_labels, as_weights, class_weights, two_classes
from svm_oracle.problem.names import Intercept, KernelName, Loss

HIGHEST_DEGREE = 50


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """min ½‖w‖² + C Σ sᵢ loss(yᵢ f(xᵢ)), where f(x) = w·φ(x) + b and sᵢ is the weight of row i.

    The larger of the two labels is the positive one, and C=math.inf is the hard margin.

    Once built, X is a private float64 array or CSR matrix, gamma is a number if used, and class_weight is
    None or a number for each label. `dataclasses.replace` gives a variant.
    """

    X: Matrix
    y: Any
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

    def __post_init__(self) -> None:
        _require_choice("loss", self.loss, Loss)
        _require_choice("intercept", self.intercept, Intercept)
        self._set("C", math.inf if self.C == math.inf else _positive("C", self.C))
        self._set("intercept_scaling", _positive("intercept_scaling", self.intercept_scaling))
        self._set("X", as_matrix(self.X))
        self._set("y", as_labels(self.y, self.n))
        self._settle_kernel()
        self._settle_weights()

    @property
    def n(self) -> int:
        return int(self.X.shape[0])

    @property
    def d(self) -> int:
        return int(self.X.shape[1])

    @property
    def is_hard_margin(self) -> bool:
        return self.C == math.inf

    @cached_property
    def classes(self) -> tuple[Any, Any]:
        """The negative label, then the positive one."""
        return two_classes(self.y)

    @cached_property
    def signs(self) -> Floats:
        """The labels as -1.0 and +1.0."""
        signs = np.where(self.y == self.classes[1], 1.0, -1.0)
        signs.flags.writeable = False
        return signs

    @cached_property
    def weights(self) -> Floats:
        """The float64 product of each row's sample weight and class weight."""
        weights = np.ones(self.n) if self.sample_weight is None else self.sample_weight
        if isinstance(self.class_weight, Mapping):
            negative, positive = (self.class_weight[label] for label in self.classes)
            weights = weights * np.where(self.signs > 0, positive, negative)
        weights.flags.writeable = False
        return weights

    def __repr__(self) -> str:
        return (
            f"Problem({self.n} × {self.d}, C={self.C:g}, kernel={self.kernel!r}, "
            f"loss={self.loss!r}, intercept={self.intercept!r})"
        )

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def _settle_kernel(self) -> None:
        if str(self.kernel) == "sigmoid":
            raise InputError(
                f"The sigmoid kernel is not positive semidefinite, {NOT_CONVEX}. Use 'rbf' or 'poly'."
            )
        _require_choice("kernel", self.kernel, KernelName)
        if self.kernel == "precomputed":
            self._set("X", symmetric_gram(self.X))
        if self.kernel in {"poly", "rbf"}:
            gamma = named_gamma(self.gamma, self.X) if isinstance(self.gamma, str) else self.gamma
            self._set("gamma", _positive("gamma", gamma))
        if self.kernel == "poly":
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

    def _settle_weights(self) -> None:
        if self.sample_weight is not None:
            self._set("sample_weight", as_weights(self.sample_weight, "sample_weight", self.n))
        if self.class_weight is not None:
            self._set("class_weight", class_weights(self.class_weight, self.classes, self.signs))
        for sign, label in zip((-1, 1), self.classes, strict=True):
            if not np.any(self.weights, where=self.signs == sign):
                raise InputError(f"Every row of class {label!r} has weight 0. Give both classes some weight.")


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
