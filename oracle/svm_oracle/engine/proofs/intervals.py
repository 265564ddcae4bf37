"""Which λ are optimal.

Raising λ by zⱼ = −signsⱼ × Gⱼ brings the gradient of variable j to 0. Past every z of the variables whose β
could still rise, and past one of those whose β could fall, Σβ would have to drop below its total. So no
optimal λ lies there. Lowering λ is the mirror image.
"""

from fractions import Fraction
from itertools import product

import numpy as np

from svm_oracle.engine.numbers.bounds import ROUNDING, Bounds
from svm_oracle.engine.proofs.point import Point, Shifts
from svm_oracle.problem.arrays import Mask

Interval = tuple[Fraction, Fraction]


def exact_intervals(point: Point, shifts: Shifts) -> list[Interval]:
    """The optimal λ of each group, at an exact optimum."""
    return [
        (shift - _exact_reach(point, shifts, group, -1), shift + _exact_reach(point, shifts, group, 1))
        for group, shift in enumerate(shifts)
    ]


def scaled_intercepts(positive: Interval, negative: Interval) -> Interval | None:
    """The range of b/ρ, given those of b − ρ and b + ρ. None if ρ can be 0."""
    if positive[1] >= negative[0]:
        return None
    corners = [(p + q) / (q - p) for p, q in product(positive, negative)]
    return min(corners), max(corners)


def reaches(point: Point, gradient: Bounds, group: int) -> tuple[float, float]:
    """How far λ can go down and up at most, if the true gradient is within the bounds."""
    down, up = (_reach(point, gradient, group, direction) for direction in (-1, 1))
    return down, up


def _sides(point: Point, group: int, direction: int) -> tuple[Mask, Mask]:
    """The group's variables that λ, on its way, would push off their value, and those it would hold there."""
    lowers, members = point.dual.signs == direction, point.dual.groups == group
    pushed = np.where(lowers, point.can_fall, point.can_rise)
    return pushed & members, np.where(lowers, point.can_rise, point.can_fall) & members


def _reach(point: Point, gradient: Bounds, group: int, direction: int) -> float:
    pushed, held = _sides(point, group, direction)
    value, radius = gradient
    farthest = -direction * point.dual.signs * value + (1.001 * radius + 4 * ROUNDING * np.abs(value))
    return float(max(farthest[pushed].min(), farthest[held].max(initial=-np.inf)))


def _exact_reach(point: Point, shifts: Shifts, group: int, direction: int) -> Fraction:
    pushed, held = _sides(point, group, direction)
    if (pushed & held).any():
        return Fraction(0)
    value, radius = point.excess(shifts)
    nearest = np.flatnonzero(
        pushed & ~(np.abs(value) - 2 * radius > (np.abs(value) + 2 * radius)[pushed].min())
    )
    distances = point.exact_excess(nearest, shifts)
    return Fraction(min(map(abs, distances.top)), distances.bottom)
