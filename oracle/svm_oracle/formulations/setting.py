"""A problem in the symbols that the textbook programs use."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpstrf
from scipy.spatial.distance import cdist

from svm_oracle.engine.reference import Reference
from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense, squared_lengths
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import Loss, TaskType

_COLUMNS_AT_A_TIME = 1000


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
        K = _kernel_matrix(problem, rows) + reference.ridge * np.eye(len(rows))
        X = _features(K)
    C, loss = problem.parameters.get("C", 1.0), "hinge" if problem.is_hard_margin else problem.loss
    return Setting(problem, rows, columns, X, K, problem.targets[rows], problem.weights[rows], C, loss)


def _kernel_matrix(problem: Problem, rows: Indices) -> Floats:
    """Written apart from the engine, so a mistake would show."""
    kernel = problem.kernel_type
    if kernel.formula is None:
        return np.asarray(problem.X[np.ix_(rows, rows)])
    X = problem.X[rows]
    arguments = _squared_distances(X) if kernel.is_radial else dense(X @ X.T)
    return np.asarray(kernel.formula(arguments, **problem.kernel_parameters))


def _features(K: Floats) -> Floats:
    """Rows whose inner products are K: its pivoted Cholesky factor, with as many columns as K has rank."""
    factor, pivots, rank, _ = dpstrf(K, lower=True)
    return np.asarray(np.tril(factor)[np.argsort(pivots), : max(rank, 1)])


def used_columns(X: Matrix) -> Indices:
    """Those that are not all 0, for w is 0 in the others; at least one."""
    used = np.unique(X.indices) if sparse.issparse(X) else np.flatnonzero(X.any(axis=0))
    return used if len(used) else np.arange(1)


def _squared_distances(X: Matrix) -> Floats:
    """Sums of squared differences, which keep their digits far from the origin."""
    used = used_columns(X)
    distances = np.zeros((X.shape[0], X.shape[0]))
    for start in range(0, len(used), _COLUMNS_AT_A_TIME):
        part = dense(X[:, used[start : start + _COLUMNS_AT_A_TIME]])
        distances += cdist(part, part, "sqeuclidean")
    return distances
