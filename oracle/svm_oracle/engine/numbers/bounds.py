"""Floats with a proved bound on their error."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.problem.arrays import Floats, Indices, Mask

# One operation errs by at most 2⁻⁵³ of its result. The extra 1% covers terms of second order, and the
# rounding of the bounds themselves, in any sum of under 10¹² terms. TINY covers underflow.
ROUNDING = 1.01 * 2.0**-53
TINY = 2.0**-1000

_OUTWARD = 1.001  # more than 10¹² roundings can take away

Exactly = Callable[[Indices], Rationals]
Size = TypeVar("Size", float, Floats)


class Bounds(NamedTuple):
    """The truth is within `radius` of `value`."""

    value: Floats
    radius: Floats

    @staticmethod
    def above(size: Size) -> Size:
        """Rounds outward what floats made of nonnegative numbers, by sums, products, quotients and roots.

        The result is no less than the true value, unless that underflowed: add TINY where it can.
        """
        return _OUTWARD * size

    def limits(self) -> tuple[Floats, Floats]:
        """Floats below and above the truth."""
        doubt = self.above(self.radius) + 4 * ROUNDING * np.abs(self.value)
        return self.value - doubt, self.value + doubt

    def signed(self, signs: Floats) -> "Bounds":
        return Bounds(signs * self.value, self.radius)

    def plus(self, other: "Bounds") -> "Bounds":
        value = self.value + other.value
        return Bounds(value, (self.radius + other.radius) * (1 + 4 * ROUNDING) + ROUNDING * np.abs(value))

    def shifted(self, rounded: Floats | Fraction, roundings: int = 1) -> "Bounds":
        """Plus numbers that went through so many roundings."""
        shift = np.asarray(rounded, dtype=np.float64)
        return self.plus(Bounds(shift, roundings * ROUNDING * np.abs(shift) + TINY))

    def take(self, index: Indices | Mask) -> "Bounds":
        return Bounds(self.value[index], self.radius[index])

    def in_doubt(self) -> Mask:
        """Where the sign is not settled. NaN is in doubt too."""
        return ~(np.abs(self.value) > self.radius)

    def signs(self, exactly: Exactly) -> Floats:
        signs, close = np.sign(self.value), np.flatnonzero(self.in_doubt())
        if len(close):
            signs[close] = exactly(close).signs()
        return signs

    def sharpened(self, where: Mask, precisely: Callable[[Indices], "Bounds"]) -> "Bounds":
        value, radius, close = self.value.copy(), self.radius.copy(), np.flatnonzero(where)
        if len(close):
            value[close], radius[close] = precisely(close)
        return Bounds(value, radius)


def rounded(numbers: Rationals, error: Floats | float = 0.0) -> Bounds:
    value = numbers.floats()
    return Bounds(value, ROUNDING * np.abs(value) + error + TINY)
