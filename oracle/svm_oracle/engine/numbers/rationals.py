"""Arrays of exact rationals."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from svm_oracle.problem.arrays import Floats

Integers: TypeAlias = NDArray[Any]  # of Python ints
Operand: TypeAlias = "Rationals | Fraction | int"


@dataclass(frozen=True, eq=False)
class Rationals:
    """Integers over one positive denominator. Nothing is reduced, because a gcd costs more than it saves."""

    top: Integers
    bottom: int = 1

    @staticmethod
    def of(floats: Floats) -> "Rationals":
        mantissas, exponents = np.frexp(floats)
        integers = (mantissas * 2.0**53).astype(np.int64)
        zeros = np.bitwise_count((integers & -integers) - 1).astype(np.int64)  # trailing, so that 1.0 stays 1
        places = np.where(integers == 0, 0, exponents - 53 + zeros)
        lowest = int(places.min(initial=0))
        return Rationals((integers >> zeros).astype(object) << (places - lowest).astype(object), 1 << -lowest)

    @staticmethod
    def of_fractions(numbers: Iterable[Fraction]) -> "Rationals":
        ratios = [number.as_integer_ratio() for number in numbers]
        common = math.lcm(*(bottom for _, bottom in ratios))
        return Rationals(np.array([top * (common // bottom) for top, bottom in ratios], dtype=object), common)

    @staticmethod
    def joined(parts: Sequence["Rationals"], axis: int = 0) -> "Rationals":
        common = math.lcm(*(part.bottom for part in parts))
        return Rationals(np.concatenate([part.over(common) for part in parts], axis), common)

    def over(self, bottom: int) -> Integers:
        """The numerators for a multiple of the denominator."""
        return self.top if bottom == self.bottom else self.top * (bottom // self.bottom)

    def __len__(self) -> int:
        return len(self.top)

    def __getitem__(self, index: Any) -> "Rationals":
        return Rationals(self.top[index], self.bottom)

    def __neg__(self) -> "Rationals":
        return Rationals(-self.top, self.bottom)

    def __add__(self, other: Operand) -> "Rationals":
        if not isinstance(other, Rationals) and other == 0:
            return self
        other = _as_rationals(other)
        common = math.lcm(self.bottom, other.bottom)
        return Rationals(self.over(common) + other.over(common), common)

    def __sub__(self, other: Operand) -> "Rationals":
        return self + -other

    def __mul__(self, other: Operand) -> "Rationals":
        if not isinstance(other, Rationals) and other == 1:
            return self
        other = _as_rationals(other)
        return Rationals(self.top * other.top, self.bottom * other.bottom)

    def __matmul__(self, other: "Rationals") -> Fraction:
        return fraction(int(self.top @ other.top), self.bottom * other.bottom)

    def signed(self, signs: Floats) -> "Rationals":
        """Times -1, 0 or 1, one for each entry."""
        return Rationals(self.top * signs.astype(np.int64).astype(object), self.bottom)

    def at(self, index: int) -> Fraction:
        return fraction(self.top[index], self.bottom)

    def sum(self) -> Fraction:
        return fraction(int(self.top.sum()), self.bottom)

    def signs(self) -> Floats:
        return np.asarray((self.top > 0).astype(np.float64) - (self.top < 0))

    def floats(self) -> Floats:
        """Correctly rounded."""
        return np.asarray(self.top / self.bottom, dtype=np.float64)

    def fractions(self) -> tuple[Fraction, ...]:
        return tuple(fraction(top, self.bottom) for top in self.top)

    def reduced(self) -> "Rationals":
        common = math.gcd(self.bottom, *self.top.flat)
        return Rationals(self.top // common, self.bottom // common)


def total(parts: Iterable[Rationals]) -> Rationals:
    return reduce(Rationals.__add__, parts)


def float_below(number: Fraction) -> float:
    nearest = float(number)
    return nearest if nearest <= number else math.nextafter(nearest, -math.inf)


def float_above(number: Fraction) -> float:
    nearest = float(number)
    return nearest if nearest >= number else math.nextafter(nearest, math.inf)


def fraction(top: int, bottom: int) -> Fraction:
    if bottom.bit_length() > 2000:  # FLINT's gcd is far quicker, and leaves Fraction's own less to do
        reduced = fmpq(top, bottom)
        return Fraction(int(reduced.p), int(reduced.q))
    return Fraction(top, bottom)


def _as_rationals(value: Operand) -> Rationals:
    if isinstance(value, Rationals):
        return value
    return Rationals(np.array([value.numerator], dtype=object), value.denominator)
