"""A proof in floats that a symmetric matrix is positive definite."""

import numpy as np
from scipy.linalg import blas, lapack

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.clock import tick

_STRIP = 256


def cholesky_errors(matrix: Floats, shift: Floats | float = 0.0) -> Floats:
    """A float Cholesky factorization that runs to its end is exact for matrix + E, where E ⪯ diag(these).

    Entry (i, j) errs by at most n + 1 roundings of |L||L'|, and so of √(dᵢdⱼ) for the diagonal d. Three more
    cover the shift, and a division that is done by a reciprocal. Each row has its own allowance, so that one
    huge row costs the others nothing.
    """
    size = len(matrix)
    return np.asarray(size * ((size + 4) * ROUNDING * (np.abs(matrix.diagonal()) + np.abs(shift)) + TINY))


def is_definite(matrix: Floats, shift: Floats | float = 0.0) -> bool:
    """True only if matrix + diag(shift) is positive definite. Only the upper triangle is read.

    The factor is made a strip of rows at a time, which halves the memory and lets the clock tick.
    """
    diagonal, strips = matrix.diagonal() + (shift - cholesky_errors(matrix, shift)), list[Floats]()
    for first in range(0, len(matrix), _STRIP):
        strip = np.array(matrix[first : first + _STRIP, first:], order="F")
        height, width = strip.shape
        np.fill_diagonal(strip, diagonal[first : first + height])
        for earlier in strips:
            tick()
            above = earlier[:, -width:]
            strip = blas.dgemm(-1.0, above[:, :height], above, 1.0, strip, trans_a=True, overwrite_c=True)
        corner, failure = lapack.dpotrf(strip[:, :height])
        if failure or not np.isfinite(corner.diagonal()).all():
            return False
        if width > height:
            strips.append(blas.dtrsm(1.0, corner, strip[:, height:], trans_a=True, overwrite_b=True))
    return True
