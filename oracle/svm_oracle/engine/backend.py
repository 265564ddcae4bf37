"""What a backend hands to Reference: a Solution or an Overlap. Neither says how it was proved.

A model's f is g plus its offsets. There is one offset, b, or with ν one for each side: b ∓ ρ, or b ± ε.
Nothing here is divided by ρ.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple, Protocol

from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.spaces.space import Function
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.dual import Dual

Fractions = tuple[Fraction, ...]
Interval = tuple[Fraction, Fraction]
Overlap = dict[int, Fraction]  # weights of rows, under which the two classes have the same mean

RIDGE_REACH = 10  # a w that is at most so many times √τ‖β‖ long may come from the ridge τ alone


class Ends(NamedTuple):
    """Optimal offsets lie within `outer`, and reach down to inner[0] and up to inner[1], which may cross."""

    outer: Interval
    inner: Interval


class Solution(Protocol):
    """A g that is optimal, or whose w is proved to be within `radius` of the optimal one."""

    @property
    def is_exact(self) -> bool:
        """Whether `expanded` is the optimum itself, with a radius of 0."""

    @property
    def expanded(self) -> "Solution":
        """As a certificate states it. That may take far more digits, or have wider bounds."""

    @property
    def g(self) -> Function: ...

    @property
    def radius(self) -> float: ...

    @property
    def objective(self) -> Interval: ...

    @property
    def is_lost_in_ridge(self) -> bool:
        """Whether w is so short that the ridge of a precomputed kernel may be all there is to it."""

    @property
    def centers(self) -> Fractions:
        """The offsets that are reported."""

    def ends(self, weight_slack: float = 0.0) -> list[Ends]:
        """Of each offset, as if the weights could be off by that share of the least of them."""

    def scores(self) -> Bounds:
        """g at the training rows."""

    def drift(self, X: Matrix | None) -> Floats:
        """How far the optimal g can be from this one, at X or at the training rows."""

    def coefficients(self, rows: int) -> Floats:
        """That of each training row in g."""

    def multipliers(self, rows: int, side: slice) -> Fractions:
        """α for each training row, from these variables of the dual."""

    def settled_scores(self) -> Bounds:
        """The optimal g + b at the training rows, and 0 where the proof leaves the sign open."""

    def settled_excess(self, dual: Dual) -> Bounds:
        """In the same way, how far each variable's row is beyond its margin."""

    def losses(self, dual: Dual, rows: int) -> Fractions:
        """How far each training row falls short of its margin, under this g."""


def mean(numbers: Sequence[Fraction]) -> Fraction:
    return numbers[0] if len(numbers) == 1 else Fraction(sum(numbers)) / len(numbers)


def farthest_miss(offsets: Sequence[Fraction], ends: Sequence[Ends]) -> Fraction:
    """Each offset is this close to an optimal one."""
    pairs = zip(offsets, (each.inner for each in ends), strict=False)  # with no λ there is nothing to miss
    return max([Fraction(0), *(max(low - at, at - high) for at, (low, high) in pairs)])


def scaled_intercepts(positive: Interval, negative: Interval) -> Interval | None:
    """The range of b/ρ, given those of b − ρ and b + ρ. None if ρ can be 0."""
    if positive[1] >= negative[0]:
        return None
    corners = [(p + q) / (q - p) for p, q in product(positive, negative)]
    return min(corners), max(corners)


def digits_between(low: Fraction, high: Fraction) -> float:
    return -math.log10(max(float((high - low) / (max(abs(low), abs(high)) or 1)), 1e-300))
