"""A kernel given as its matrix, with the ridge that provably makes it positive semidefinite."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpz_mat
from scipy.linalg import cho_solve, eigh, lapack

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY
from svm_oracle.engine.numbers.definite import cholesky_errors, is_definite
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.spaces.kernel import KernelSpace
from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense, row_keys
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.gram import NOT_CONVEX, rounding_of

_MOST_EXACT_WORK = 2 * 10**7


class PrecomputedSpace(KernelSpace):
    value_length = 1

    def __init__(self, gram: Floats, kept: Indices) -> None:
        super().__init__(gram)
        self.kept = kept
        self.ridge = _sufficient_ridge(self._among_kept(gram))
        self._ridged = gram + self.ridge * np.eye(len(gram)) if self.ridge else gram

    def diagonal(self, X: Matrix | None = None) -> Floats:
        """A new row does not give K(x, x), so nothing bounds it. `decomposed` serves in its place."""
        if X is not None:
            return np.full(X.shape[0], np.inf)
        return np.abs(self._ridged.diagonal()) * (1 + 4 * ROUNDING) + TINY

    def decomposed(self, X: Matrix) -> tuple[Floats, Floats]:
        """Each query as Kc + e over the kept rows, with the ridge in K: upper bounds on c'Kc and on |e|.

        If β moves by Δ, the query's score then moves by at most √(c'Kc) √(Δ'KΔ) + |e|·|Δ|.
        """
        queries, diagonal = dense(X)[:, self.kept], self.diagonal()[self.kept]
        own = np.array([self._places.get(key, -1) for key in row_keys(queries)])
        squared_lengths, remainders = diagonal[own], np.zeros_like(queries)
        remainders[np.arange(len(own)), own] = self.ridge  # a training row is its own c
        if (is_new := own < 0).any():
            c = self._combinations(queries[is_new])
            products = c @ self._among_kept(self._ridged)
            # No entry of a semidefinite matrix is above √(KᵢᵢKⱼⱼ).
            roots = np.sqrt(diagonal)
            sizes, slip = np.abs(c) @ roots, (len(roots) + 2) * ROUNDING
            squared_lengths[is_new] = np.abs((c * products).sum(axis=1)) + 3 * slip * sizes**2 + TINY
            remainders[is_new] = np.abs(queries[is_new] - products) + slip * np.outer(sizes, roots) + TINY
        return squared_lengths, remainders

    @cached_property
    def least_curvatures(self) -> Floats:
        """μ for each kept row, such that Δ'KΔ ≥ Σ μᵢΔᵢ². It is 0 where K may be singular."""
        gram = self._among_kept(self.X)
        for share in (2.0**-4, 2.0**-12):
            shift = self.ridge - share * np.maximum(cholesky_errors(gram), self.ridge)
            if is_definite(gram, shift):
                return np.asarray(self.ridge - shift)
        return np.zeros(len(gram))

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

    def _among_kept(self, matrix: Floats) -> Floats:
        return matrix if len(self.kept) == len(matrix) else matrix[np.ix_(self.kept, self.kept)]

    @cached_property
    def _places(self) -> dict[bytes, int]:
        return {key: place for place, key in enumerate(row_keys(self._among_kept(self.X)))}

    def _combinations(self, queries: Floats) -> Floats:
        """Nearly solves Kc = query. It is not trusted."""
        chosen, roots, factor = self._factor
        c = np.zeros_like(queries)
        if len(chosen):
            c[:, chosen] = (
                cho_solve((factor, False), (queries[:, chosen] / roots).T, check_finite=False).T / roots
            )
        return c

    @cached_property
    def _factor(self) -> tuple[Indices, Floats, Floats]:
        """Independent rows, the roots of their diagonal, and the Cholesky factor of their cosines."""
        roots = np.sqrt(self.diagonal()[self.kept])
        factor, order, rank, _ = lapack.dpstrf(self._among_kept(self._ridged) / roots / roots[:, None])
        chosen = order[:rank] - 1
        return chosen, roots[chosen], factor[:rank, :rank]


def _sufficient_ridge(gram: Floats) -> float:
    """0 where the matrix is seen to be semidefinite, and otherwise a small power of two that is enough."""
    if is_definite(gram) or _is_singular_semidefinite(gram):
        return 0.0
    is_used = gram.any(axis=0)
    _require_semidefinite_but_for_rounding(gram[np.ix_(is_used, is_used)])
    ridge = 2.0 ** math.ceil(math.log2(2 * np.median(cholesky_errors(gram)[is_used])))
    while not is_definite(gram, ridge):
        ridge *= 4
    return ridge


def _require_semidefinite_but_for_rounding(gram: Floats) -> None:
    """Rounding moves Kᵢⱼ by a share of √(KᵢᵢKⱼⱼ), and n such shares of the diagonal make up for that."""
    if not is_definite(gram, 2 * len(gram) * rounding_of(gram) * np.abs(gram.diagonal())):
        lowest = eigh(gram, eigvals_only=True, subset_by_index=[0, 0])[0]
        raise InputError(
            f"The precomputed kernel has a negative eigenvalue that rounding does not explain "
            f"(the least computes as {lowest:.3g}). It is not positive semidefinite, {NOT_CONVEX}. "
            "Pass a matrix of inner products."
        )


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
