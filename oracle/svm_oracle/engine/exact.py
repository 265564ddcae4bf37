"""A reference's numbers as Fractions, each built on first use, and as the claim of a certificate."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import sub
from typing import Any

import numpy as np
from flint import fmpz

from svm_oracle.engine.backend import (
    Fractions,
    Interval,
    Solution,
    digits_between,
    farthest_miss,
    mean,
    scaled_intercepts,
)
from svm_oracle.engine.spaces.linear import LinearFunction
from svm_oracle.problem.dual import dual_of
from svm_oracle.problem.problem import Problem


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
        return self.solution.multipliers(self.problem.n, slice(0, np.count_nonzero(self.problem.weights)))

    @cached_property
    def alpha_star(self) -> Fractions | None:
        """For regression, the multipliers that push f down."""
        if not self.problem.is_regression:
            return None
        return self.solution.multipliers(self.problem.n, slice(np.count_nonzero(self.problem.weights), None))

    @cached_property
    def raw_b(self) -> Fraction:
        return mean(self.solution.centers)

    @property
    def offset_bounds(self) -> list[Interval]:
        return [each.outer for each in self.solution.ends()]

    @cached_property
    def rho(self) -> Fraction | None:
        """The margin of ν-SVC, or the threshold of one-class."""
        if self.problem.task_type.nu_finds == "threshold":
            return -self.raw_b
        return self.raw_b - self.solution.centers[0] if self.problem.task_type.divides_by_rho else None

    @cached_property
    def epsilon(self) -> Fraction | None:
        """The half-width of the tube, which ν-SVR finds."""
        if self.problem.task_type.finds_epsilon:
            return self.solution.centers[0] - self.raw_b
        return Fraction(self.problem.epsilon) if self.problem.is_regression else None

    @cached_property
    def has_margin(self) -> bool:
        """False for a ν-SVC whose ρ is 0, or is lost in an enclosure's radius or a kernel's ridge."""
        if not self.problem.task_type.divides_by_rho:
            return True
        if self.solution.is_lost_in_ridge:
            return False
        return (self.rho or 0) > 10 * farthest_miss(self.solution.centers, self.solution.ends())

    @cached_property
    def scale(self) -> Fraction:
        """f is (g + raw_b) / scale: ρ for a ν-SVC that has a margin, and otherwise 1."""
        is_divided = self.problem.task_type.divides_by_rho and self.has_margin
        return self.rho if is_divided and self.rho else Fraction(1)

    @property
    def b(self) -> Fraction:
        return self.raw_b / self.scale

    @property
    def b_bounds(self) -> tuple[Fraction | float, Fraction | float]:
        """In the units of f, whose scale for ν-SVC changes along with b. Infinite where ρ may be 0."""
        if self.problem.task_type.divides_by_rho and self.has_margin:
            return scaled_intercepts(*self.offset_bounds) or (-math.inf, math.inf)
        lows, highs = zip(*self.offset_bounds, strict=True)
        return mean(lows), mean(highs)

    def _claim_of_point(self, kind: str) -> dict[str, Any]:
        """`kind` says whether the offsets have their very interval, or bounds on it."""
        stated: dict[str, Any] = {"b": _text(self.raw_b)}
        intervals = list(map(texts, self.offset_bounds))
        if len(intervals) == 2:
            unknown = "rho" if self.problem.task_type.divides_by_rho else "epsilon"
            stated |= {unknown: _text(getattr(self, unknown)), f"offset_{kind}": intervals}
        else:
            stated[f"b_{kind}"] = intervals[0]
        if self.alpha_star is None:
            return stated | {"alpha": texts(self.alpha)}
        return stated | {"dual_coef": texts(map(sub, self.alpha, self.alpha_star))}


class Exact(Proved):
    @property
    def solution(self) -> Solution:
        return self.found.expanded

    @cached_property
    def w(self) -> Fractions | None:
        """Divided by ρ for ν-SVC. None unless the kernel is linear."""
        if not isinstance(g := self.solution.g, LinearFunction):
            return None
        w = np.array((g.w * (1 / self.scale)).fractions())
        return tuple(g.space.in_all_columns(w, self.problem.d, Fraction(0)))

    @property
    def b_interval(self) -> Interval:
        low, high = self.b_bounds  # finite, because ρ = 0 is optimal only where no other ρ is
        return Fraction(low), Fraction(high)

    @property
    def objective(self) -> Fraction:
        return self.solution.objective[0]

    @cached_property
    def norm_squared(self) -> Fraction:
        return self.solution.g.norm_squared()[0]

    @property
    def margin_squared(self) -> Fraction | None:
        """None where w = 0."""
        return self.scale**2 / self.norm_squared if self.norm_squared else None

    @cached_property
    def slacks(self) -> Fractions:
        """Of every row, those of weight 0 too, in the units of f."""
        losses = self.solution.losses(dual_of(self.problem, np.arange(self.problem.n)), self.problem.n)
        return losses if self.scale == 1 else tuple(loss / self.scale for loss in losses)

    def claim(self) -> dict[str, Any]:
        stated = {"objective": _text(self.objective), "norm_squared": _text(self.norm_squared)}
        w = {} if self.w is None else {"w": texts(each * self.scale for each in self.w)}
        return stated | w | self._claim_of_point("interval")


class Enclosure(Proved):
    """A feasible α, whose w is within `radius` of the optimal one."""

    @property
    def objective(self) -> Interval:
        return self.solution.objective

    @property
    def radius(self) -> Fraction:
        return Fraction(self.solution.radius)

    @property
    def objective_digits(self) -> float:
        return digits_between(*self.objective)

    @property
    def score_radius(self) -> float:
        """How far the optimal g can be from that of α, at a training row, in the units of f."""
        return float(self.solution.drift(None).max() / abs(self.scale))

    def claim(self) -> dict[str, Any]:
        certified = Enclosure(self.problem, self.found.expanded)
        stated = {"objective": texts(certified.objective), "radius": _text(certified.radius)}
        return stated | certified._claim_of_point("bounds")


def texts(numbers: Iterable[Fraction]) -> list[str]:
    return list(map(_text, numbers))


def _text(number: Fraction) -> str:
    # FLINT prints integers of any length, and quickly; str(int) stops at 4,300 digits.
    top, bottom = fmpz(number.numerator), fmpz(number.denominator)
    return str(top) if bottom == 1 else f"{top}/{bottom}"
