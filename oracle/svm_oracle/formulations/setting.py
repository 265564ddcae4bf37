"""A problem in the symbols that the textbook programs use."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svm_oracle.formulations.features import features, kernel_matrix, used_columns
from svm_oracle.problem.arrays import Floats, Indices, Matrix, squared_lengths
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import TASKS, Intercept, Loss, TaskName


@dataclass(frozen=True, eq=False)
class Setting:
    """The rows of weight above 0, in the columns in use. Under a kernel K, X holds features with XX' = K.

    y holds the signs, the targets of a regression, or ones. A regression has two constraints a row, so its
    α, ξ and margins have two rows: one for f too low, one for f too high. A model without C has C = 1.
    """

    task: TaskName
    rows: Indices
    columns: Indices
    d: int
    X: Matrix
    K: Floats | None
    y: Floats
    s: Floats
    C: float
    loss: Loss
    intercept: Intercept
    B: float
    nu: float
    epsilon: float

    @property
    def is_regression(self) -> bool:
        return self.task in {"epsilon-svr", "nu-svr"}

    @property
    def has_C(self) -> bool:
        return "C" in TASKS[self.task].parameters

    @property
    def budget(self) -> float:
        """What the multipliers of a ν model sum to."""
        return self.C * self.nu * float(self.s.sum())

    @cached_property
    def reach(self) -> float:
        """The length of the longest row, with the constant feature B of a penalized intercept."""
        constant = self.B if self.intercept == "penalized" else 0.0
        return math.hypot(math.sqrt(squared_lengths(self.X).max()), constant) or 1.0

    @property
    def rounding(self) -> float:
        """A generous bound on the relative error of a sum over the rows or the features."""
        return float(16 * (sum(self.X.shape) + 64) * np.finfo(float).eps)

    def dual_coef(self, alpha: Floats) -> Floats:
        return alpha[0] - alpha[1] if self.is_regression else alpha * self.y

    def w_of(self, alpha: Floats) -> Floats:
        return np.asarray(self.X.T @ self.dual_coef(alpha))

    def margins(self, f: Floats) -> Floats:
        """What each constraint holds at or above its level."""
        return np.stack([f - self.y, self.y - f]) if self.is_regression else self.y * f

    def norm(self, w: Floats, b: float) -> float:
        """The length that the programs penalize."""
        return math.hypot(np.linalg.norm(w), b / self.B if self.intercept == "penalized" else 0.0)

    def total_loss(self, xi: Floats) -> float:
        return float(np.sum(self.s * (xi if self.loss == "hinge" else xi**2)))


def setting_of(problem: Problem, ridge: float = 0.0) -> Setting:
    rows, columns = np.flatnonzero(problem.weights), used_columns(problem.X)
    K = None if problem.kernel == "linear" else kernel_matrix(problem, rows) + ridge * np.eye(len(rows))
    return Setting(
        task=problem.task,
        rows=rows,
        columns=columns,
        d=problem.d,
        X=problem.X[rows][:, columns] if K is None else features(K),
        K=K,
        y=problem.targets[rows],
        s=problem.weights[rows],
        C=problem.parameters.get("C", 1.0),
        loss="hinge" if problem.is_hard_margin else problem.loss,
        intercept=problem.intercept,
        B=problem.intercept_scaling,
        nu=problem.nu,
        epsilon=problem.epsilon,
    )
