"""The kernel (γ x·z + coef0)^degree."""

from fractions import Fraction

import numpy as np

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY
from svm_oracle.engine.numbers.products import product
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.spaces.kernel import KernelSpace
from svm_oracle.engine.spaces.tiles import Tiles, inner_products
from svm_oracle.problem.arrays import Floats, Indices, Matrix, most_terms, squared_lengths
from svm_oracle.problem.errors import InputError


class PolynomialSpace(KernelSpace):
    def __init__(self, X: Matrix, gamma: float, degree: int, coef0: float) -> None:
        super().__init__(X)
        self.gamma, self.degree, self.coef0 = gamma, degree, coef0
        self.value_length = 2 * degree
        self._diagonal = self.diagonal(X)
        if not self._diagonal.max() <= 1e200:
            raise InputError(
                "The polynomial kernel's values pass 1e200. Lower gamma or degree, or rescale X."
            )

    def diagonal(self, X: Matrix | None = None) -> Floats:
        if X is None:
            return self._diagonal
        return self._power(squared_lengths(X) + TINY) * (1 + 2 * self._slip(X)) + TINY

    def tiles(self, queries: Matrix, columns: Indices, *, bounded: bool) -> Tiles:
        for block, products, spare in inner_products(queries, self.X[columns]):
            yield block, self._power(products, spare[0])

    def value_errors(self, X: Matrix | None, columns: Indices, sizes: Floats, masses: Floats) -> Floats:
        # By Cauchy-Schwarz, (γ|x|·|z| + coef0)^degree is at most √(K(x, x) K(z, z)).
        lengths = np.sqrt(self._diagonal[columns])
        return np.asarray(self._slip(self.X) * np.sqrt(self.diagonal(X)) * (sizes @ lengths))

    def exact_values(self, rows: Indices, columns: Indices, X: Matrix | None) -> Rationals:
        dots = product(self.queries(X)[rows], self.X[columns].T)
        base = (dots * Fraction(self.gamma) + Fraction(self.coef0)).reduced()
        return Rationals(base.top**self.degree, base.bottom**self.degree)

    def _slip(self, X: Matrix) -> float:
        return self.degree * (most_terms(X) + 4) * ROUNDING

    def _power(self, dots: Floats, out: Floats | None = None) -> Floats:
        """Overwrites the dots."""
        dots *= self.gamma
        dots += self.coef0
        power = dots
        for _ in range(self.degree - 1):  # np.power promises no accuracy
            power = out = np.multiply(power, dots, out=out)
        return power
