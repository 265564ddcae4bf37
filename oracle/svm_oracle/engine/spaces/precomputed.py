"""A kernel given as its matrix, with the ridge that provably makes it positive semidefinite."""

import math
from fractions import Fraction

import numpy as np
from flint import fmpz_mat
from scipy.linalg import eigh, lapack

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY
from svm_oracle.engine.numbers.definite import cholesky_errors, is_definite
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.spaces.kernel import KernelSpace
from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernel import NOT_CONVEX, rounding_of

_MOST_EXACT_WORK = 2 * 10**7


class PrecomputedSpace(KernelSpace):
    def __init__(self, gram: Floats, kept: Indices) -> None:
        super().__init__(gram)
        self.ridge = _sufficient_ridge(gram if len(kept) == len(gram) else gram[np.ix_(kept, kept)])
        self._ridged = gram + self.ridge * np.eye(len(gram)) if self.ridge else gram

    def diagonal(self, X: Matrix | None = None) -> Floats:
        """A new row does not give K(x, x). It is taken as the largest known, or the least that it can be."""
        own = np.abs(self._ridged.diagonal()) * (1 + 4 * ROUNDING) + TINY
        return (
            own
            if X is None
            else np.maximum(own.max(), (dense(X) ** 2 / np.where(own > TINY, own, np.inf)).max(axis=1))
        )

    def queries(self, X: Matrix | None) -> Matrix:
        return self._ridged if X is None else dense(X)

    def values(self, queries: Matrix, columns: Indices) -> Floats:
        return np.asarray(queries[:, columns])

    def value_errors(self, X: Matrix | None, columns: Indices, sizes: Floats, masses: Floats) -> Floats:
        return np.asarray(ROUNDING * masses[0])  # from adding the ridge

    def exact_values(self, rows: Indices, columns: Indices, X: Matrix | None) -> Rationals:
        values = Rationals.of(dense((self.X if X is None else X)[rows])[:, columns])
        if X is None and self.ridge:
            return values + Rationals.of((rows[:, None] == columns) * 1.0) * Fraction(self.ridge)
        return values


def _sufficient_ridge(gram: Floats) -> float:
    """0 where the matrix is seen to be semidefinite, and otherwise a small power of two that is enough."""
    if is_definite(gram) or _is_singular_semidefinite(gram):
        return 0.0
    ridge = 2.0 ** math.ceil(math.log2(2 * np.median(cholesky_errors(gram)[gram.any(axis=0)])))
    most = max(2 * cholesky_errors(gram).max(), 2 * len(gram) * rounding_of(gram) * np.abs(gram).max())
    if not is_definite(gram, most):
        lowest = eigh(gram, eigvals_only=True, subset_by_index=[0, 0])[0]
        raise InputError(
            f"The precomputed kernel has the eigenvalue {lowest:.3g}, which rounding does not explain. It is "
            f"not positive semidefinite, {NOT_CONVEX}. Pass a matrix of inner products."
        )
    while not is_definite(gram, ridge):
        ridge *= 4
    return ridge


def _is_singular_semidefinite(gram: Floats) -> bool:
    """Whether a definite block has the exact rank of the matrix, as with repeated rows or whole numbers."""
    _, order, rank, _ = lapack.dpstrf(gram)
    if rank == 0:
        return not gram.any()
    chosen = order[:rank] - 1
    if not is_definite(gram[np.ix_(chosen, chosen)]):
        return False
    if len(np.unique(gram, axis=0)) == rank:
        return True
    if len(gram) ** 2 * (rank + 20) > _MOST_EXACT_WORK:
        return False
    return bool(fmpz_mat(Rationals.of(gram).top.tolist()).rank() == rank)
