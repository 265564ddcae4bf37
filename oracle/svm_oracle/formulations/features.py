"""A kernel as a matrix, and as explicit features. Written apart from the engine, so a mistake would show."""

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpstrf
from scipy.spatial.distance import cdist

from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense
from svm_oracle.problem.problem import Problem

_COLUMNS_AT_A_TIME = 1000


def kernel_matrix(problem: Problem, rows: Indices) -> Floats:
    kernel = problem.kernel_type
    if kernel.formula is None:
        return np.asarray(problem.X[np.ix_(rows, rows)])
    X = problem.X[rows]
    arguments = _squared_distances(X) if kernel.is_radial else dense(X @ X.T)
    return np.asarray(kernel.formula(arguments, **problem.kernel_parameters))


def features(K: Floats) -> Floats:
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
