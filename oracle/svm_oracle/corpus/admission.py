"""Which problems are well scaled: those on which every correct solver, stopped as usual, is near f*.

`core` and the hunt admit a problem by these properties of its optimum, never by who passes it.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import PiecewiseReference, solve
from svm_oracle.problem.arrays import Floats, Indices, dense
from svm_oracle.problem.dual import Dual, dual_of

LEAST_SPAN = 0.2
MOST_SENSITIVITY = 4.0
MOST_CANCELLATION = 2000.0
# A solver that stops at a tolerance may take a row this near the margin for a free support vector.
NEAR_MARGIN = 0.005
_SEGMENTS = 200
_NUDGE = 2.0**-9


def objection(ref: Reference) -> str | None:
    """Why the problem is not well scaled, or None if it is."""
    problem = ref.problem
    if ref.status != "optimal":
        return "it has no solution"
    if not problem.weights.all():
        return "a row has weight 0"
    if isinstance(ref, PiecewiseReference):
        return _objection_to_variant(ref)
    if not ref.proved.has_margin:
        return "its margin ρ is 0"
    scores = ref.scores().value
    if (span := np.ptp(scores)) < LEAST_SPAN:
        return f"f* spans {span:.3g}, less than {LEAST_SPAN:g}"
    X = dense(problem.X)
    points = np.vstack([X, _between_rows(X)])
    constant = problem.intercept_scaling if problem.intercept == "penalized" else 0  # one more feature
    kernel = problem.kernel_values(points) + constant**2
    origin = (scores.min() + scores.max()) / 2 if problem.is_regression else 0.0
    sizes = np.abs(ref.decision_function(points) - origin)
    # A solver's tolerance applies before ν-SVC divides by ρ.
    units = np.maximum(min(ref.unit, sizes[: problem.n].max()), sizes) * float(ref.proved.scale)
    if (cancellation := (np.abs(kernel) @ ref.alpha / units).max()) > MOST_CANCELLATION:
        return f"the terms of f* are {cancellation:.3g} times as large as f*, more than {MOST_CANCELLATION:g}"
    for variables in _free_sets(ref, dual := dual_of(problem), scores):
        if (sensitivity := (_response(dual, kernel, variables) / units).max()) > MOST_SENSITIVITY:
            return f"targets moved by 1 move f* by {sensitivity:.3g}, more than {MOST_SENSITIVITY:g}"
    return None


def has_one_optimum(ref: PiecewiseReference) -> bool:
    """Whether that is proved."""
    return ref.is_w_unique and ref.b_radius == 0


def _objection_to_variant(ref: PiecewiseReference) -> str | None:
    """Here the sensitivity is measured: by a second solve, with the length and weight of each row nudged."""
    problem, X = ref.problem, dense(ref.problem.X)
    if not has_one_optimum(ref):
        return "its optimum is not proved unique"
    points = np.vstack([X, _between_rows(X)])

    def graded(reference: Reference) -> Floats:
        return np.asarray(reference.decision_function(points).reshape(len(points), -1) @ problem.pairs)

    scores = graded(ref)
    if (span := np.ptp(scores[: problem.n], axis=0).max()) < LEAST_SPAN:
        return f"f* spans {span:.3g}, less than {LEAST_SPAN:g}"
    lengths, weights = 1 + _NUDGE * np.random.RandomState(0).choice([-1, 1], (2, problem.n))
    nudged = replace(
        problem, X=X * lengths[:, None], sample_weight=problem.weights * weights, class_weight=None
    )
    sizes = np.abs(scores - np.median(scores) * problem.is_regression)
    units = np.maximum(min(ref.unit, sizes[: problem.n].max()), sizes)
    if (sensitivity := (np.abs(graded(solve(nudged)) - scores) / units).max() / _NUDGE) > MOST_SENSITIVITY:
        return f"f* moves {sensitivity:.3g} times as far as the rows, more than {MOST_SENSITIVITY:g}"
    return None


def _between_rows(X: Floats) -> Floats:
    random = np.random.RandomState(0)  # its stream is frozen, unlike that of default_rng
    starts, ends = X[random.randint(len(X), size=(2, _SEGMENTS))]
    return np.asarray(starts + random.random_sample((_SEGMENTS, 1)) * (ends - starts))


def _free_sets(ref: Reference, dual: Dual, scores: Floats) -> Iterator[Indices]:
    """The sets of variables that a nearly converged solver may hold at their targets."""
    problem = ref.problem
    targets = dual.signs if problem.is_classification else dual.targets - dual.signs * (ref.epsilon or 0)
    is_near = np.abs(scores[dual.rows] - targets) <= NEAR_MARGIN
    alpha = dual.signs * ref.dual_coef[dual.rows] * float(ref.proved.scale)
    is_free = (alpha > 0) & (is_near | (dual.kind == "squared")) & (alpha < (1 - 1e-9) * dual.upper)
    yield np.flatnonzero(is_free)
    if len(doubtful := np.flatnonzero(is_near & ~is_free)):
        yield np.flatnonzero(is_free | is_near)
        yield from (np.append(np.flatnonzero(is_free), row) for row in doubtful)


def _response(dual: Dual, kernel: Floats, variables: Indices) -> Floats:
    """How far f can move at each point when each of these variables' targets moves by at most 1."""
    rows, count = dual.rows[variables], len(dual.totals)
    groups = dual.members(variables)  # each has a λ, and b is their mean
    curvature = kernel[np.ix_(rows, rows)] + np.diag(dual.delta[variables])
    system = np.block([[curvature, groups], [groups.T, np.zeros((count, count))]])
    reach = np.column_stack([kernel[:, rows], np.full((len(kernel), count), 1 / max(count, 1))])
    moves = reach @ np.linalg.pinv(system, 1e-12, hermitian=True)[:, : len(rows)]
    return np.asarray(np.abs(moves).sum(axis=1))
