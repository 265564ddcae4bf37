"""What was proved about an optimum, in the terms of the dual. Reference puts it in those of the model."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from svm_oracle.engine.enclose import Enclosed
from svm_oracle.engine.intervals import Interval, exact_intervals, reaches
from svm_oracle.engine.numbers.bounds import Bounds, Exactly, rounded
from svm_oracle.engine.point import Point, Shifts
from svm_oracle.problem.arrays import Floats, Indices, Matrix


@dataclass(frozen=True, eq=False)
class ExactSolution:
    point: Point
    shifts: Shifts

    @cached_property
    def intervals(self) -> list[Interval]:
        """Of each λ, or of the intercept where there is no λ."""
        return exact_intervals(self.point, self.shifts) or [(self.point.offset, self.point.offset)]

    @cached_property
    def centers(self) -> Shifts:
        return tuple((low + high) / 2 for low, high in self.intervals)

    @cached_property
    def objective(self) -> Interval:
        point, dual = self.point, self.point.dual
        if dual.kind == "box":
            penalty = point.offset**2 / dual.constant if dual.constant else 0
            value = point.gain() - (point.function.norm_squared()[0] + penalty) / 2
        else:  # ΣαG = 0 makes the quadratic terms equal to the linear one
            value = point.gain() / 2
        return value, value

    def drift(self, X: Matrix | None) -> Floats | float:
        return 0.0

    def gradient(self) -> Bounds:
        return self.point.gradient(self.shifts)

    def settled(self, bounds: Bounds, rows: Indices | None, exactly: Exactly) -> Bounds:
        """The bounds, with the right sign in every value, and at least 9 right digits."""
        return bounds.sharpened(
            ~(bounds.radius < 1e-9 * np.abs(bounds.value)), lambda close: rounded(exactly(close))
        )


@dataclass(frozen=True, eq=False)
class EnclosedSolution:
    state: Enclosed
    precise_objective: bool

    @property
    def point(self) -> Point:
        return self.state.point

    @property
    def shifts(self) -> Shifts:
        return self.state.shifts

    @cached_property
    def intervals(self) -> list[Interval]:
        """Bounds that hold every optimal λ, or the intercept where there is no λ."""
        if not self.shifts:
            reach = Fraction(float(self.state.drift(np.zeros(1))[0]))
            return [(self.point.offset - reach, self.point.offset + reach)]
        gradient = self.gradient()
        both = (reaches(self.point, gradient, group) for group in range(len(self.shifts)))
        return [
            (at - Fraction(down), at + Fraction(up)) for at, (down, up) in zip(self.shifts, both, strict=True)
        ]

    @property
    def centers(self) -> Shifts:
        return self.shifts or (self.point.offset,)

    @cached_property
    def objective(self) -> Interval:
        return self.state.objective(self.precise_objective)

    def drift(self, X: Matrix | None) -> Floats:
        return self.state.drift(self.point.frame.space.diagonal(X))

    def gradient(self) -> Bounds:
        """With the optimal g in place of ours."""
        value, radius = self.state.gradient
        return Bounds(value, radius + self.drift(None)[self.point.dual.rows])

    def settled(self, bounds: Bounds, rows: Indices | None, exactly: Exactly) -> Bounds:
        """The bounds, with 0 for each value whose sign the proof leaves open."""
        radius = bounds.radius + self.drift(None)[slice(None) if rows is None else rows]
        return Bounds(np.where(np.abs(bounds.value) > radius, bounds.value, 0), 2 * radius)

    @cached_property
    def score_digits(self) -> float:
        """Of the scores at the training rows, beside the largest of them."""
        size = np.abs(self.point.scores.value + float(sum(self.centers) / len(self.centers))).max()
        size = min(size, np.abs(self.point.dual.targets).max() or size) or 1.0
        return -math.log10(max(4 * float(self.drift(None).max()) / size, 1e-300))

    @cached_property
    def objective_digits(self) -> float:
        low, high = self.objective
        return -math.log10(max(float((high - low) / (max(abs(low), abs(high)) or 1)), 1e-300))


Solution = ExactSolution | EnclosedSolution
