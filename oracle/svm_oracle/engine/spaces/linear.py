"""The linear kernel, whose functions are held as their w."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.products import product
from svm_oracle.engine.numbers.rationals import Rationals, total
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense, most_terms, row_blocks, squared_lengths
from svm_oracle.problem.errors import require_memory_for_gram


@dataclass(eq=False)
class LinearSpace(Space):
    X: Matrix
    used: Indices | None = None  # the columns that X keeps, where the others are all 0
    value_length = 2

    @staticmethod
    def of(X: Matrix) -> "LinearSpace":
        """Hashed features leave most columns empty."""
        used = np.flatnonzero(np.bincount(X.indices)) if sparse.issparse(X) else None
        if used is not None and 0 < len(used) < X.shape[1]:
            return LinearSpace(X[:, used], used)
        return LinearSpace(X)

    def queries(self, X: Matrix | None) -> Matrix:
        return self.X if X is None else X if self.used is None else X[:, self.used]

    def in_all_columns(self, w: NDArray[Any], width: int, zero: Any) -> NDArray[Any]:
        padded = np.full(width, zero)
        padded[slice(None) if self.used is None else self.used] = w
        return padded

    def function(self, rows: Indices, coefficients: Floats | Rationals, unit: Fraction) -> "LinearFunction":
        blocks = row_blocks(self.X, len(rows))
        w = total(product(self.X[rows[block]].T, coefficients[block]) for block in blocks)
        return LinearFunction(self, w * unit)

    def diagonal(self, X: Matrix | None = None) -> Floats:
        X = self.queries(X)  # w is 0 in the other columns, and so is the optimal w
        return squared_lengths(X) * (1 + (most_terms(X) + 2) * ROUNDING) + TINY

    def gram(self, rows: Indices, columns: Indices) -> Floats:
        require_memory_for_gram(len(rows), len(columns))
        return dense(self.X[rows] @ self.X[columns].T)

    def bounded_gram(self, rows: Indices) -> tuple[Floats, Floats]:
        slip = (most_terms(self.X) + 1) * ROUNDING  # of √(KᵢᵢKⱼⱼ), for each entry
        return self.gram(rows, rows), len(rows) * (slip * self.diagonal()[rows] + TINY)

    def apply(self, rows: Indices, coefficients: Floats, X: Matrix | None = None) -> Floats:
        return np.asarray(self.queries(X) @ (self.X[rows].T @ coefficients))

    def exact_gram(self, rows: Indices, columns: Indices) -> Rationals:
        return product(self.X[rows], self.X[columns].T)


@dataclass(frozen=True, eq=False)
class LinearFunction:
    space: LinearSpace
    w: Rationals
    error = 0.0

    def plus(self, other: "LinearFunction") -> "LinearFunction":
        return LinearFunction(self.space, self.w + other.w)

    @cached_property
    def rounded_w(self) -> Floats:
        return self.w.floats()

    def bounds(self, X: Matrix | None = None) -> Bounds:
        X = self.space.queries(X)
        sizes = (most_terms(X) + 1) * ROUNDING * np.abs(self.rounded_w) + TINY
        blocks = row_blocks(X, X.shape[0])
        tiles = [X] if len(blocks) == 1 else (X[block] for block in blocks)
        pairs = [(tile @ self.rounded_w, abs(tile) @ sizes + TINY) for tile in tiles]
        return Bounds(*map(np.concatenate, zip(*pairs, strict=True)))

    def exact(self, rows: Indices, X: Matrix | None = None) -> Rationals:
        return product(self.space.queries(X)[rows], self.w)

    def norm_squared(self, precise: bool = True) -> tuple[Fraction, float]:
        return self.w @ self.w, 0.0
