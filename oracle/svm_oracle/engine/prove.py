"""From a guess to a proof of either kind."""

import math
from fractions import Fraction

import numpy as np

from svm_oracle.engine.enclose import Enclosed, Refiner, enclosed, with_margins_met
from svm_oracle.engine.equations import is_narrow
from svm_oracle.engine.intervals import reaches
from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.numbers.products import BITS, digits
from svm_oracle.engine.point import Frame, Point, Shifts
from svm_oracle.engine.repair import Optimum, Ray, repair
from svm_oracle.engine.solution import EnclosedSolution, ExactSolution
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.start import balanced
from svm_oracle.engine.watch import tick
from svm_oracle.problem.problem import Problem

# Each is a few seconds of work.
MOST_EXACT_WORK = 5e9  # equations³ × the bits of an entry
MOST_KERNEL_VALUES = 250_000  # to many bits
DEFAULT_DIGITS, OBJECTIVE_DIGITS = 13, 10
MOST_REFINEMENTS = 12


def prove_exactly(start: Point) -> ExactSolution | Ray:
    found = repair(start)
    return ExactSolution(found.point, found.shifts) if isinstance(found, Optimum) else found


def is_exact_cheap(problem: Problem, frame: Frame) -> bool:
    rows = frame.dual.rows[frame.basis]
    bits = BITS * len(digits(problem.X[rows[:50]])[0]) if len(rows) else 0
    bits *= {"linear": 2, "poly": 2 * problem.degree, "precomputed": 1, "rbf": 3}[problem.kernel]
    if is_narrow(frame):
        return max(problem.d**3, 200 * len(rows) * problem.d) * bits <= MOST_EXACT_WORK
    return len(rows) ** 3 * bits <= MOST_EXACT_WORK and _is_small(frame, len(rows) + len(frame.support))


def prove_enclosure(start: Point, wanted: float | None) -> EnclosedSolution | None:
    """The tightest enclosure that refinement gives, stopping at the wanted digits of the scores.

    By default those are DEFAULT_DIGITS where that is cheap. Elsewhere the digits of the objective decide.
    """
    frame = start.frame
    precise = _is_small(frame, len(frame.basis)) or wanted is not None
    precise_objective = _is_small(frame, len(frame.basis) + len(frame.support))
    refiner, best = Refiner(), None
    point, shifts = balanced(start), tuple(Fraction(0) for _ in frame.dual.totals)
    for step in range(MOST_REFINEMENTS + int(wanted or 0) // 4):
        tick(f"refinement {step + 1}")
        state = enclosed(point, shifts, precise and step > 0)
        if step:
            solution = bounded(state, precise, precise_objective)
            is_stuck = best is not None and solution is not None and solution.state.gap > best.state.gap / 2
            if solution and (best is None or solution.state.gap < best.state.gap):
                best = solution
            if best and (is_enough(best, wanted, precise) or (is_stuck and not precise and step > 3)):
                break
        point, shifts = refiner.step(state)
    return best


def bounded(state: Enclosed, precise: bool, precise_objective: bool) -> EnclosedSolution | None:
    """The solution with λ in the middle of its interval, unless the gap is infinite."""
    if (shifts := _centered(state)) != state.shifts:
        state = enclosed(state.point, shifts, precise)
    state = with_margins_met(state, precise)
    return EnclosedSolution(state, precise_objective) if state.gap < math.inf else None


def is_enough(solution: EnclosedSolution, wanted: float | None, precise: bool) -> bool:
    if precise:
        return solution.score_digits >= (wanted or DEFAULT_DIGITS)
    return solution.objective_digits >= OBJECTIVE_DIGITS


def _centered(state: Enclosed) -> Shifts:
    point, value = state.point, state.gradient.value
    is_pinned = point.can_fall & point.can_rise
    shifts = list(state.shifts)
    for group in range(len(shifts)):
        if not is_pinned[point.dual.groups == group].any():
            down, up = reaches(point, Bounds(value, np.zeros_like(value)), group)
            shifts[group] += Fraction((up - down) / 2)
    return tuple(shifts)


def _is_small(frame: Frame, rows: int) -> bool:
    """Whether scores of so many rows are cheap to have to many bits."""
    support = len(frame.basis) + len(frame.support)
    return isinstance(frame.space, LinearSpace) or rows * support <= MOST_KERNEL_VALUES
