"""Rigorous bounds from a point that is nearly optimal."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from svm_oracle.engine.backend import Ends, Interval, digits_between, farthest_miss, mean
from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.rationals import float_above
from svm_oracle.engine.proofs.ends import enclosed_ends, reach
from svm_oracle.engine.proofs.point import Point, Shifts
from svm_oracle.engine.proofs.solution import DualSolution
from svm_oracle.engine.spaces.precomputed import PrecomputedSpace
from svm_oracle.problem.arrays import Floats, Indices, Matrix, sums_by

# The checker works to 384 bits. What its rounding may add to the gap must fit in ours.
_CHECKER_ROUNDING = 2.0**-360


@dataclass(frozen=True, eq=False)
class EnclosedSolution(DualSolution):
    """A feasible point whose dual value is at most `gap` below the optimum."""

    gradient: Bounds
    gap: float  # infinite where nothing is proved
    objective_digits_worth: float = 0  # below so many from floats, ‖w‖² is worth working out to many bits
    uncorrected: "EnclosedSolution | None" = None  # with the gap at the point's own w; see correct.py
    tighter_drift: Floats | float = math.inf  # of each training score; see singular.py
    is_exact = False

    @property
    def expanded(self) -> DualSolution:
        return self.uncorrected or self

    def with_gap(self, gap: float) -> "EnclosedSolution":
        """That at another primal point, if it is smaller."""
        return replace(self, gap=gap, uncorrected=self.uncorrected or self) if gap < self.gap else self

    @property
    def radius(self) -> float:
        """The optimal w is this close, because the dual is strongly concave in w."""
        return Bounds.above(math.sqrt(2 * self.gap))

    @cached_property
    def _ends(self) -> list[Ends]:
        point, dual = self.point, self.point.dual
        if not self.shifts:
            drift = Fraction(float(self._drift_of(np.zeros(1))[0])) if dual.constant else 0
            low, high = point.offset - drift, point.offset + drift
            return [Ends((low, high), (high, low))]
        gradient = self.optimal_gradient()
        if dual.kind != "squared":
            return [enclosed_ends(dual, group, at, gradient) for group, at in enumerate(self.shifts)]
        (at,) = self.shifts
        down, up = (reach(point, gradient, 0, way) for way in (-1, 1))  # these are not limited to 16 digits
        (low, high), inner = enclosed_ends(dual, 0, at, gradient.shifted(-dual.delta * point.alpha, 5))
        low, high = max(low, at - Fraction(down)), min(high, at + Fraction(up))
        return [Ends((low, high), (min(inner[0], high), max(inner[1], low)))]

    @cached_property
    def centers(self) -> Shifts:
        """The bounds hold the best λ for the point's own g too, so a move into them never widens the gap."""
        pairs = zip(self.shifts or (self.point.offset,), self._ends, strict=True)
        return tuple(min(max(shift, low), high) for shift, ((low, high), _) in pairs)

    @cached_property
    def objective(self) -> Interval:
        quick = self._objective(precise=False)
        is_enough = digits_between(*quick) >= self.objective_digits_worth
        return quick if is_enough else self._objective(precise=True)

    def _objective(self, precise: bool) -> Interval:
        point, dual = self.point, self.point.dual
        norm_squared, error = point.function.norm_squared(precise)
        squares = math.fsum(dual.delta * point.alpha * point.alpha) if dual.kind == "squared" else 0.0
        value = point.gain() - (norm_squared + point.offset_penalty + Fraction(squares)) / 2
        doubt = Fraction(
            Bounds.above(error / 2 + 5 * ROUNDING * squares) + _CHECKER_ROUNDING * (1 + point.alpha.sum())
        )
        return value - doubt, value + doubt + Fraction(self.gap)

    def drift(self, X: Matrix | None) -> Floats:
        return self._training_drift if X is None else self._drift_at(X)

    def _drift_of(self, diagonal: Floats) -> Floats:
        """How far the optimal score can be, at points with such K(x, x): by Cauchy-Schwarz."""
        return Bounds.above(self.radius * np.sqrt(diagonal + float(self.point.dual.constant)))

    @cached_property
    def _kept_drift(self) -> Floats:
        """At the training rows. With a precomputed kernel it holds only for those that have weight."""
        return np.fmin(self._drift_of(self.point.frame.space.diagonal()), self.tighter_drift)

    @cached_property
    def _training_drift(self) -> Floats:
        space, drift = self.point.frame.space, self._kept_drift.copy()
        if isinstance(space, PrecomputedSpace) and len(space.kept) < len(drift):
            left_out = np.setdiff1d(np.arange(len(drift)), space.kept)  # not proved to hold inner products
            drift[left_out] = self._drift_at(space.X[left_out])
        return drift

    def _drift_at(self, X: Matrix) -> Floats:
        space = self.point.frame.space
        if not isinstance(space, PrecomputedSpace):
            return self._drift_of(space.diagonal(X))
        rows, moves = self._coefficient_moves
        with np.errstate(all="ignore"):
            squared_lengths, carried, remainders = space.decomposed(X, rows, self._kept_drift)
            drift = np.fmin(self._drift_of(squared_lengths), carried)
            if not (remainders @ moves <= drift).all():  # only then is a factorization worth its time
                moves = np.minimum(moves, self.radius / np.sqrt(space.least_curvatures(rows)))
            drift += Bounds.above(remainders @ moves)
        return np.where(np.isnan(drift), np.inf, drift)

    @cached_property
    def _coefficient_moves(self) -> tuple[Indices, Floats]:
        """The rows whose optimal β may differ from the point's, and by how much.

        The others are at a bound, which their gradient presses on at some optimal λ, and so in every optimum.
        """
        point, dual = self.point, self.point.dual
        miss = float_above(farthest_miss(self.shifts, self._ends))
        value, radius = self.optimal_gradient()
        is_held = (np.abs(value) > Bounds.above(radius + miss)) & ~point.wants_to_move(value)
        rows = np.unique(dual.rows[~is_held])
        return rows, sums_by(dual.rows, np.where(is_held, 0, self._multiplier_moves()))[rows]

    def _multiplier_moves(self) -> Floats:
        """How far any optimal α can be from the point's, whatever the kernel."""
        dual = self.point.dual
        if dual.kind == "squared":  # the dual is strongly concave
            return np.asarray(self.radius / np.sqrt(dual.delta))
        if dual.kind == "hard":  # the optimal α add up to twice the objective
            return self.point.alpha + 2 * float(self.objective[1])
        return dual.upper

    def optimal_gradient(self) -> Bounds:
        value, radius = self.gradient
        return Bounds(value, radius + self._kept_drift[self.point.dual.rows])

    @cached_property
    def score_digits(self) -> float:
        """Of the scores at the training rows, beside the largest of them, the largest target, or ρ."""
        return _digits(4 * float(self.drift(None).max()) / self._sizes[1])

    def digits_by_row(self, least_size: float) -> float:
        """As a verdict counts them: a larger score, as at an outlier, may be off by more."""
        sizes, common = self._sizes
        common, miss = max(common, least_size), float(farthest_miss(self.shifts, self._ends))
        return _digits(2 * (float((self.drift(None) / np.maximum(sizes, common)).max()) + miss / common))

    @cached_property
    def _sizes(self) -> tuple[Floats, float]:
        """Of each score, and what they are all measured by."""
        dual, natural = self.point.dual, self.natural_size
        sizes = np.abs(self.point.scores.value + float(mean(self.shifts or (self.point.offset,))))
        if dual.is_divided_by_margin:  # a ρ that is smaller still counts as 0
            return sizes, max(float(self.shifts[1] - self.shifts[0]) / 2, 1e-30 * natural, 1e-150)
        size = min(sizes.max(), natural) if dual.targets.any() else sizes.max()
        return sizes, max(size, 1e-6 * natural, 1e-150)

    @property
    def is_settled(self) -> bool:
        """Whether the point breaks no KKT condition by more than the ninth digit, or than floats can see."""
        value, radius = self.gradient
        noise = 1e-9 * min(float(np.ptp(self.point.scores.value)), self.natural_size) + 4 * radius
        return not self.point.wants_to_move(value, noise).any()

    @property
    def objective_digits(self) -> float:
        return digits_between(*self.objective)


