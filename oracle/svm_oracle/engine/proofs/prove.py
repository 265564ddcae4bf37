"""From a guess to a proof of either kind."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from svm_oracle.engine.backend import Overlap, Solution
from svm_oracle.engine.guess.guess import guess
from svm_oracle.engine.guess.zoom import magnified
from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.effort import OBJECTIVE_DIGITS, SCORE_DIGITS, ProofCosts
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
from svm_oracle.problem.arrays import Floats, row_keys
from svm_oracle.problem.clock import tick
from svm_oracle.problem.dual import Dual, dual_of
from svm_oracle.problem.errors import Undecided
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import Proof

MOST_REFINEMENTS = 12
FAIR_DIGITS = 8  # of the objective: where floats prove so many, slower arithmetic is not worth its time


def prove(
    problem: Problem, space: Space, proof: Proof | None, digits: float | None, given: Multipliers | None
) -> Solution | Overlap:
    """What `solve` promises: an exact proof where that is affordable, and else a certified enclosure."""

    def from_guess(dual: Dual, alpha: Floats) -> DualSolution | Ray:
        start = start_of(dual, space, alpha)
        effort = ProofCosts(problem, start.frame)
        if proof == "enclosure" or (proof is None and not effort.can_be_exact):
            return _enclosure(start, effort, digits)
        return (prove_split(start) if effort.is_worth_deferring else None) or repair(start)

    return proved(problem, space, partial(guess, start=given), from_guess)


def proved(
    problem: Problem,
    space: Space,
    guessed: Callable[[Dual, Space], Floats],
    from_guess: Callable[[Dual, Floats], DualSolution | Ray],
) -> Solution | Overlap:
    dual = dual_of(problem)
    if dual.kind == "hard" and space.separates_distinct_rows and (twins := _opposite_twins(problem, dual)):
        return _overlap(dual, twins)
    tick("guessing the support vectors")
    found = from_guess(dual, guessed(dual, space))
    if isinstance(found, Ray):
        return _overlap(dual, found)
    if space.ridge:
        require_slight_ridge(problem, found, space.ridge)
    return found


def meaningful(found: EnclosedSolution | None, problem: Problem) -> EnclosedSolution:
    if found is None or not _says_something(found):
        raise Undecided(f"The problem is too ill-conditioned for an enclosure. {_advice(problem)}")
    return found


def _advice(problem: Problem, last: str = "rescale X") -> str:
    """What makes the multipliers smaller beside f, of the parameters that this problem has."""
    remedies = {"C": "lower C", "nu": "raise nu"}
    first = next(remedy for name, remedy in remedies.items() if name in problem.parameters)
    first = "use a finite C" if problem.is_hard_margin else first
    return f"{first[0].upper()}{first[1:]}, or {last}."


def _overlap(dual: Dual, ray: Ray) -> Overlap:
    """The weights of each class add up to 1. With no intercept, those of both do."""
    weights = ray.direction * ((2 if dual.totals or dual.constant else 1) / ray.direction.sum())
    pairs = zip(dual.rows[ray.variables].tolist(), weights.fractions(), strict=True)
    return {row: weight for row, weight in sorted(pairs) if weight}


def require_slight_ridge(problem: Problem, found: DualSolution, ridge: float) -> None:
    """The optimum of K + τI stands in for that of K only while τ barely shows in the scores."""
    dual = found.point.dual
    spread = np.ptp(dual.targets) / 2 if dual.totals else 0  # a free intercept takes up what targets share
    if ridge * found.point.alpha.max() > 1e-3 * (spread or found.natural_size):
        raise Undecided(
            f"The precomputed kernel is positive semidefinite only with {ridge:.2g} added to its diagonal, "
            "and here that would decide the answer. "
            + _advice(problem, "give the features and a kernel by name")
        )


def start_of(dual: Dual, space: Space, alpha: Floats) -> Point:
    if not (clearer := magnified(dual, space, alpha)):
        return starting_point(dual, space, alpha)
    start = starting_point(dual, clearer, guess(dual, clearer))
    return Point(replace(start.frame, space=space), start.values)


def _enclosure(start: Point, effort: ProofCosts, digits: float | None) -> EnclosedSolution | Ray:
    """Each way costs more than the one before, and is taken only if that one fell short."""
    wanted = digits or (SCORE_DIGITS if effort.refines_quickly else None)
    best = _refined_to(start, effort, wanted)
    if wanted is None and not _is_enough(best, None, FAIR_DIGITS) and effort.can_refine_precisely:
        wanted = OBJECTIVE_DIGITS
        best = _refined_to(start, effort, wanted) or best
    if best is None or (effort.can_fall_back_on_exact and not _is_enough(best, wanted, FAIR_DIGITS)):
        found = around_exact_optimum(start, effort, wanted)
        if isinstance(found, Ray):
            return found
        best = found or best
    best = meaningful(best, effort.problem)
    if digits and not _is_enough(best, digits):
        raise Undecided(f"Only {best.score_digits:.1f} of {digits:g} digits were proved. Ask for fewer.")
    return best


def _is_enough(
    solution: EnclosedSolution | None, wanted: float | None, of_objective: float = OBJECTIVE_DIGITS
) -> bool:
    """`wanted` is digits of the scores. Without it, those of the objective count."""
    if solution is None:
        return False
    if wanted:
        return solution.score_digits >= wanted
    return solution.objective_digits >= of_objective and _says_something(solution)


def _says_something(solution: EnclosedSolution) -> bool:
    """Where f is divided by ρ, the objective is not enough: ρ must be told from 0."""
    is_scaled = solution.point.dual.is_divided_by_margin
    return solution.score_digits >= 1 or (solution.objective_digits >= 1 and not is_scaled)


def _refined_to(start: Point, effort: ProofCosts, wanted: float | None) -> EnclosedSolution | None:
    return refined(start, effort, wanted is not None, partial(_is_enough, wanted=wanted), wanted or 0)


def refined(
    start: Point,
    effort: ProofCosts,
    precise: bool,
    is_enough: Callable[[EnclosedSolution], bool],
    digits: float = 0,
) -> EnclosedSolution | None:
    """The tightest enclosure that Newton steps give, on residuals to many bits if `precise`."""
    refiner, best = Refiner(), None
    point, shifts = balanced(start), tuple(Fraction(0) for _ in start.dual.totals)
    for step in range(MOST_REFINEMENTS + int(digits) // 4):
        tick(f"refinement {step + 1}")
        state = enclosed(point, shifts, precise and step > 0)
        if step:
            gap_before = best.gap if best else math.inf
            if (solution := bounded(state, precise, effort)) and solution.gap < gap_before:
                best = solution
            is_stuck = best is not None and best.gap > gap_before / 2
            if (best and is_enough(best)) or (is_stuck and not precise and step > 3):
                break
            point = with_violators(state)
        point, shifts = refiner.step(point, shifts, state.gradient.value[point.frame.basis])
    return best


def around_exact_optimum(
    start: Point, effort: ProofCosts, wanted: float | None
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
        best = bounded(enclosed(start, found.shifts, True), True, effort) or best
        if _is_enough(best, wanted):
            break
    return best


def bounded(
    state: EnclosedSolution, precise: bool, effort: ProofCosts | None = None
) -> EnclosedSolution | None:
    """The solution with each λ in the middle of its interval, unless the gap is infinite."""
    if (shifts := _centered(state)) != state.shifts:
        state = enclosed(state.point, shifts, precise)
    state = with_margins_met(state, precise)
    worth = effort.objective_digits_worth(precise) if effort else 0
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
