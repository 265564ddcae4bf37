"""The Solution that a point of the dual and its λ give, and the case where they are exactly optimal."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from svm_oracle.engine.backend import RIDGE_REACH, Ends, Fractions, Interval, Solution, mean
from svm_oracle.engine.numbers.bounds import Bounds, Exactly, rounded
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.ends import enclosed_ends, exact_end
from svm_oracle.engine.proofs.point import Point, Shifts
from svm_oracle.engine.spaces.space import Function
from svm_oracle.problem.arrays import Floats, Indices, Matrix, sums_by
from svm_oracle.problem.dual import Dual


@dataclass(frozen=True, eq=False)
class DualSolution(Solution, ABC):
    """The offsets are the λ of each group, or the intercept where there is no λ."""

    point: Point
    shifts: Shifts

    @cached_property
    @abstractmethod
    def _ends(self) -> list[Ends]: ...

    @abstractmethod
    def optimal_gradient(self) -> Bounds:
        """With the optimal g in place of the point's."""

    @property
    def expanded(self) -> "DualSolution":
        return self

    @property
    def g(self) -> Function:
        return self.point.function

    def scores(self) -> Bounds:
        return self.point.scores

    def ends(self, weight_slack: float = 0.0) -> list[Ends]:
        dual = self.point.dual
        if not (weight_slack and dual.totals and dual.kind == "box"):  # only a box's ends jump
            return self._ends
        if weight_slack not in self._widened:
            self._widened[weight_slack] = self._ends_with(weight_slack)
        return self._widened[weight_slack]

    @cached_property
    def _widened(self) -> dict[float, list[Ends]]:
        return {}

    def _ends_with(self, weight_slack: float) -> list[Ends]:
        dual, gradient, widened = self.point.dual, self.optimal_gradient(), []
        for group, (_, (down_to, up_to)) in enumerate(self._ends):
            outer, inner = enclosed_ends(dual, group, self.shifts[group], gradient, weight_slack)
            widened.append(Ends(outer, (min(inner[0], down_to), max(inner[1], up_to))))
        return widened

    def coefficients(self, rows: int) -> Floats:
        """The two variables of a row in regression may nearly cancel, so basic ones are added exactly."""
        point, dual = self.point, self.point.dual
        beta = float(dual.unit) * sums_by(dual.rows, dual.signs * point.frame.levels, rows)
        basic = np.unique(dual.rows[point.frame.basis])
        variables = np.flatnonzero(np.isin(dual.rows, basic, kind="table"))
        exact, sums = point.exact_alpha(variables).signed(dual.signs[variables]), np.zeros(len(basic), object)
        np.add.at(sums, np.searchsorted(basic, dual.rows[variables]), exact.top)
        beta[basic] = Rationals(sums, exact.bottom).floats()
        return beta

    def multipliers(self, rows: int, side: slice) -> Fractions:
        frame, dual = self.point.frame, self.point.dual
        alpha, variables = np.full(rows, Fraction(0)), np.arange(len(dual.rows))[side]
        levels, which = np.unique(frame.levels[variables], return_inverse=True)
        alpha[dual.rows[variables]] = np.array((Rationals.of(levels) * dual.unit).fractions())[which]
        is_own = np.isin(frame.basis, variables)
        alpha[dual.rows[frame.basis[is_own]]] = self.point.values[is_own].fractions()
        return tuple(alpha)

    def losses(self, dual: Dual, rows: int) -> Fractions:
        near = np.flatnonzero(~(np.subtract(*self.point.excess(self.centers, dual)) > 0))
        shortfalls, losses = -self.point.exact_excess(near, self.centers, dual), np.full(rows, Fraction(0))
        losses[dual.rows[near[shortfalls.top > 0]]] = shortfalls[shortfalls.top > 0].fractions()
        return tuple(losses)

    @cached_property
    def is_lost_in_ridge(self) -> bool:
        point, ridge = self.point, self.point.frame.space.ridge
        beta = sums_by(point.dual.rows, point.dual.signs * point.alpha, len(point.scores.value))
        return bool(ridge and beta @ point.scores.value <= RIDGE_REACH**2 * ridge * (beta @ beta))

    @cached_property
    def natural_size(self) -> float:
        """Of a score: the largest target, or where there is none, what one row at its bound adds."""
        dual, space = self.point.dual, self.point.frame.space
        return float(np.abs(dual.targets).max() or dual.prices.min() * np.median(space.diagonal()[dual.rows]))

    def settled_excess(self, dual: Dual) -> Bounds:
        point, centers = self.point, self.centers
        return self._settled(
            point.excess(centers, dual), dual.rows, lambda close: point.exact_excess(close, centers, dual)
        )

    def settled_scores(self) -> Bounds:
        point, b = self.point, mean(self.centers)
        return self._settled(
            point.scores.shifted(b), slice(None), lambda close: point.function.exact(close) + b
        )

    def _settled(self, bounds: Bounds, rows: Indices | slice, exactly: Exactly) -> Bounds:
        """Each value to 9 digits or as well as the proof allows, and 0 where it leaves the sign open."""
        drift, error = self.drift(None), self.g.error
        doubt = drift[rows] + 2 * drift[self.point.dual.rows].max()  # of g, and through it of λ
        is_rough = ~(bounds.radius < np.maximum(1e-9 * np.abs(bounds.value), doubt))
        value, radius = bounds.sharpened(is_rough, lambda close: rounded(exactly(close), error))
        return Bounds(np.where(np.abs(value) > radius + doubt, value, 0), 2 * (radius + doubt))


class ExactSolution(DualSolution):
    """A feasible point that was seen to meet every KKT condition."""

    is_exact = True
    radius = 0.0

    @cached_property
    def _ends(self) -> list[Ends]:
        point, shifts = self.point, self.shifts
        intervals = [
            (exact_end(point, shifts, k, -1), exact_end(point, shifts, k, 1)) for k in range(len(shifts))
        ]
        return [Ends(each, each) for each in intervals or [(point.offset, point.offset)]]

    @cached_property
    def centers(self) -> Shifts:
        return tuple(low if low == high else (low + high) / 2 for (low, high), _ in self._ends)

    @cached_property
    def objective(self) -> Interval:
        point, dual = self.point, self.point.dual
        if dual.kind == "box":
            value = point.gain() - (point.function.norm_squared()[0] + point.offset_penalty) / 2
        else:  # ΣαG = 0 makes the quadratic terms equal to the linear one
            value = point.gain() / 2
        return value, value

    def drift(self, X: Matrix | None) -> Floats:
        return np.zeros(len(self.point.scores.value) if X is None else X.shape[0])

    def optimal_gradient(self) -> Bounds:
        point, bounds = self.point, self.point.gradient(self.shifts)
        is_rough = ~(bounds.radius < 1e-12 * np.maximum(1, np.abs(bounds.value)))
        return bounds.sharpened(is_rough, lambda close: point.precise_gradient(close, self.shifts))
