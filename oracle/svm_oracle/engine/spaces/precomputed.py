"""A kernel given as its matrix, with the ridge that provably makes it positive semidefinite."""

import math
import zlib
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat
from scipy import sparse
from scipy.linalg import eigh, lapack

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.definite import cholesky_errors, is_definite
from svm_oracle.engine.numbers.products import product
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.spaces.kernel import KernelSpace
from svm_oracle.engine.spaces.tiles import HEIGHT, Tiles, slices
from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense, sums_by
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import InputError, require_memory_for_gram
from svm_oracle.problem.gram import NOT_CONVEX, rounding_of

_QUICK_WORK, _MOST_WORK = 10**5, 2 * 10**7  # for an exact rank: rows² × (rank + 20)
_FEW_VALUES = 5000  # which are multiplied as Python's integers
_SAMPLING, _CORNER = 4, 512


class _Ridge(NamedTuple):
    size: float = 0.0
    spare: float = 0.0  # the matrix would be semidefinite with so much less
    factor: Floats | None = None  # where the rank is low, L such that LL' is the matrix but for rounding


class PrecomputedSpace(KernelSpace):
    value_length = 1

    def __init__(self, gram: Floats, kept: Indices, *, is_semidefinite: bool = False) -> None:
        super().__init__(gram)
        self.kept = kept
        self.ridge, self.spare, factor = (
            _Ridge() if is_semidefinite else _sufficient_ridge(_among(gram, kept))
        )
        if factor is not None:
            self.features = np.zeros((len(gram), factor.shape[1]))
            self.features[kept] = factor

    def without_ridge(self) -> "PrecomputedSpace":
        gram = _among(self.X, self.kept)
        if not (self.ridge and _is_singular_semidefinite(gram, _distinct(gram), _MOST_WORK)):
            return self
        return PrecomputedSpace(self.X, self.kept, is_semidefinite=True)

    def diagonal(self, X: Matrix | None = None) -> Floats:
        """A new row does not give K(x, x), so nothing bounds it. `decomposed` serves in its place."""
        if X is not None:
            return np.full(X.shape[0], np.inf)
        return np.asarray(np.abs(self.X.diagonal() + self.ridge) * (1 + 4 * ROUNDING) + TINY)

    def decomposed(self, X: Matrix, rows: Indices, drift: Floats) -> tuple[Floats, Floats, Matrix]:
        """Each query as Kc + e over these rows, with the ridge in K: bounds on c'Kc, |c|·drift and |e|.

        If β moves by a Δ on these rows alone, the query's score moves by c'KΔ + e·Δ. The first part is at
        most √(c'Kc) √(Δ'KΔ), and at most |c|·drift if no training score moves by more than its drift.
        """
        X, diagonal = dense(X), self.diagonal()
        # A training row, in its usual place, is its own c.
        own = np.array([i for i in self.kept[self.kept < len(X)] if np.array_equal(X[i], self.X[i])], np.intp)
        new = np.setdiff1d(np.arange(len(X)), own)
        (squared_lengths, carried), remainders = np.zeros((2, len(new))), np.zeros((len(new), len(rows)))
        if remainders.size:
            queries, gram = X[np.ix_(new, rows)], self.gram(rows, rows)
            # No entry of a semidefinite matrix is above √(KᵢᵢKⱼⱼ).
            roots, slip = np.sqrt(diagonal[rows]), (len(rows) + 2) * ROUNDING
            c = _combinations(gram, queries)
            products, sizes = c @ gram, np.abs(c) @ roots
            squared_lengths = np.abs((c * products).sum(axis=1)) + 3 * slip * sizes**2 + TINY
            carried = Bounds.above(np.abs(c) @ drift[rows]) + TINY
            remainders = np.abs(queries - products) + slip * np.outer(sizes, roots) + TINY
        of_own = self.ridge * sparse.eye_array(len(self.X), format="csr")[own][:, rows]
        order = np.argsort(np.append(own, new))
        stacked = sparse.vstack([of_own, sparse.csr_array(remainders)], format="csr")
        return (
            np.append(diagonal[own], squared_lengths)[order],
            np.append(drift[own], carried)[order],
            stacked[order],
        )

    def least_curvatures(self, rows: Indices) -> Floats:
        """μ for each of these rows, such that Δ'KΔ ≥ Σ μᵢΔᵢ² on them. It is 0 where K may be singular."""
        gram = _among(self.X, rows)
        for share in (2.0**-4, 2.0**-12):
            shift = self.ridge - share * np.maximum(cholesky_errors(gram), self.ridge)
            if is_definite(gram, shift):
                return np.asarray(self.ridge - shift)
        return np.full(len(gram), self.spare)

    def queries(self, X: Matrix | None) -> Matrix:
        return self.X if X is None else dense(X)

    def tiles(self, queries: Matrix, columns: Indices, *, bounded: bool) -> Tiles:
        if queries is self.X:  # which is symmetric, and rows are quicker to gather
            return iter([(slice(None), self.X[columns].T)])
        return super().tiles(queries, columns, bounded=bounded)

    # The ridge is added to each result, which spares a second copy of the matrix.

    def gram(self, rows: Indices, columns: Indices, *, bounded: bool = False) -> Floats:
        require_memory_for_gram(len(rows), len(columns))
        gram = self.X[np.ix_(rows, columns)]
        if self.ridge:
            gram[rows[:, None] == columns] += self.ridge
        return np.asarray(gram)

    def bounded_gram(self, rows: Indices) -> tuple[Floats, Floats]:
        return self.gram(rows, rows), 2 * ROUNDING * self.diagonal()[rows]

    def apply(self, rows: Indices, coefficients: Floats, X: Matrix | None = None) -> Floats:
        scores = super().apply(rows, coefficients, X)
        return scores + self.ridge * sums_by(rows, coefficients, len(scores)) if X is None else scores

    def _summed(self, rows: Indices, coefficients: Floats, X: Matrix | None) -> Bounds:
        bounds = super()._summed(rows, coefficients, X)
        if X is not None or not self.ridge:
            return bounds
        terms = self.ridge * coefficients
        added, sizes = (sums_by(rows, each, len(self.X)) for each in (terms, np.abs(terms)))
        return bounds.plus(Bounds(added, 4 * ROUNDING * sizes + TINY))  # a row has two variables at most

    def value_errors(self, X: Matrix | None, columns: Indices, sizes: Floats, masses: Floats) -> Floats:
        return np.zeros(masses.shape[1])

    def exact_apply(self, rows: Indices, columns: Indices, beta: Rationals, X: Matrix | None) -> Rationals:
        if len(rows) * len(columns) <= _FEW_VALUES:
            return super().exact_apply(rows, columns, beta, X)
        queries, scores = self.queries(X), []
        for some in (rows[block] for block in slices(len(rows), HEIGHT)):
            scores.append(product(queries[some].take(columns, axis=1), beta))
            if X is None and self.ridge:
                scores[-1] += product(self.ridge * sparse.csr_array(some[:, None] == columns), beta)
        return Rationals.joined(scores)

    def exact_values(self, rows: Indices, columns: Indices, X: Matrix | None) -> Rationals:
        values = Rationals.of(dense((self.X if X is None else X)[rows])[:, columns])
        if X is None and self.ridge:
            return values + Rationals.of((rows[:, None] == columns) * 1.0) * Fraction(self.ridge)
        return values


