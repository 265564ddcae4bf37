"""A last test of a reference against its problem, in plain floats and with none of the proof's arithmetic.

It proves nothing. It turns a slip in the engine, or in a library under it, from a wrong answer into an error.
The engine's g is recomputed from the multipliers at a few rows. Then the primal and the dual value are worked
out from g at all rows, and they must agree with each other and with the objective.
What overflows floats is not tested.
"""

import math
from contextlib import suppress

import numpy as np

from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.piecewise.reference import PiecewiseReference
from svm_oracle.engine.reference import Reference, failed_test
from svm_oracle.problem.arrays import Floats, Indices, dense, entries, squared_lengths
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kkt import variant_value
from svm_oracle.problem.problem import Problem

SAMPLED_ROWS = 16
_SMALL = 2**16  # entries, which are sooner filled in than handled as sparse
SHARE = 1e-9  # of the terms of a sum: more than the rounding of a million of them
FLOOR = 1e-200  # more than any C can make of an underflow


def audited(ref: Reference) -> Reference:
    """The reference, with the range that it holds its objective to."""
    problem = ref.problem
    if isinstance(ref, PiecewiseReference):
        with suppress(OverflowError), np.errstate(all="ignore"):
            _check_variant(ref)
        return ref
    if ref.overlap is not None:
        beta = np.zeros(problem.n)
        beta[list(ref.overlap)] = list(map(float, ref.overlap.values()))
        _require_near("the overlap's weights", np.abs(beta).sum(), 1 if problem.intercept == "none" else 2)
        _check_scores(ref, beta * problem.signs, Bounds(*np.zeros((2, problem.n))))
        return ref
    with suppress(InputError):  # which a number beyond the range of floats raises
        scale = (ref.rho or 1.0) if problem.task_type.divides_by_rho and ref.has_scores else 1.0
        beta, g = ref.dual_coef * scale, ref.proved.found.scores()
        _check_multipliers(problem, beta)
        if ref.w is None:
            _check_scores(ref, beta, g)
        else:
            _check_w(problem, beta, g, ref.w * scale)
        # It is set in place, since a copy would have to work out its floats again.
        object.__setattr__(ref, "objective_range", _objective_range(ref, beta, g, ref.b * scale))
        if problem.kernel_type.has_w:  # with a kernel the objective is costly, and is tested on first use
            float(ref.objective)
    return ref


def _check_variant(ref: PiecewiseReference) -> None:
    """Both objectives, from the reported w, b and multipliers, and the problem as it was stated."""
    problem, beta, alpha, prices = ref.problem, ref.dual_coef, ref.alpha, _prices(ref.problem)
    X, l1, B = problem.X, problem.l1_share, problem.constant_feature
    lowest, highest = map(float, ref.objective_bounds)
    sizes = (abs(X) @ np.abs(ref.w).T + np.abs(ref.b)).reshape(problem.n, -1).sum(axis=1)
    sizes += np.abs(problem.y) + problem.epsilon if problem.is_regression else 1
    of_losses = len(np.atleast_2d(ref.w)) * prices @ sizes ** (1 if problem.loss == "hinge" else 2)
    _require_near("the objective", variant_value(problem, ref.w, ref.b), highest, of_losses)

    alpha = alpha.reshape(problem.n, -1)
    if problem.loss == "hinge":
        spent = alpha.sum(axis=1) if problem.multiclass == "crammer-singer" else alpha.max(axis=1)
        _require_near("the bounds on alpha", spent, np.minimum(spent, prices))
    z, terms = X.T @ beta, abs(X).T @ np.abs(beta)
    if problem.intercept == "free":
        _require_near("the balance of alpha", beta.sum(axis=0), 0, alpha.sum())
    elif problem.intercept == "penalized":
        z, terms = np.append(z, B * beta.sum(axis=0)), np.append(terms, B * np.abs(beta).sum(axis=0))
    least, most = (np.maximum(np.abs(z) + side * SHARE * terms - l1, 0) for side in (-1, 1))
    gains = problem.y * beta - problem.epsilon * alpha[:, 0] if problem.is_regression else alpha
    value, doubt = gains.sum(), SHARE * np.abs(gains).sum()
    if l1 == 1:
        _require_near("the pull on w", least, 0)
    else:
        value -= np.sum(least**2) / (2 * (1 - l1))
        doubt += np.sum(most**2 - least**2) / (2 * (1 - l1))
    if problem.loss != "hinge":
        value -= np.sum(alpha[prices > 0] ** 2 / prices[prices > 0, None]) / 4
    _require_near("the dual value", value, lowest, doubt=2 * doubt + 2 * (highest - lowest))


def _sample(problem: Problem) -> Indices:
    kept = np.flatnonzero(problem.weights)
    return kept[:: math.ceil(len(kept) / SAMPLED_ROWS)]


