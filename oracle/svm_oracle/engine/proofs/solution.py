"""What was proved about an optimum, in the terms of the dual. Reference puts it in those of the model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from svm_oracle.engine.numbers.bounds import Bounds, Exactly, rounded
from svm_oracle.engine.proofs.enclose import Enclosed
from svm_oracle.engine.proofs.ends import Ends, enclosed_ends
from svm_oracle.engine.proofs.intervals import Interval, exact_intervals, reaches
from svm_oracle.engine.proofs.point import Point, Shifts
from svm_oracle.engine.spaces.precomputed import PrecomputedSpace
from svm_oracle.problem.arrays import Floats, Indices, Matrix, sums_by
from svm_oracle.problem.dual import Dual


@dataclass(frozen=True, eq=False)
class Solution(ABC):
    point: Point
    shifts: Shifts

    @cached_property
    @abstractmethod
    def ends(self) -> list[Ends]:
        """Of the optimal λ of each group, or of the intercept where there is no λ."""

    @property
    def intervals(self) -> list[Interval]:
        return [each.outer for each in self.ends]

    def ends_with_slack(self, slack: float) -> list[Ends]:
        """As if the weights could be off by that share of the least of them. Only a box's ends jump."""
        dual = self.point.dual
        if not (slack and dual.totals and dual.kind == "box"):
            return self.ends
        gradient, widened = self.gradient(), []
        for group, (_, (down_to, up_to)) in enumerate(self.ends):
            outer, inner = enclosed_ends(dual, group, self.shifts[group], gradient, slack)
            widened.append(Ends(outer, (min(inner[0], down_to), max(inner[1], up_to))))
        return widened

    @cached_property
    @abstractmethod
    def centers(self) -> Shifts:
        """The λ, or the intercept, of the answer that is reported."""

    @cached_property
    @abstractmethod
    def objective(self) -> Interval: ...

    @abstractmethod
    def drift(self, X: Matrix | None) -> Floats:
        """How far the optimal g can be from that of the point, at X or at the training rows."""

    @abstractmethod
    def gradient(self) -> Bounds:
        """With the optimal g in place of the point's."""

    @property
    def natural_size(self) -> float:
        """Of a score: the largest target, or where there is none, what one row at its bound adds."""
        dual, space = self.point.dual, self.point.frame.space
        return float(np.abs(dual.targets).max() or dual.prices.min() * np.median(space.diagonal()[dual.rows]))

    @property
    def largest_drift(self) -> float:
        """Among the rows that take part in the problem, which alone decide λ."""
        return float(self.drift(None)[self.point.dual.rows].max())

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
        drift, error = self.drift(None), self.point.function.error
        doubt = drift[rows] + 2 * self.largest_drift  # of g, and through it of λ
        is_rough = ~(bounds.radius < np.maximum(1e-9 * np.abs(bounds.value), doubt))
        value, radius = bounds.sharpened(is_rough, lambda close: rounded(exactly(close), error))
        return Bounds(np.where(np.abs(value) > radius + doubt, value, 0), 2 * (radius + doubt))


class ExactSolution(Solution):
    """A feasible point that was seen to meet every KKT condition."""

    @cached_property
    def ends(self) -> list[Ends]:
        intervals = exact_intervals(self.point, self.shifts) or [(self.point.offset, self.point.offset)]
        return [Ends(interval, interval) for interval in intervals]

    @cached_property
    def centers(self) -> Shifts:
        return tuple(low if low == high else (low + high) / 2 for low, high in self.intervals)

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

    def gradient(self) -> Bounds:
        point, bounds = self.point, self.point.gradient(self.shifts)
        is_rough = ~(bounds.radius < 1e-12 * np.maximum(1, np.abs(bounds.value)))
        return bounds.sharpened(is_rough, lambda close: point.precise_gradient(close, self.shifts))


