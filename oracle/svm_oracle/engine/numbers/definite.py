"""A proof in floats that a symmetric matrix is positive definite."""

import numpy as np
from scipy.linalg import lapack

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY
from svm_oracle.problem.arrays import Floats


def cholesky_error(matrix: Floats, shift: float = 0.0) -> float:
    """A float Cholesky factorization that runs to its end is exact for a matrix within this, in the 2-norm.

    Entry (i, j) errs by at most n + 1 roundings of |L||L'|, whose norm is at most about the trace. Three more
    roundings cover the shift of the diagonal, and a division that is done by a reciprocal.
    """
    trace = float(np.abs(matrix.diagonal()).sum()) + len(matrix) * abs(shift)
    return (len(matrix) + 4) * ROUNDING * trace + TINY * len(matrix)


def is_definite(matrix: Floats, shift: float = 0.0) -> bool:
    """True only if matrix + shift × I is positive definite."""
    shifted = matrix.copy()
    np.fill_diagonal(shifted, matrix.diagonal() + (shift - cholesky_error(matrix, shift)))
    factor, failure = lapack.dpotrf(shifted.T, lower=True, overwrite_a=True, clean=False)
    return not failure and bool(np.isfinite(factor.diagonal()).all())
