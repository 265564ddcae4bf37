"""From a guess to a proof of either kind."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from svm_oracle.engine.backend import Overlap, Solution
from svm_oracle.engine.guess.guess import guess
from svm_oracle.engine.guess.zoom import magnified
from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.effort import Effort
from svm_oracle.engine.proofs.enclose import EnclosedSolution, enclosed, with_margins_met
from svm_oracle.engine.proofs.ends import reach
from svm_oracle.engine.proofs.point import Point, Shifts
from svm_oracle.engine.proofs.refine import Refiner, with_violators
from svm_oracle.engine.proofs.repair import Ray, repair
from svm_oracle.engine.proofs.solution import DualSolution
from svm_oracle.engine.proofs.split import prove_split
from svm_oracle.engine.proofs.start import balanced, starting_point
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import row_keys
from svm_oracle.problem.clock import tick
from svm_oracle.problem.dual import Dual, dual_of
from svm_oracle.problem.errors import Undecided
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import Proof

SCORE_DIGITS = 13  # by default, where that is quick
OBJECTIVE_DIGITS = 10  # elsewhere
MOST_REFINEMENTS = 12


def prove(
    problem: Problem, space: Space, proof: Proof | None, digits: float | None, given: Multipliers | None
) -> Solution | Overlap:
    dual = dual_of(problem)
    if dual.kind == "hard" and space.separates_distinct_rows and (twins := _opposite_twins(problem, dual)):
        return _overlap(dual, twins)
    tick("guessing the support vectors")
    start = _guessed_start(dual, space, given)
    effort = Effort(problem, start.frame)
    found: DualSolution | Ray
    if proof == "enclosure" or (proof is None and not effort.can_be_exact):
        found = _enclosure(start, effort, digits)
    else:
        found = (prove_split(start) if effort.is_worth_deferring else None) or repair(start)
    if isinstance(found, Ray):
        return _overlap(dual, found)
    if space.ridge:
        _require_slight_ridge(found, space.ridge)
    return found


def prove_cheaply(
    problem: Problem, space: Space, digits: float, given: Multipliers | None
) -> Solution | Overlap:
    dual = dual_of(problem)
    if dual.kind == "hard" or space.ridge or problem.n <= 150:
        return prove(problem, space, None, None, given)
    start = _guessed_start(dual, space, given)
    effort = Effort(problem, start.frame)
    best = _refined(start, effort, None)
    if best is None or not _says_something(best):
        return prove(problem, space, None, None, given)
    return refine(problem, best, digits)


def refine(problem: Problem, found: Solution, digits: float) -> Solution:
    assert isinstance(found, EnclosedSolution)
    effort = Effort(problem, found.point.frame)
    if found.score_digits >= digits or not effort.can_refine_precisely:
        return found
    finer = _refined(found.point, effort, digits)
    return finer if finer and finer.gap < found.gap else found


def _overlap(dual: Dual, ray: Ray) -> Overlap:
    """The weights of each class add up to 1. With no intercept, those of both do."""
    weights = ray.direction * ((2 if dual.totals or dual.constant else 1) / ray.direction.sum())
    pairs = zip(dual.rows[ray.variables].tolist(), weights.fractions(), strict=True)
    return {row: weight for row, weight in sorted(pairs) if weight}


def _require_slight_ridge(found: DualSolution, ridge: float) -> None:
    """The optimum of K + τI stands in for that of K only while τ barely shows in the scores."""
    dual = found.point.dual
    spread = np.ptp(dual.targets) / 2 if dual.totals else 0  # a free intercept takes up what targets share
    if ridge * found.point.alpha.max() > 1e-3 * (spread or found.natural_size):
        raise Undecided(
            f"The precomputed kernel is positive semidefinite only with {ridge:.2g} added to its diagonal, "
            "and here that would decide the answer. Lower C, or give the features and a kernel by name."
        )


def _guessed_start(dual: Dual, space: Space, given: Multipliers | None) -> Point:
    alpha = guess(dual, space, given)
    if not (clearer := magnified(dual, space, alpha)):
        return starting_point(dual, space, alpha)
    start = starting_point(dual, clearer, guess(dual, clearer))
    return Point(replace(start.frame, space=space), start.values)


def _enclosure(start: Point, effort: Effort, digits: float | None) -> EnclosedSolution | Ray:
    """Each way costs more than the one before, and is taken only if that one fell short."""
    wanted = digits or (SCORE_DIGITS if effort.refines_quickly else None)
    best = _refined(start, effort, wanted)
    if wanted is None and not _is_enough(best, None) and effort.can_refine_precisely:
        wanted = OBJECTIVE_DIGITS
        best = _refined(start, effort, wanted) or best
    if best is None or (effort.can_fall_back_on_exact and not _is_enough(best, wanted)):
        found = _around_exact_optimum(start, effort, wanted)
        if isinstance(found, Ray):
            return found
        best = found or best
    if best is None or not _says_something(best):
        raise Undecided(
            "The problem is too ill-conditioned for an enclosure. Lower C, raise nu, or rescale X."
        )
    if digits and not _is_enough(best, digits):
        raise Undecided(f"Only {best.score_digits:.1f} of {digits:g} digits were proved. Ask for fewer.")
    return best


def _is_enough(solution: EnclosedSolution | None, wanted: float | None) -> bool:
    """`wanted` is digits of the scores. Without it, those of the objective count."""
    if solution is None:
        return False
    if wanted:
        return solution.score_digits >= wanted
    return solution.objective_digits >= OBJECTIVE_DIGITS and _says_something(solution)


def _says_something(solution: EnclosedSolution) -> bool:
    """Where f is divided by ρ, the objective is not enough: ρ must be told from 0."""
    is_scaled = solution.point.dual.is_divided_by_margin
    return solution.score_digits >= 1 or (solution.objective_digits >= 1 and not is_scaled)


def _refined(start: Point, effort: Effort, wanted: float | None) -> EnclosedSolution | None:
    """The tightest enclosure that Newton steps give: to many bits if digits of the scores are wanted."""
    refiner, best, precise = Refiner(), None, wanted is not None
    point, shifts = balanced(start), tuple(Fraction(0) for _ in start.dual.totals)
    for step in range(MOST_REFINEMENTS + int(wanted or 0) // 4):
        tick(f"refinement {step + 1}")
        state = enclosed(point, shifts, precise and step > 0)
        if step:
            gap_before = best.gap if best else math.inf
            if (solution := _bounded(state, effort, precise)) and solution.gap < gap_before:
                best = solution
            is_stuck = best is not None and best.gap > gap_before / 2
            if _is_enough(best, wanted) or (is_stuck and not precise and step > 3):
                break
            point = with_violators(state)
        point, shifts = refiner.step(point, shifts, state.gradient.value[point.frame.basis])
    return best


def _around_exact_optimum(
    start: Point, effort: Effort, wanted: float | None
) -> EnclosedSolution | Ray | None:
    """Where floats cannot refine, exact steps can: for RBF, on kernel values that are rounded ever less."""
    best = None
    for bits in (None,) if effort.problem.kernel_type.is_rational else (192, 400, 1000):
        if bits:
            start = starting_point(start.dual, space_of(effort.problem, bits), start.alpha)
        found = repair(start)
        if isinstance(found, Ray):
            return found
        start = found.point
        best = _bounded(enclosed(start, found.shifts, True), effort, True) or best
        if _is_enough(best, wanted):
            break
    return best


def _bounded(state: EnclosedSolution, effort: Effort, precise: bool) -> EnclosedSolution | None:
    """The solution with each λ in the middle of its interval, unless the gap is infinite."""
    if (shifts := _centered(state)) != state.shifts:
        state = enclosed(state.point, shifts, precise)
    state = with_margins_met(state, precise)
    worth = (
        SCORE_DIGITS if effort.is_tiny else OBJECTIVE_DIGITS * (precise and effort.can_have_precise_objective)
    )
    return replace(state, objective_digits_worth=worth) if state.gap < math.inf else None


def _centered(state: EnclosedSolution) -> Shifts:
    point, value = state.point, state.gradient.value
    shifts = list(state.shifts)
    for group in range(len(shifts)):
        if not point.is_free[point.dual.groups == group].any():
            down, up = (reach(point, Bounds(value, np.zeros_like(value)), group, way) for way in (-1, 1))
            shifts[group] += Fraction((up - down) / 2)
    return tuple(shifts)


def _opposite_twins(problem: Problem, dual: Dual) -> Ray | None:
    """Identical rows with opposite labels: the only overlap where the kernel separates all others."""
    first: dict[bytes, int] = {}
    for variable, key in enumerate(row_keys(problem.X[dual.rows])):
        twin = first.setdefault(key, variable)
        if dual.signs[twin] != dual.signs[variable]:
            return Ray(np.array([twin, variable]), Rationals.of(np.ones(2)))
    return None
