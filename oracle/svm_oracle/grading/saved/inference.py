"""The parameters that model files leave out: C, class weights, ν and ε."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from svm_oracle.engine.solve import approximate
from svm_oracle.formats.models.saved import SavedFunction
from svm_oracle.grading.measure.error import best_constant
from svm_oracle.grading.measure.expected import SMALLEST_SCALE
from svm_oracle.problem.answer import Model
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.precision import printed
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.work import Budget, Exhausted

NOISE = 1e-7  # of an approximate solve
MOST_WORK = 2e9  # for the twenty or so solves that find C. Each stage of one counts as a pass over X
MANY_ENTRIES, MANY_FEATURES = 1.5e6, 300  # from either on, those solves are too slow to spend freely


@dataclass(frozen=True)
class Bound:
    """The largest coefficient of a class."""

    size: float
    is_repeated: bool  # in one function, which shows that it is at its bound


def class_bounds(functions: Sequence[SavedFunction], weigh: Callable[[Any], float]) -> dict[Any, Bound]:
    """By label, with each class's weight divided out."""
    sizes: dict[Any, list[Floats]] = {}
    for function in functions:
        assert function.coefficients is not None
        for side, label in zip((1, -1), function.labels or (None, None), strict=True):
            own = side * function.coefficients
            sizes.setdefault(label, []).append(own[own > 0] / (weigh(label) or math.inf))
    tops = {label: float(max(each.max(initial=0) for each in parts)) for label, parts in sizes.items()}
    return {
        label: Bound(top, any((each == top).sum() > 1 for each in sizes[label]))
        for label, top in tops.items()
    }


def shown_bound(coefficients: Floats) -> float | None:
    """Where several coefficients stop at the largest size, that is their bound."""
    top = float(np.abs(coefficients).max(initial=0))
    return top if np.count_nonzero(np.abs(coefficients) == top) > 1 else None


def nu_of(function: SavedFunction, problem: Problem) -> float:
    """The multipliers sum to ν times the sum of their bounds. For ν-SVC, both are divided by ρ."""
    if function.coefficients is None:
        raise InputError("nu cannot be inferred from w and b. Pass --nu.")
    sizes = np.abs(function.coefficients)
    bound = problem.parameters.get("C", 1.0)
    if problem.task_type.divides_by_rho:
        bound = sizes.max(initial=0) / problem.weights.max()
    return min(1.0, printed(sizes.sum() / (bound * problem.weights.sum()), 12)) if sizes.any() else problem.nu


def epsilon_of(function: SavedFunction, problem: Problem, scores: Floats, tolerance: float) -> float:
    """The support vectors are the rows farthest from f, and the nearest of them is on the tube's edge."""
    if function.coefficients is None:  # w does not show it, so the default stands
        return problem.epsilon
    misses, sizes = np.sort(np.abs(problem.y - scores))[::-1], np.abs(function.coefficients)
    if not 0 < len(sizes) <= problem.n:
        return printed(misses[0], 12)
    bounded = np.count_nonzero(sizes >= problem.C)
    # With no free support vector, the edge is anywhere up to the next row.
    edge = misses[bounded : len(sizes)] if bounded < len(sizes) else np.append(misses, 0)[bounded - 1 :][:2]
    low, high = edge.min(), edge.max()
    slack = 1e-9 * high + min(tolerance * high, 1e-3) * (bounded < len(sizes))
    return next(each for each in (0.0, *_roundings((low + high) / 2)) if low - slack <= each <= high + slack)


def fitted_C(problem: Problem, model: Model, scores: Floats, tolerance: float) -> float:
    """The C whose optimum is nearest to these scores, rounded as far as the fit allows."""
    try:
        with Budget(MOST_WORK).solving(problem.X.size):
            return _nearest_C(problem, model, scores, tolerance)
    except Exhausted:
        raise Undecided(
            "The file does not record C, and the problem is too large to infer it. Pass it with -C."
        ) from None


def _nearest_C(problem: Problem, model: Model, scores: Floats, tolerance: float) -> float:
    unit = np.clip(np.ptp(scores) / 2, SMALLEST_SCALE, 1) * np.maximum(1, np.abs(scores))

    @cache
    def distance(C: float) -> float:
        optimal = approximate(replace(problem, C=C)).decision_function(problem.X)
        shift = best_constant(scores - optimal, unit) if problem.intercept == "free" else 0.0
        return max(NOISE, float((np.abs(scores - optimal - shift) / unit).max()))

    is_large = problem.n * problem.d > MANY_ENTRIES or min(problem.n, problem.d) > MANY_FEATURES
    if is_large and (C := _stationary_C(problem, model, scores)) and distance(C) <= tolerance:
        return C
    if distance(1.0) <= max(NOISE, tolerance / 10):
        return 1.0
    best = _minimum(distance, _walk(distance, 1 if is_large else 3), tolerance)
    allowed = 2 * distance(best) if distance(best) > tolerance else min(2 * distance(best), tolerance)
    return next(C for C in _roundings(best) if distance(C) <= max(allowed, 2 * NOISE))


def _stationary_C(problem: Problem, model: Model, scores: Floats) -> float | None:
    """With no solve: the squared hinge's optimum gains nothing by scaling f, so ‖w‖² = 2C Σ sᵢξᵢyᵢf(xᵢ)."""
    if problem.loss != "squared_hinge" or not problem.is_classification:
        return None
    margins = problem.signs * scores
    pull = float(2 * problem.weights @ (np.maximum(0, 1 - margins) * margins))
    in_b = model.b / problem.intercept_scaling if problem.intercept == "penalized" else 0.0
    C = float(model.w @ model.w + in_b * in_b) / pull if pull > 0 else 0.0
    return next(each for each in _roundings(C) if abs(each / C - 1) < 0.03) if 1e-12 < C < 1e12 else None


def _walk(distance: Callable[[float], float], reach: int) -> float:
    """The best power of 10. The range grows while its ends are as good as any."""
    powers = list(range(-reach, reach + 1))
    for _ in range(2 * (12 - reach)):
        least = min(distance(10.0**power) for power in powers)
        ends = [(end, side) for end, side in ((min(powers), -1), (max(powers), 1)) if abs(end) < 12]
        powers += [
            end + side for end, side in ends if distance(10.0**end) <= least < distance(10.0 ** (end - side))
        ]
    return min(
        (10.0**power for power in sorted(powers, key=abs)), key=lambda C: round(math.log(distance(C)), 3)
    )


def _minimum(distance: Callable[[float], float], near: float, tolerance: float) -> float:
    from scipy.optimize import minimize_scalar

    options = {"xatol": max(NOISE, min(1e-3, tolerance / 10)), "maxiter": 40}
    found = minimize_scalar(lambda power: distance(near * 10**power), bounds=(-1, 1), options=options)
    return min(near, float(near * 10**found.x), key=distance)


def _roundings(number: float) -> Iterator[float]:
    """What a person may have typed, likeliest first."""
    if number > 0:
        yield from (10.0 ** round(math.log10(number)), printed(number, 1), 2.0 ** round(math.log2(number)))
    yield from (printed(number, digits) for digits in range(2, 18))