@dataclass(frozen=True, eq=False)
class EnclosedSolution(Solution):
    state: Enclosed
    objective_digits_worth: float  # below so many from floats, ‖w‖² is worth working out to many bits

    @cached_property
    def ends(self) -> list[Ends]:
        point, dual = self.point, self.point.dual
        if not self.shifts:
            reach = Fraction(float(self.state.drift(np.zeros(1))[0])) if dual.constant else 0
            low, high = point.offset - reach, point.offset + reach
            return [Ends((low, high), (high, low))]
        gradient = self.gradient()
        if dual.kind != "squared":
            return [enclosed_ends(dual, group, at, gradient) for group, at in enumerate(self.shifts)]
        (at,), (down, up) = self.shifts, reaches(point, gradient, 0)  # these are not limited to 16 digits
        (low, high), inner = enclosed_ends(dual, 0, at, gradient.shifted(-dual.delta * point.alpha, 5))
        low, high = max(low, at - Fraction(down)), min(high, at + Fraction(up))
        return [Ends((low, high), (min(inner[0], high), max(inner[1], low)))]

    @cached_property
    def centers(self) -> Shifts:
        """The bounds hold the best λ for the point's own g too, so a move into them never widens the gap."""
        pairs = zip(self.shifts or (self.point.offset,), self.intervals, strict=True)
        return tuple(min(max(shift, low), high) for shift, (low, high) in pairs)

    @cached_property
    def objective(self) -> Interval:
        quick = self.state.objective(precise=False)
        return quick if _digits(*quick) >= self.objective_digits_worth else self.state.objective(precise=True)

    def drift(self, X: Matrix | None) -> Floats:
        return self._training_drift if X is None else self._drift_at(X)

    @cached_property
    def _training_drift(self) -> Floats:
        space = self.point.frame.space
        drift = self.state.drift(space.diagonal())
        if isinstance(space, PrecomputedSpace) and len(space.kept) < len(drift):
            left_out = np.setdiff1d(np.arange(len(drift)), space.kept)  # not proved to hold inner products
            drift[left_out] = self._drift_at(space.X[left_out])
        return drift

    def _drift_at(self, X: Matrix) -> Floats:
        space = self.point.frame.space
        if not isinstance(space, PrecomputedSpace):
            return self.state.drift(space.diagonal(X))
        squared_lengths, remainders = space.decomposed(X)
        moves = sums_by(self.point.dual.rows, self._multiplier_moves())[space.kept]
        with np.errstate(all="ignore"):
            moves = np.minimum(moves, self.state.radius / np.sqrt(space.least_curvatures))
            drift = self.state.drift(squared_lengths) + 1.001 * (remainders @ moves)
        return np.where(np.isnan(drift), np.inf, drift)

    def _multiplier_moves(self) -> Floats:
        """How far any optimal α can be from the point's, whatever the kernel."""
        dual = self.point.dual
        if dual.kind == "squared":  # the dual is strongly concave
            return np.asarray(self.state.radius / np.sqrt(dual.delta))
        if dual.kind == "hard":  # the optimal α add up to twice the objective
            return self.point.alpha + 2 * float(self.objective[1])
        return dual.upper

    def gradient(self) -> Bounds:
        value, radius = self.state.gradient
        return Bounds(value, radius + self.drift(None)[self.point.dual.rows])

    @cached_property
    def score_digits(self) -> float:
        """Of the scores at the training rows, beside the largest of them, the largest target, or ρ."""
        dual, natural = self.point.dual, self.natural_size
        size = np.abs(self.point.scores.value + float(mean(self.shifts or (self.point.offset,)))).max()
        if dual.is_divided_by_margin:  # a ρ that is smaller still counts as 0
            size = max(float(self.shifts[1] - self.shifts[0]) / 2, 1e-30 * natural, 1e-150)
        else:
            size = max(min(size, natural) if dual.targets.any() else size, 1e-6 * natural, 1e-150)
        return -math.log10(max(4 * float(self.drift(None).max()) / size, 1e-300))

    @cached_property
    def objective_digits(self) -> float:
        return _digits(*self.objective)


def mean(numbers: Sequence[Fraction]) -> Fraction:
    return numbers[0] if len(numbers) == 1 else Fraction(sum(numbers)) / len(numbers)


def _digits(low: Fraction, high: Fraction) -> float:
    return -math.log10(max(float((high - low) / (max(abs(low), abs(high)) or 1)), 1e-300))
