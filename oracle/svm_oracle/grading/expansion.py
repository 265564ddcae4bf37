"""g(x) = Σ cᵢK(xᵢ, x) in floating point, for a candidate's multipliers."""

import numpy as np
from scipy import sparse

from svm_oracle.problem.arrays import Floats, Matrix, dense, squared_lengths
from svm_oracle.problem.problem import Problem

BLOCK_ENTRIES = 4_000_000


def expansion(problem: Problem, coefficients: Floats, points: Matrix) -> Floats:
    if problem.kernel == "precomputed":
        return np.asarray(points @ coefficients)
    if problem.kernel == "linear":
        return np.asarray(points @ (problem.X.T @ coefficients))
    used = np.flatnonzero(coefficients)
    rows, step = problem.X[used], max(1, BLOCK_ENTRIES // max(1, len(used)))
    blocks = (points[start : start + step] for start in range(0, points.shape[0], step))
    return np.concatenate([_kernel(problem, block, rows) @ coefficients[used] for block in blocks])


def expansion_size(problem: Problem, alpha: Floats, points: Matrix) -> Floats:
    """An upper bound on Σ αᵢ|K(xᵢ, x)|, by Cauchy-Schwarz."""
    if problem.kernel == "precomputed":
        return np.asarray(abs(points) @ alpha)
    return np.asarray(_feature_lengths(problem, points) * (alpha @ _feature_lengths(problem, problem.X)))


def _feature_lengths(problem: Problem, points: Matrix) -> Floats:
    squares = np.ones(points.shape[0]) if problem.kernel == "rbf" else squared_lengths(points)
    return np.sqrt(_polynomial(problem, squares) if problem.kernel == "poly" else squares)


def _kernel(problem: Problem, points: Matrix, rows: Matrix) -> Floats:
    if problem.kernel == "poly":
        return _polynomial(problem, dense(points @ rows.T))
    if sparse.issparse(rows):
        squares = squared_lengths(points)[:, None] + squared_lengths(rows) - 2 * dense(points @ rows.T)
    else:
        from scipy.spatial.distance import cdist

        squares = cdist(dense(points), rows, "sqeuclidean")
    return np.asarray(np.exp(-problem.gamma * squares))


def _polynomial(problem: Problem, products: Floats) -> Floats:
    return np.asarray((problem.gamma * products + problem.coef0) ** problem.degree)