def _digits(share: float) -> float:
    return -math.log10(max(share, 1e-300))


def enclosed(point: Point, shifts: Shifts, precise: bool) -> EnclosedSolution:
    """The duality gap is a sum of one term for each variable, which is 0 where its KKT condition holds."""
    dual = point.dual
    if not point.is_feasible():
        raise ValueError("only a feasible point bounds the optimum")
    gradient = point.gradient(shifts)
    if precise:
        gradient = gradient.sharpened(
            gradient.in_doubt(), lambda close: point.precise_gradient(close, shifts)
        )
    terms = gap_terms(point, Bounds(gradient.value, gradient.radius + _CHECKER_ROUNDING))
    in_checker = _CHECKER_ROUNDING * (1 + dual.prices.sum() + point.alpha.sum())
    gap = Bounds.above(float(terms.sum())) + in_checker + TINY
    return EnclosedSolution(point, shifts, gradient, gap if gap < math.inf else math.inf)  # NaN is no bound


def gap_terms(point: Point, gradient: Bounds) -> Floats:
    """What each variable adds to the gap at most, at a primal point with this gradient."""
    dual, radius = point.dual, Bounds.above(gradient.radius)
    above, below = np.maximum(gradient.value + radius, 0), np.maximum(radius - gradient.value, 0)
    if dual.kind == "box":
        return np.asarray(point.alpha * above + point.room * below)
    if dual.kind == "squared":  # G²/2δ where there is a loss; less where there is none, and 0 if α is too
        return np.asarray(dual.prices * np.where(point.can_fall, np.maximum(above, below), below) ** 2)
    return np.where(below > 0, np.inf, point.alpha * above)  # the primal counts only if every margin is met


def with_margins_met(state: EnclosedSolution, precise: bool) -> EnclosedSolution:
    """For a hard margin, w and b stretched until every row provably meets it."""
    value, radius = state.gradient
    shortfall = float((radius - value).max()) + _CHECKER_ROUNDING
    if state.point.dual.kind != "hard" or state.gap < math.inf or not shortfall < 0.1:
        return state
    stretch, frame = 1 + Fraction(2.0 ** math.ceil(math.log2(3 * shortfall))), state.point.frame
    stretched = replace(frame, dual=replace(frame.dual, unit=frame.dual.unit * stretch))
    point = Point(stretched, state.point.values * stretch)
    return enclosed(point, tuple(stretch * shift for shift in state.shifts), precise)
