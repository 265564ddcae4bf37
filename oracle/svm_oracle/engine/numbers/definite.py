"""A proof in floats that a symmetric matrix is positive definite."""

import numpy as np
from scipy.linalg import lapack

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY
from svm_oracle.problem.arrays import Floats


def cholesky_errors(matrix: Floats, shift: Floats | float = 0.0) -> Floats:
    """A float Cholesky factorization that runs to its end is exact for matrix + E, where E ⪯ diag(these).

    Entry (i, j) errs by at most n + 1 roundings of |L||L'|, and so of √(dᵢdⱼ) for the diagonal d. Three more
    cover the shift, and a division that is done by a reciprocal. Each row has its own allowance, so that one
    huge row costs the others nothing.
    """
    size = len(matrix)
    return np.asarray(size * ((size + 4) * ROUNDING * (np.abs(matrix.diagonal()) + np.abs(shift)) + TINY))


def is_definite(matrix: Floats, shift: Floats | float = 0.0) -> bool:
    """True only if matrix + diag(shift) is positive definite."""
    shifted = matrix.copy()
    np.fill_diagonal(shifted, matrix.diagonal() + (shift - cholesky_errors(matrix, shift)))
    factor, failure = lapack.dpotrf(shifted.T, lower=True, overwrite_a=True, clean=False)
    return not failure and bool(np.isfinite(factor.diagonal()).all())
