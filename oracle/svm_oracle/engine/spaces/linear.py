"""The linear kernel, whose functions are held as their w."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.products import product
from svm_oracle.engine.numbers.rationals import Rationals, total
from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense, most_terms, row_blocks, squared_lengths


@dataclass(frozen=True, eq=False)
class LinearSpace:
    X: Matrix
    ridge = 0.0

    def function(self, rows: Indices, coefficients: Floats | Rationals, unit: Fraction) -> "LinearFunction":
        blocks = row_blocks(self.X, len(rows))
        w = total(product(self.X[rows[block]].T, coefficients[block]) for block in blocks)
        return LinearFunction(self.X, w * unit)

    def diagonal(self, X: Matrix | None = None) -> Floats:
        X = self.X if X is None else X
        return squared_lengths(X) * (1 + (most_terms(X) + 2) * ROUNDING) + TINY

    def gram(self, rows: Indices, columns: Indices) -> Floats:
        return dense(self.X[rows] @ self.X[columns].T)

    def apply(self, rows: Indices, coefficients: Floats, X: Matrix | None = None) -> Floats:
        return np.asarray((self.X if X is None else X) @ (self.X[rows].T @ coefficients))

    def exact_gram(self, rows: Indices, columns: Indices) -> Rationals:
        return product(self.X[rows], self.X[columns].T)


@dataclass(frozen=True, eq=False)
class LinearFunction:
    X: Matrix
    w: Rationals
    error = 0.0

    def plus(self, other: "LinearFunction") -> "LinearFunction":
        return LinearFunction(self.X, self.w + other.w)

    @cached_property
    def rounded_w(self) -> Floats:
        return self.w.floats()

    def bounds(self, X: Matrix | None = None) -> Bounds:
        X = self.X if X is None else X
        sizes = (most_terms(X) + 1) * ROUNDING * np.abs(self.rounded_w) + TINY
        blocks = row_blocks(X, X.shape[0])
        tiles = [X] if len(blocks) == 1 else (X[block] for block in blocks)
        pairs = [(tile @ self.rounded_w, abs(tile) @ sizes + TINY) for tile in tiles]
        return Bounds(*map(np.concatenate, zip(*pairs, strict=True)))

    def exact(self, rows: Indices, X: Matrix | None = None) -> Rationals:
        return product((self.X if X is None else X)[rows], self.w)

    def norm_squared(self, precise: bool = True) -> tuple[Fraction, float]:
        return self.w @ self.w, 0.0
