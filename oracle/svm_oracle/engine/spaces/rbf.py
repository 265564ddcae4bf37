"""The kernel exp(−γ‖x − z‖²)."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
from scipy import sparse

from svm_oracle.engine.numbers import exponential
from svm_oracle.engine.numbers.bounds import ROUNDING, Bounds
from svm_oracle.engine.numbers.products import product
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.spaces.kernel import KernelSpace
from svm_oracle.engine.spaces.tiles import Tiles, inner_products
from svm_oracle.problem.arrays import Floats, Indices, Matrix, beside, dense, most_terms, squared_lengths


class RbfSpace(KernelSpace):
    """Exact values are rounded to `bits`, and n units on the diagonal keep their matrix positive definite."""

    value_length = 3
    has_negative_values = False
    separates_distinct_rows = True

    def __init__(self, X: Matrix, gamma: float, bits: int) -> None:
        super().__init__(X)
        self.gamma, self.bits = gamma, bits
        self.precision = (X.shape[0] + 2) * 2.0**-bits
        self._center = None if sparse.issparse(X) or _is_better_sparse(X, gamma) else X.mean(axis=0)
        self._queries = self._augmented(X)
        self._spread = self._spread_of(None)
        # One matrix product then gives STEPS × γ(‖x‖² + ‖z‖² − 2x·z).
        self._columns = exponential.STEPS * beside(
            self._queries[:, :-2] * (-2 * gamma), np.column_stack([np.ones(X.shape[0]), self._spread])
        )

    def diagonal(self, X: Matrix | None = None) -> Floats:
        return np.ones((self.X if X is None else X).shape[0])

    def queries(self, X: Matrix | None) -> Matrix:
        return self._queries if X is None else self._augmented(X)

    def tiles(self, queries: Matrix, columns: Indices, *, bounded: bool) -> Tiles:
        # Without the bound, the product is the exponent itself. STEPS is a power of two.
        chosen = self._columns[columns] * (1.0 if bounded else -1 / exponential.STEPS)
        for block, products, spare in inner_products(queries, chosen):
            if bounded:
                yield block, exponential.decay(products, spare)
            else:  # np.exp is slow where it underflows, and so is whatever uses such values
                yield block, np.exp(np.clip(products, -100, 0, out=products), out=products)

    def spread(self, columns: Indices) -> Floats:
        return np.asarray(self._spread[columns])

    def value_errors(self, X: Matrix | None, columns: Indices, sizes: Floats, masses: Floats) -> Floats:
        # The argument errs by `slip` × γ(‖x‖² + ‖z‖²): 2(k + 2) roundings in the product of k + 2 terms,
        # k + 1 in the lengths, 1 in the factor γ and 4 in the centering.
        terms = max(most_terms(self._queries), most_terms(self.queries(X))) - 2
        slip, own = (3 * terms + 10) * ROUNDING, self._spread if X is None else self._spread_of(X)
        errors = (exponential.RELATIVE_ERROR + slip * own) * masses[0] + slip * masses[1]
        is_slight = (
            slip * (own + self._spread[columns].max(initial=0)) < 1e-3
        )  # then ROUNDING covers eˢ − 1 − s
        errors[~is_slight] = Bounds.above(float(sizes.sum()))  # every value is between 0 and 1
        return np.asarray(errors + exponential.ABSOLUTE_ERROR * sizes.sum())

    def exact_values(self, rows: Indices, columns: Indices, X: Matrix | None) -> Rationals:
        left, right = (self.X if X is None else X)[rows], self.X[columns]
        distances = _exact_lengths(left)[:, None] + _exact_lengths(right) - product(left, right.T) * 2
        values = exponential.precise_decay(distances * Fraction(self.gamma), self.bits)
        if X is None:
            values.top[rows[:, None] == columns] += self.X.shape[0] + 1
        return values

    def _augmented(self, X: Matrix) -> Matrix:
        X = sparse.csr_array(X) if self._center is None else dense(X) - self._center
        return beside(X, np.column_stack([self.gamma * squared_lengths(X), np.ones(X.shape[0])]))

    def _spread_of(self, X: Matrix | None) -> Floats:
        return dense(self.queries(X)[:, [-2]])[:, 0]


def _is_better_sparse(X: Floats, gamma: float) -> bool:
    """Large, mostly zeros, and near enough to the origin to need no centering."""
    return bool(
        X.size > 2**18 and np.count_nonzero(X) < X.size / 12 and gamma * squared_lengths(X).max() < 30
    )


def _exact_lengths(X: Matrix) -> Rationals:
    exact = Rationals.of(X.data if sparse.issparse(X) else X)
    squares = exact.top * exact.top
    rows = (squares[a:b] for a, b in pairwise(X.indptr)) if sparse.issparse(X) else squares
    return Rationals(np.array([sum(row) for row in rows], dtype=object), exact.bottom**2)