def _check_w(problem: Problem, beta: Floats, g: Bounds, w: Floats) -> None:
    X, rows = dense(problem.X) if problem.n * problem.d <= _SMALL else problem.X, _sample(problem)
    largest = max(entries(X).max(initial=0), -entries(X).min(initial=0))
    _require_near("w", w, X.T @ beta, largest * np.abs(beta).sum())
    some = X[rows]
    _require_near("the scores", g.value[rows], some @ w, abs(some) @ np.abs(w), g.radius[rows])


def _check_multipliers(problem: Problem, beta: Floats) -> None:
    alpha, upper = np.abs(beta), _prices(problem)
    if not problem.is_regression:
        _require_near("the signs of alpha", beta * problem.directions, alpha)
    if problem.loss == "hinge" and not problem.is_hard_margin:
        _require_near("the bounds on alpha", alpha, np.minimum(alpha, upper))
    if problem.intercept == "free" and problem.task_type.has_y:
        _require_near("the balance of alpha", beta.sum(), 0, alpha.sum())
    if problem.task_type.has_nu and not problem.is_regression:
        _require_near("the sum of alpha", alpha.sum(), problem.nu * upper.sum())


def _check_scores(ref: Reference, beta: Floats, g: Bounds) -> None:
    problem, support = ref.problem, np.flatnonzero(beta)
    rows = _sample(problem)
    X, beta = problem.X[rows], beta[support]
    kernel = problem.kernel_type
    values = problem.kernel_values(X, support) + ref.ridge * (rows[:, None] == support)
    if kernel.formula is None:
        sizes = np.abs(values)
    elif kernel.is_radial:
        sizes = 1 + problem.gamma * (squared_lengths(X)[:, None] + squared_lengths(problem.X[support]))
    else:
        sizes = kernel.formula(dense(abs(X) @ abs(problem.X[support]).T), **problem.kernel_parameters)
    _require_near("the scores", g.value[rows], values @ beta, sizes @ np.abs(beta), g.radius[rows])


def _objective_range(ref: Reference, beta: Floats, g: Bounds, b: float) -> tuple[float, float]:
    """From the dual value to the primal value, which must be as close as the proof says."""
    problem, alpha, prices = ref.problem, np.abs(beta), _prices(ref.problem)
    budget = problem.nu * prices.sum()
    gap = ref.enclosure.found.expanded.radius**2 / 2 if ref.enclosure else 0.0  # at the point's own w
    half_norm = float(beta @ g.value) / 2
    doubt = alpha @ (g.radius + SHARE * np.abs(g.value))
    primal, dual = [half_norm], [-half_norm]
    if problem.intercept == "penalized":
        B = problem.intercept_scaling
        _require_near("b", b, B**2 * beta.sum(), B**2 * alpha.sum())
        primal, dual = [*primal, (b / B) ** 2 / 2], [*dual, -((b / B) ** 2) / 2]

    f, epsilon, rho = g.value + b, ref.epsilon or 0.0, ref.rho or 0.0
    if problem.is_regression:
        shortfalls = np.abs(problem.y - f) - epsilon
        doubt += SHARE * np.abs(problem.y) @ alpha
        dual += [problem.y @ beta, -problem.parameters.get("epsilon", 0) * alpha.sum()]
        primal += [budget * epsilon] * (problem.task_type.finds_epsilon)
    elif problem.task_type.has_fixed_margin:
        shortfalls = 1 - problem.signs * f
        dual += [alpha.sum()]
    else:
        shortfalls = rho - problem.signs * f if problem.task_type.divides_by_rho else -f
        primal += [-budget * rho]

    kept = problem.weights > 0
    errors = g.radius + SHARE * (np.abs(g.value) + abs(b) + abs(rho) + abs(epsilon) + np.abs(shortfalls))
    least, most = (np.maximum(shortfalls + side * errors, 0)[kept] for side in (-1, 1))
    if problem.loss != "hinge" and not problem.is_hard_margin:
        least, most = least**2, most**2
        dual += [-float((alpha[kept] / prices[kept]) @ alpha[kept]) / 4]
    doubt += SHARE * np.abs(dual).sum() + FLOOR
    if problem.is_hard_margin:
        _require_near("the hard margin", least, 0)
    else:
        primal += [float(prices[kept] @ least)]
    primal_doubt = SHARE * np.abs(primal).sum() + (
        0 if problem.is_hard_margin else prices[kept] @ (most - least)
    )
    _require_near("the duality gap", sum(primal), sum(dual), doubt=2 * doubt + primal_doubt + gap)
    return float(sum(dual) - doubt - gap), float(sum(dual) + doubt + gap)


def _prices(problem: Problem) -> Floats:
    return problem.weights * (1.0 if problem.is_hard_margin else problem.parameters.get("C", 1.0))


def _require_near(
    name: str,
    found: Floats | float,
    wanted: Floats | float,
    terms: Floats | float = 0,
    doubt: Floats | float = 0,
) -> None:
    if np.any(np.abs(found - wanted) > SHARE * (np.abs(wanted) + terms) + doubt + FLOOR):
        raise failed_test(name)
