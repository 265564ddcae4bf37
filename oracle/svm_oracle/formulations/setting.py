"""A problem in the symbols that the textbook programs use."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.formulations.features import features, kernel_matrix, used_columns
from svm_oracle.problem.arrays import Floats, Indices, Matrix, squared_lengths
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import Loss, TaskType


@dataclass(frozen=True, eq=False)
class Setting:
    """The rows of weight above 0, in the columns in use. Under a kernel K, X holds features with XX' = K.

    y holds the signs, the targets of a regression, or ones. A regression has two constraints a row, so its
    α, ξ and margins have two rows: one for f too low, one for f too high. A model without C has C = 1.
    """

    problem: Problem
    rows: Indices
    columns: Indices
    X: Matrix
    K: Floats | None
    y: Floats
    s: Floats
    C: float
    loss: Loss  # the hinge under a hard margin, where the choice means nothing

    @property
    def task(self) -> TaskType:
        return self.problem.task_type

    @property
    def B(self) -> float:
        """The constant feature that stands for a penalized intercept, and otherwise 0."""
        return self.problem.intercept_scaling if self.problem.intercept == "penalized" else 0.0

    @property
    def budget(self) -> float:
        """What the multipliers of a ν model sum to."""
        return self.C * self.problem.nu * float(self.s.sum())

    @cached_property
    def reach(self) -> float:
        """The length of the longest row, with the constant feature B of a penalized intercept."""
        return math.hypot(math.sqrt(squared_lengths(self.X).max()), self.B) or 1.0

    @property
    def rounding(self) -> float:
        """A generous bound on the relative error of a sum over the rows or the features."""
        return float(16 * (sum(self.X.shape) + 64) * np.finfo(float).eps)

    def dual_coef(self, alpha: Floats) -> Floats:
        return alpha[0] - alpha[1] if self.task.is_regression else alpha * self.y

    def w_of(self, alpha: Floats) -> Floats:
        return np.asarray(self.X.T @ self.dual_coef(alpha))

    def margins(self, f: Floats) -> Floats:
        """What each constraint holds at or above its level."""
        return np.stack([f - self.y, self.y - f]) if self.task.is_regression else self.y * f

    def norm(self, w: Floats, b: float) -> float:
        """The length that the programs penalize."""
        return math.hypot(np.linalg.norm(w), b / self.B if self.B else 0.0)

    def total_loss(self, xi: Floats) -> float:
        return float(np.sum(self.s * (xi if self.loss == "hinge" else xi**2)))


def setting_of(reference: Reference) -> Setting:
    problem = reference.problem
    rows, columns = np.flatnonzero(problem.weights), used_columns(problem.X)
    if problem.kernel_type.has_w:
        X, K = problem.X[rows][:, columns], None
    else:
        K = kernel_matrix(problem, rows) + reference.ridge * np.eye(len(rows))
        X = features(K)
    C, loss = problem.parameters.get("C", 1.0), "hinge" if problem.is_hard_margin else problem.loss
    return Setting(problem, rows, columns, X, K, problem.targets[rows], problem.weights[rows], C, loss)
