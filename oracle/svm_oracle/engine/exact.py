"""A reference's numbers as Fractions. Each is built when it is first asked for."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.intervals import Interval, scaled_intercepts
from svm_oracle.engine.proofs.solution import EnclosedSolution, ExactSolution, Solution, mean
from svm_oracle.engine.proofs.split import SplitSolution
from svm_oracle.engine.spaces.linear import LinearFunction
from svm_oracle.problem.arrays import Indices
from svm_oracle.problem.problem import Problem

Fractions = tuple[Fraction, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Proved:
    """What both kinds of proof give. For ν-SVC nothing here is divided by ρ, unless it says so."""

    problem: Problem
    found: Solution

    @property
    def solution(self) -> Solution:
        return self.found

    @cached_property
    def alpha(self) -> Fractions:
        """One for each row. For regression, that of the side that pushes f up."""
        return self._multipliers(slice(0, np.count_nonzero(self.problem.weights)))

    @cached_property
    def alpha_star(self) -> Fractions | None:
        """For regression, the multipliers that push f down."""
        count = np.count_nonzero(self.problem.weights)
        return self._multipliers(slice(count, None)) if self.problem.is_regression else None

    @cached_property
    def raw_b(self) -> Fraction:
        return mean(self.solution.centers)

    @cached_property
    def raw_b_interval(self) -> Interval:
        lows, highs = zip(*self.solution.intervals, strict=True)
        return mean(lows), mean(highs)

    @cached_property
    def rho(self) -> Fraction | None:
        """The margin of ν-SVC, or the threshold of one-class."""
        if not self.problem.task_type.has_y:
            return -self.raw_b
        return (
            -self._half_difference(*self.solution.centers) if self.problem.task_type.divides_by_rho else None
        )

    @cached_property
    def epsilon(self) -> Fraction | None:
        """The half-width of the tube, which ν-SVR finds."""
        if self.problem.task_type.finds_epsilon:
            return self._half_difference(*self.solution.centers)
        return Fraction(self.problem.epsilon) if self.problem.is_regression else None

    @cached_property
    def has_margin(self) -> bool:
        """False for a ν-SVC whose ρ is 0, or is lost in the radius of its enclosure."""
        return not self.problem.task_type.divides_by_rho or (self.rho or 0) > 10 * self.solution.largest_drift

    @cached_property
    def scale(self) -> Fraction:
        """f is (g + raw_b) / scale: ρ for a ν-SVC that has a margin, and otherwise 1."""
        return (
            self.rho
            if self.problem.task_type.divides_by_rho and self.has_margin and self.rho
            else Fraction(1)
        )

    @property
    def b(self) -> Fraction:
        return self.raw_b / self.scale

    @property
    def b_bounds(self) -> tuple[Fraction | float, Fraction | float]:
        """In the units of f, whose scale for ν-SVC changes along with b. Infinite where ρ may be 0."""
        if not self.problem.task_type.divides_by_rho or not self.has_margin:
            return self.raw_b_interval
        return scaled_intercepts(*self.solution.intervals) or (-math.inf, math.inf)

    @staticmethod
    def _half_difference(positive: Fraction, negative: Fraction) -> Fraction:
        return (positive - negative) / 2

    def _multipliers(self, side: slice) -> Fractions:
        point = self.solution.point
        variables = np.arange(len(point.dual.rows))[side]
        alpha = np.full(self.problem.n, Fraction(0), dtype=object)
        levels, which = np.unique(point.frame.levels[variables], return_inverse=True)
        alpha[point.dual.rows[variables]] = np.array((Rationals.of(levels) * point.dual.unit).fractions())[
            which
        ]
        own = np.isin(point.frame.basis, variables)
        alpha[point.dual.rows[point.frame.basis[own]]] = point.values[own].fractions()
        return tuple(alpha)


class Exact(Proved):
    found: ExactSolution | SplitSolution

    @property
    def solution(self) -> ExactSolution:
        return self.found.expanded if isinstance(self.found, SplitSolution) else self.found

    @cached_property
    def w(self) -> Fractions | None:
        """Divided by ρ for ν-SVC. None unless the kernel is linear."""
        function = self.solution.point.function
        if not isinstance(function, LinearFunction):
            return None
        w = np.array((function.w * (1 / self.scale)).fractions())
        return tuple(function.space.in_all_columns(w, self.problem.d, Fraction(0)))

    @property
    def b_interval(self) -> Interval:
        low, high = self.b_bounds  # finite, because ρ = 0 is optimal only where no other ρ is
        return Fraction(low), Fraction(high)

    @property
    def objective(self) -> Fraction:
        return self.solution.objective[0]

    @cached_property
    def norm_squared(self) -> Fraction:
        return self.solution.point.function.norm_squared()[0]

    @property
    def margin_squared(self) -> Fraction | None:
        """None where w = 0."""
        return self.scale**2 / self.norm_squared if self.norm_squared else None

    @cached_property
    def slacks(self) -> Fractions:
        """Of every row, those of weight 0 too, in the units of f."""
        slacks = np.full(self.problem.n, Fraction(0), dtype=object)
        point, centers = self.solution.point, self.solution.centers
        every_row = point.dual.with_every_row(self.problem)
        exceeding: Indices = np.flatnonzero(~(np.subtract(*point.excess(centers, every_row)) > 0))
        losses = point.exact_excess(exceeding, centers, every_row) * (-1 / self.scale)
        slacks[every_row.rows[exceeding[losses.top > 0]]] = losses[losses.top > 0].fractions()
        return tuple(slacks)


class Enclosure(Proved):
    """A feasible α, whose w is within `radius` of the optimal one."""

    found: EnclosedSolution

    @property
    def solution(self) -> EnclosedSolution:
        return self.found

    @property
    def objective(self) -> Interval:
        return self.solution.objective

    @property
    def radius(self) -> Fraction:
        return Fraction(self.solution.state.radius)

    @property
    def objective_digits(self) -> float:
        return self.solution.objective_digits

    @property
    def score_radius(self) -> float:
        """How far the optimal g can be from that of α, at a training row, in the units of f."""
        return float(self.solution.drift(None).max() / abs(self.scale))
