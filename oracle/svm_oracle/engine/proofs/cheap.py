"""Proving only as many digits as a verdict needs. Each way is taken only if the one before fell short."""

from fractions import Fraction
from functools import partial

import numpy as np

from svm_oracle.engine.backend import Overlap, Solution
from svm_oracle.engine.guess.guess import guess
from svm_oracle.engine.proofs.correct import corrected
from svm_oracle.engine.proofs.effort import ProofCosts, is_tiny
from svm_oracle.engine.proofs.enclose import EnclosedSolution, enclosed
from svm_oracle.engine.proofs.point import Point
from svm_oracle.engine.proofs.prove import (
    around_exact_optimum,
    bounded,
    meaningful,
    proved,
    refined,
    require_slight_ridge,
    start_of,
)
from svm_oracle.engine.proofs.repair import Ray, repair
from svm_oracle.engine.proofs.singular import anchored, at_zero, within_ridge
from svm_oracle.engine.proofs.solution import DualSolution
from svm_oracle.engine.proofs.start import balanced, starting_point
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.dual import Dual
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem

SPARE_DIGITS = 2  # a first proof may lack so many, where they would take slow arithmetic


def prove_cheaply(
    problem: Problem, space: Space, digits: float, given: Multipliers | None
) -> Solution | Overlap:
    """The guess as it stands is often enough, at the cost of one pass over its kernel values."""

    def from_guess(dual: Dual, alpha: Floats) -> DualSolution | Ray:
        best = None
        if not is_tiny(problem):
            point = balanced(starting_point(dual, space, alpha, with_basis=False))
            state = bounded(_with_fitted_shifts(point), precise=False)
            if state and space.ridge and dual.kind == "box":  # before any time is spent on the proof
                require_slight_ridge(problem, state, space.ridge)
            best = _tightened(state, digits) if state and (state.is_settled or space.ridge) else None
            if best and _reaches(best, digits - SPARE_DIGITS):
                return best
            if state and _is_lost_in_rounding(state):
                return state
            best = best if state and state.is_settled else None
        start = start_of(dual, space, alpha)
        effort = ProofCosts(problem, start.frame)
        if effort.is_exact_at_once:
            return repair(start)
        best = best or _tightened(refined(start, effort, False, lambda found: found.is_settled), digits)
        if best and _reaches(best, digits - SPARE_DIGITS):
            return best
        return _beyond_floats(start, effort, digits, best, insist=False)

    return proved(problem, space, partial(guess, start=given, any_optimum=not is_tiny(problem)), from_guess)


def refine(problem: Problem, found: Solution, digits: float) -> Solution:
    """A proof of so many digits of the scores, or of as many as are affordable."""
    assert isinstance(found, EnclosedSolution)
    if (best := _tightened(found, digits)) and _reaches(best, digits):
        return best
    start = starting_point(found.point.dual, found.point.frame.space, found.point.alpha)
    finer = _beyond_floats(start, ProofCosts(problem, start.frame), digits, best, insist=True)
    return found if isinstance(finer, Ray) else finer


def _beyond_floats(
    start: Point, effort: ProofCosts, digits: float, best: EnclosedSolution | None, *, insist: bool
) -> DualSolution | Ray:
    """Newton steps on residuals to many bits, and then exact steps."""
    if effort.can_refine_precisely or (insist and effort.can_refine_slowly):
        finer = refined(start, effort, True, partial(_reaches, digits=digits), digits)
        best = _narrower(best, _tightened(finer, digits))
    if best is None or (effort.can_fall_back_on_exact and not _reaches(best, digits)):
        if effort.problem.kernel_type.is_rational:
            return repair(start)
        found = around_exact_optimum(start, effort, digits)
        if isinstance(found, Ray):
            return found
        best = _narrower(best, found)
    # However wide it is, it may decide a verdict, unless it takes a ρ for 0 that is not.
    if best and (_reaches(best, 1) or not start.dual.is_divided_by_margin):
        return best
    return meaningful(best, effort.problem)


def _reaches(found: EnclosedSolution, digits: float) -> bool:
    dual, unit = found.point.dual, 0.0
    if dual.is_divided_by_margin:  # ρ must be told from 0, or else be shown to be lost
        if found.is_lost_in_ridge:
            return True
        digits = max(digits, 1)
    elif sum(dual.totals):  # with one class, f may be 0 at every row: its unit is ρ, or what a row adds to g
        unit = found.natural_size if found.is_lost_in_ridge else abs(float(found.shifts[0]))
    return found.score_digits >= digits or found.digits_by_row(unit) >= digits


def _tightened(found: EnclosedSolution | None, digits: float) -> EnclosedSolution | None:
    if found is None or found.uncorrected:
        return found
    for tighten in (
        (at_zero, within_ridge, anchored, corrected) if found.point.frame.space.ridge else (corrected,)
    ):
        if not _reaches(found, digits):
            found = tighten(found)
    return found


def _is_lost_in_rounding(found: EnclosedSolution) -> bool:
    """Whether ν-SVC's ‖w‖² may be all rounding. Its dual minimizes that, so the optimal w is shorter yet."""
    if not found.point.dual.is_divided_by_margin:
        return False
    norm_squared, error = found.point.function.norm_squared(precise=False)
    return norm_squared < error


def _narrower(*found: EnclosedSolution | None) -> EnclosedSolution | None:
    return min(filter(None, found), key=lambda each: each.gap, default=None)


def _with_fitted_shifts(point: Point) -> EnclosedSolution:
    """Each λ is the one that its free variables ask for."""
    dual, zeros = point.dual, tuple(Fraction(0) for _ in point.dual.totals)
    asked = np.nan_to_num(-dual.signs * point.gradient(zeros).value)
    free = [asked[point.is_free & (dual.groups == group)] for group in range(len(zeros))]
    return enclosed(point, tuple(Fraction(np.median(each) if len(each) else 0) for each in free), False)
