"""Rigorous bounds from a point that is nearly optimal."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.proofs.point import Point, Shifts
from svm_oracle.problem.arrays import Floats

# The checker works to 384 bits. What its rounding may add to the gap must fit in ours.
_CHECKER_ROUNDING = 2.0**-360


@dataclass(frozen=True, eq=False)
class Enclosed:
    """A feasible point whose primal and dual values differ by at most `gap`."""

    point: Point
    shifts: Shifts
    gradient: Bounds
    gap: float

    @property
    def radius(self) -> float:
        """The optimal w is this close, because the primal is strongly convex in w."""
        return 1.001 * math.sqrt(2 * self.gap)

    def drift(self, diagonal: Floats) -> Floats:
        """How far the optimal score can be, at points with such K(x, x): by Cauchy-Schwarz."""
        return np.asarray(1.001 * self.radius * np.sqrt(diagonal + float(self.point.dual.constant)))

    def objective(self, precise: bool) -> tuple[Fraction, Fraction]:
        point, dual = self.point, self.point.dual
        norm_squared, error = point.function.norm_squared(precise)
        squares = math.fsum(dual.delta * point.alpha * point.alpha) if dual.kind == "squared" else 0.0
        value = point.gain() - (norm_squared + point.offset_penalty + Fraction(squares)) / 2
        doubt = Fraction(
            1.001 * (error / 2 + 5 * ROUNDING * squares) + _CHECKER_ROUNDING * (1 + point.alpha.sum())
        )
        return value - doubt, value + doubt + Fraction(self.gap)


def enclosed(point: Point, shifts: Shifts, precise: bool) -> Enclosed:
    """The duality gap is a sum of one term for each variable, which is 0 where its KKT condition holds."""
    dual = point.dual
    if not point.is_feasible():
        raise ValueError("only a feasible point bounds the optimum")
    gradient = point.gradient(shifts)
    if precise:
        gradient = gradient.sharpened(
            gradient.in_doubt(), lambda close: point.precise_gradient(close, shifts)
        )
    radius = 1.001 * gradient.radius + _CHECKER_ROUNDING
    above, below = np.maximum(gradient.value + radius, 0), np.maximum(radius - gradient.value, 0)
    if dual.kind == "box":
        terms = point.alpha * above + point.room * below
    elif dual.kind == "squared":  # G²/2δ where there is a loss; less where there is none, and 0 if α is too
        terms = dual.prices * np.where(point.can_fall, np.maximum(above, below), below) ** 2
    else:  # the primal value counts only where every margin is met
        terms = np.where(below > 0, np.inf, point.alpha * above)
    gap = 1.001 * float(terms.sum()) + _CHECKER_ROUNDING * (1 + dual.prices.sum() + point.alpha.sum()) + TINY
    return Enclosed(point, shifts, gradient, gap if gap < math.inf else math.inf)  # NaN is no bound


def with_margins_met(state: Enclosed, precise: bool) -> Enclosed:
    """For a hard margin, w and b stretched until every row provably meets it."""
    value, radius = state.gradient
    shortfall = float((radius - value).max()) + _CHECKER_ROUNDING
    if state.point.dual.kind != "hard" or state.gap < math.inf or not shortfall < 0.1:
        return state
    stretch, frame = 1 + Fraction(2.0 ** math.ceil(math.log2(3 * shortfall))), state.point.frame
    stretched = replace(frame, dual=replace(frame.dual, unit=frame.dual.unit * stretch))
    point = Point(stretched, state.point.values * stretch)
    return enclosed(point, tuple(stretch * shift for shift in state.shifts), precise)
