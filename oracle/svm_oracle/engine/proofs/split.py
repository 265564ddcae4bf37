"""Proving which equations the exact optimum solves, without writing out their solution.

With a hundred margin points, that solution has thousands of digits, and few callers want them. Let β̃ be
feasible, with gradient G on the basis, and let β solve the basis's equations. Their difference Δ sums to 0
in each group, so ‖Δw‖² = Δ'KΔ = −Δ'G. If Δ'KΔ ≥ μ‖Δ‖² on all such Δ, the equations have one solution, and
‖Δ‖ ≤ ‖G‖/μ and ‖Δw‖ ≤ ‖G‖/√μ. It is the optimum if every inequality holds with more room than that.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from svm_oracle.engine.backend import scaled_intercepts
from svm_oracle.engine.numbers.bounds import TINY, Bounds
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.correct import least_curvatures
from svm_oracle.engine.proofs.enclose import EnclosedSolution
from svm_oracle.engine.proofs.point import Point, Shifts
from svm_oracle.engine.proofs.refine import Refiner
from svm_oracle.engine.proofs.repair import repair
from svm_oracle.engine.proofs.solution import ExactSolution
from svm_oracle.engine.proofs.start import balanced
from svm_oracle.engine.spaces.linear import LinearFunction
from svm_oracle.problem.clock import tick
from svm_oracle.problem.dual import Dual
from svm_oracle.problem.errors import Undecided

_MOST_STEPS = 6


@dataclass(frozen=True, eq=False)
class SplitSolution(EnclosedSolution):
    """An exact optimum, known to some 30 digits until it is expanded."""

    is_exact = True

    @cached_property
    def expanded(self) -> ExactSolution:
        found = repair(self.point)
        if not isinstance(found, ExactSolution) or found.point.frame is not self.point.frame:
            raise Undecided("The exact solution contradicts its floating-point proof. Please report this.")
        return found

    def settled_excess(self, dual: Dual) -> Bounds:
        excess = super().settled_excess(dual)
        is_clear = np.count_nonzero(excess.value == 0) == len(self.point.frame.basis)
        return excess if is_clear else self.expanded.settled_excess(dual)

    def settled_scores(self) -> Bounds:
        scores = super().settled_scores()
        return scores if scores.value.all() else self.expanded.settled_scores()


def prove_split(start: Point) -> SplitSolution | None:
    """None where the basis is wrong, degenerate or ill-conditioned: that takes exact arithmetic."""
    frame, dual = start.frame, start.dual
    between = (frame.levels > 0) & ((frame.levels < dual.weights) | (dual.kind == "hard"))
    if dual.kind == "squared" or between.any():
        return None
    if not (found := least_curvatures(frame, frame.basis, dual.groups[frame.basis])):
        return None
    curvature = float(found[0].min())  # Δ sums to 0 in each group, so their indicators add nothing
    refiner, point, shifts = Refiner(), balanced(start), tuple(Fraction(0) for _ in dual.totals)
    for step in range(_MOST_STEPS):
        tick(f"refinement {step + 1}")
        if point.frame is not frame:
            return None
        value, radius = point.precise_gradient(frame.basis, shifts)
        residual = Bounds.above(math.hypot(*(np.abs(value) + radius)))
        if residual < 1e-27 * curvature * np.abs(point.values.floats()).min():
            return _checked(point, shifts, Bounds(value, radius), residual, curvature)
        point, shifts = refiner.step(point, shifts, value)
    return None


def _checked(
    point: Point, shifts: Shifts, on_basis: Bounds, residual: float, curvature: float
) -> SplitSolution | None:
    basis = point.frame.basis
    value, radius = point.gradient(shifts)
    value[basis], radius[basis] = on_basis
    # At the optimum the dual's gap is ½‖Δw‖², so this is an enclosure like any other, if the split is right.
    solution = SplitSolution(
        point, shifts, Bounds(value, radius), (residual / math.sqrt(curvature)) ** 2 + TINY
    )
    doubt = solution.optimal_gradient().radius
    doubt = Bounds.above(doubt + residual + doubt[basis].max())  # a basic row's gradient bounds the move of λ
    is_held = np.where(point.can_fall, -value, value) > doubt
    is_held[basis] = np.minimum(point.alpha, point.room)[basis] > Bounds.above(residual / curvature)
    is_proved = point.is_feasible() and is_held.all() and _rounds_alike(solution, residual / curvature)
    return solution if is_proved else None


def _rounds_alike(solution: SplitSolution, alpha_error: float) -> bool:
    """Whether w, b, ρ or ε, α and the objective are known well enough to be correctly rounded as reported."""
    point, function = solution.point, solution.point.function
    assert isinstance(function, LinearFunction)
    moves = np.asarray(abs(function.space.X[point.dual.rows[point.frame.basis]]).sum(axis=0)) > 0
    w_error = Rationals.of(np.where(moves, solution.radius, 0.0))
    w = [function.w - w_error, function.w + w_error]
    alpha = [point.values - Fraction(alpha_error), point.values + Fraction(alpha_error)]
    offsets = [each.outer for each in solution.ends()]
    intervals = [*offsets, solution.objective]
    if len(offsets) == 2:
        (p_low, p_high), (q_low, q_high) = offsets
        half_distance = (q_low - p_high) / 2, (q_high - p_low) / 2
        intervals += [((p_low + q_low) / 2, (p_high + q_high) / 2), half_distance]
        if point.dual.is_divided_by_margin:
            if not (b := scaled_intercepts(*offsets)):
                return False
            w, intervals = [end * (1 / rho) for end in w for rho in half_distance], [*intervals, b]
    return all(float(low) == float(high) for low, high in intervals) and all(
        np.array_equal(first.floats(), other.floats()) for first, *others in (w, alpha) for other in others
    )