def _among(matrix: Floats, rows: Indices) -> Floats:
    """The rows must be in order."""
    return matrix if len(rows) == len(matrix) else matrix[np.ix_(rows, rows)]


def _combinations(gram: Floats, queries: Floats) -> Floats:
    """Nearly solves Kc = query. It is not trusted."""
    raised = gram.copy()
    np.fill_diagonal(raised, gram.diagonal() * (1 + 4 * len(gram) * ROUNDING) + TINY)
    _, c, failure = lapack.dposv(raised.T, queries.T, overwrite_a=True)
    return np.zeros_like(queries) if failure else np.asarray(c.T)


def _independent(gram: Floats) -> Indices:
    roots = np.sqrt(np.abs(gram.diagonal()) + TINY)
    _, order, rank, _ = lapack.dpstrf((gram / roots / roots[:, None]).T, lower=True, overwrite_a=True)
    return np.asarray(order[:rank] - 1)


def _narrow_factor(gram: Floats) -> Floats | None:
    """L such that LL' is nearly the matrix, or None if the rank is high. It is not trusted.

    This is Cholesky's method with pivoting, which reads only the pivots' rows. LAPACK's would copy them all.
    """
    sample = gram[::_SAMPLING, ::_SAMPLING]
    if 4 * len(_independent(sample)) > 3 * len(sample):
        return None
    columns, left, sizes = (
        np.empty((len(gram) // 2, len(gram))),
        gram.diagonal(),
        np.abs(gram.diagonal()) + TINY,
    )
    for rank in range(len(columns)):
        tick()
        pivot = np.argmax(left / sizes)
        if not left[pivot] > len(gram) * ROUNDING * sizes[pivot]:
            return columns[:rank].T.copy()
        columns[rank] = (gram[pivot] - columns[:rank, pivot] @ columns[:rank]) / np.sqrt(left[pivot])
        left = left - columns[rank] ** 2
    return None


def _sufficient_ridge(gram: Floats) -> _Ridge:
    """0 where the matrix is seen to be semidefinite, and otherwise a small power of two that is enough."""
    tick("proving the kernel positive semidefinite")
    distinct = _distinct(gram)
    may_be_definite = len(distinct) <= _CORNER or is_definite(_among(gram, distinct[:_CORNER]))
    if may_be_definite and is_definite(_among(gram, distinct)):
        return _Ridge()
    if _is_singular_semidefinite(gram, distinct, _QUICK_WORK):
        return _Ridge()
    used = np.flatnonzero(gram.any(axis=0))
    ridge = _power_of_two_above(2 * np.median(cholesky_errors(gram)[used]))
    # Rounding moves Kᵢⱼ by a share of √(KᵢᵢKⱼⱼ), and n such shares of the diagonal make up for that.
    explained = 2 * len(used) * rounding_of(gram) * np.abs(gram.diagonal()[used])
    factor = _narrow_factor(gram)
    spare = math.inf if factor is None else _power_of_two_above(_distance(gram, factor))
    if 2 * spare > min(ridge, explained.min()):  # as where a few rows are far longer than the rest
        is_enough = is_definite(gram, 0.75 * ridge)
        if not (is_enough and ridge <= explained.min()):
            _require_semidefinite(_among(gram, used), explained)
        while not is_enough and (ridge := 4 * ridge) < 2 * spare:
            is_enough = is_definite(gram, 0.75 * ridge)
    return _Ridge(ridge, ridge / 4, factor) if ridge < 2 * spare else _Ridge(2 * spare, spare, factor)


def _power_of_two_above(number: float) -> float:
    return float(2.0 ** math.ceil(math.log2(number)))


def _distinct(gram: Floats) -> Indices:
    """The matrix is semidefinite if it is so without repeated rows and rows of zeros."""
    first: dict[int, int] = {}
    twins = (first.setdefault(zlib.crc32(row.tobytes()), i) for i, row in enumerate(gram))
    is_new = [i == twin or not np.array_equal(gram[i], gram[twin]) for i, twin in enumerate(twins)]
    return np.flatnonzero(np.array(is_new) & gram.any(axis=0))


def _distance(gram: Floats, factor: Floats) -> float:
    """A bound on ‖K − LL'‖, from the upper triangle, in n² × rank steps."""
    squares = 0.0
    for block in slices(len(gram), HEIGHT):
        tick()
        rest = gram[block, block.start :] - factor[block] @ factor[block.start :].T
        squares += 2 * float(np.vdot(rest, rest))
    # The product errs by so many roundings of |L||L'|, whose norm is at most ‖L‖² in Frobenius's.
    slip = (factor.shape[1] + 1) * ROUNDING * float(np.vdot(factor, factor))
    return float(Bounds.above(math.sqrt(squares + gram.size * TINY) + slip))


def _require_semidefinite(gram: Floats, shift: Floats) -> None:
    if not is_definite(gram, shift):
        lowest = eigh(gram, eigvals_only=True, subset_by_index=[0, 0])[0]
        raise InputError(
            f"The precomputed kernel has a negative eigenvalue that rounding does not explain "
            f"(the least computes as {lowest:.3g}). It is not positive semidefinite, {NOT_CONVEX}. "
            "Pass a matrix of inner products."
        )


def _is_singular_semidefinite(gram: Floats, rows: Indices, most_work: int) -> bool:
    """Whether a definite block has the exact rank of the matrix on these rows, as with whole numbers."""
    if 20 * len(rows) ** 2 > most_work:
        return False
    gram = _among(gram, rows)
    chosen = _independent(gram)
    if len(gram) ** 2 * (len(chosen) + 20) > most_work:
        return False
    # A slightly larger block is quick to test, and nearly always shows a rank that is only rounded.
    tested = np.union1d(chosen, np.setdiff1d(np.arange(len(gram)), chosen)[:5])
    ranks = (fmpz_mat(Rationals.of(each).top.tolist()).rank() for each in (_among(gram, tested), gram))
    return is_definite(_among(gram, np.sort(chosen))) and all(rank == len(chosen) for rank in ranks)
