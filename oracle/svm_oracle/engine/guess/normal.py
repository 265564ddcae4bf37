"""The normal equations F' diag(weights) F, where most of a guess's time goes."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from svm_oracle.problem.arrays import Floats, Matrix, dense
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import require_memory

_BLOCK = 2**18  # entries that are filled in and scaled at a time
_MOST_PAIRS = 3 * 10**7
_MOST_WRITTEN = 1500  # equations
_MOST_STIFFNESS = 1e4  # ‖x‖²/δ: the iterations grow with it, and at a large C a factorization is safer
_MOST_ITERATIONS = 5000


def normal_matrices(F: Matrix) -> Callable[[Floats], Floats]:
    """weights ↦ the lower triangle of F' diag(weights) F, for weights that are not negative."""
    count, width = F.shape
    require_memory(32 * width**2, f"A problem with {width:,} features")
    if is_very_sparse(F):
        pairs = _pair_products(F)
        return lambda weights: (pairs @ weights).reshape(width, width).T
    height = max(256, _BLOCK // max(1, width))

    def by_blocks(weights: Floats) -> Floats:
        matrix = np.zeros((width, width), order="F")
        for start in range(0, count if width else 0, height):
            block = dense(F if count <= height else F[start : start + height])
            scaled = block * np.sqrt(weights[start : start + height, None])
            matrix = blas.dsyrk(1.0, scaled.T, 1.0, matrix, lower=True, overwrite_c=True)
        return matrix

    return by_blocks


def is_very_sparse(F: Matrix) -> bool:
    """Whether to go through the pairs of entries in each row beats BLAS on the zeros too."""
    if not sparse.issparse(F):
        return False
    pairs = np.square(np.diff(F.indptr), dtype=np.float64).sum() / 2
    return bool(pairs < min(_MOST_PAIRS, F.shape[0] * F.shape[1] ** 2 / 200))


def _pair_products(F: Matrix) -> Matrix:
    """Column i holds a triangle of the outer product of row i with itself."""
    lengths = np.diff(F.indptr)
    partners = np.arange(1, F.nnz + 1) - np.repeat(F.indptr[:-1], lengths)  # itself, and those before it
    ends = np.append(0, np.cumsum(partners))
    second = np.arange(ends[-1]) - np.repeat(ends[1:] - np.arange(1, F.nnz + 1), partners)
    places = (F.indices * F.shape[1]).take(second) + np.repeat(F.indices, partners)
    values = F.data.take(second) * np.repeat(F.data, partners)
    return sparse.csc_array(
        (values, places, ends[F.indptr].astype(places.dtype)), (F.shape[1] ** 2, len(lengths))
    )


def factoring_seconds(size: int) -> float:
    """About what it takes to gather a matrix, factor it and solve with it a few times."""
    return size**2 * (1e-8 + 1e-11 * size)


class Cholesky:
    """Solves with lower + diag(diagonal): positive definite, or left just short of it by rounding."""

    def __init__(self, lower: Floats, diagonal: Floats | float = 0.0) -> None:
        wanted = lower.diagonal() + diagonal
        for lift in (0, 1e-15, 1e-13, 1e-11, 1e-8):
            lifted = lower.copy(order="F")
            lifted.T.flat[:: len(lower) + 1] = wanted * (1 + lift) if lift else wanted
            self.factor, failure = lapack.dpotrf(lifted, lower=True, overwrite_a=True, clean=False)
            if not failure:
                return
        raise FloatingPointError

    def solve(self, right: Floats) -> Floats:
        if not right.size:
            return right
        if right.ndim == 2:
            return np.column_stack([self.solve(column) for column in right.T])
        # Two triangular solves: for one vector they are several times quicker than dpotrs.
        halfway = blas.dtrsv(self.factor, right, lower=True)
        return np.asarray(blas.dtrsv(self.factor, halfway, lower=True, trans=True, overwrite_x=True))


def suits_iteration(X: Matrix, delta: Floats) -> bool:
    """Whether the equations for variables with these δ, among the rows X, are too many to write out.

    That is so on text. A squared loss keeps them well conditioned.
    """
    if not sparse.issparse(X) or min(len(delta), X.shape[1]) <= _MOST_WRITTEN:
        return False
    return bool(X.data @ X.data / X.shape[0] < _MOST_STIFFNESS * delta.mean())


class ConjugateGradients:
    """Solves with F' diag(weights) F + diag(diagonal), by products with F alone."""

    def __init__(self, F: Matrix, weights: Floats, diagonal: Floats) -> None:
        self.F, self.transposed, self.weights, self.diagonal = F, F.T, weights, diagonal

    def solve(self, right: Floats) -> Floats:
        from scipy.sparse.linalg import LinearOperator, cg

        scaling = sparse.diags_array(1 / (self.weights @ (self.F * self.F) + self.diagonal))
        matrix = LinearOperator(scaling.shape, self._times, dtype=np.float64)
        return np.asarray(cg(matrix, right, rtol=1e-6, maxiter=_MOST_ITERATIONS, M=scaling)[0])

    def _times(self, vector: Floats) -> Floats:
        tick()
        return np.asarray(self.transposed @ (self.weights * (self.F @ vector)) + self.diagonal * vector)
