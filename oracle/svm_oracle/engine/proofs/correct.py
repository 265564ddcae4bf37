"""A bound on ‖w − w*‖ that is linear in the residuals, where √(2 gap) is only their root.

The gap between a feasible α and its own w is Σ price × residual over the margin rows. But any primal point
bounds the optimum, and ½‖w − w*‖² ≤ D* − D(α) holds for the dual alone. So take a better primal point.

Pin some distinct rows, and let M have a column for each group. If K + cMM' ⪰ diag(μ) on them, then for any
changes e there are v and δ that move their residuals g + λ − t by exactly e, with

    ‖v‖² + ‖δ‖²/c = e'(K + cMM')⁻¹e ≤ Σ eᵢ²/μᵢ = η².

Choose e to cancel the residual of each row that adds to the gap, and to leave the other pinned rows as they
are. Only bounds on e are needed, for v is never computed. At (w + v, λ + δ), the gap is ½‖v‖² plus the usual
terms, where a row that is not pinned has moved by at most η√(K(x, x) + c). Nothing is assumed about which
multipliers are at a bound in the optimum: a row that may cross its margin pays its term, or is pinned too.
"""

import math

import numpy as np

from svm_oracle.engine.backend import mean
from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.definite import cholesky_errors, is_definite
from svm_oracle.engine.proofs.enclose import EnclosedSolution, gap_terms
from svm_oracle.engine.proofs.point import Frame
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.problem.arrays import Floats, Indices, Mask, row_keys

MOST_PINNED = 5000  # two matrices of this size take 400 MB


def corrected(state: EnclosedSolution) -> EnclosedSolution:
    """The same point, with the gap of a better primal point where that is smaller."""
    point = state.point
    if point.dual.kind == "squared":  # its gap is quadratic in the residuals already
        return state
    is_off = gap_terms(point, state.gradient) > 0
    is_pinned, gap = is_off, state.gap
    for _ in range(3):
        if not (found := _after_correction(state, is_off, is_pinned)):
            break
        length, gradient = found
        terms = gap_terms(point, gradient)
        gap = min(gap, Bounds.above(length**2 / 2 + float(terms.sum())) + TINY)
        if not terms[~is_pinned].sum() > length**2:
            break
        is_pinned = is_pinned | (terms > 0)
    return state.with_gap(gap)


def _after_correction(state: EnclosedSolution, is_off: Mask, is_wanted: Mask) -> tuple[float, Bounds] | None:
    """η, and the gradient at the better primal point."""
    frame, dual, gradient = state.point.frame, state.point.dual, state.gradient
    wanted = np.flatnonzero(is_wanted)
    if not 0 < len(wanted) <= 4 * MOST_PINNED:
        return None
    wanted = wanted[np.argsort(~is_off[wanted], kind="stable")]
    places, groups = _places(frame, dual.rows[wanted]), dual.groups
    if len(np.unique(2 * places + groups[wanted])) > len(np.unique(places)):
        # A row on both margins, as where ε is 0: the better point has one λ for both groups.
        groups, gradient = 0 * groups, state.point.gradient((mean(state.shifts),) * 2)
    pinned, leaders = wanted[np.unique(places)], wanted[places]  # equal rows move as the first of them
    if not (found := least_curvatures(frame, pinned, groups[pinned])):
        return None
    curvatures, weight = found
    changes = (np.abs(gradient.value) + gradient.radius)[pinned] * is_off[pinned]
    length = Bounds.above(math.sqrt(float((changes / curvatures) @ changes) + TINY))
    moves = Bounds.above(length * np.sqrt(frame.space.diagonal()[dual.rows] + weight))
    moves[wanted] = 0
    value, radius = gradient.value.copy(), gradient.radius + moves
    # Where the leader's residual is now 0, what is left is the difference of the two targets.
    cancelled, leaders = wanted[is_off[leaders]], leaders[is_off[leaders]]
    apart = dual.targets[leaders] - dual.targets[cancelled]
    tube = (dual.signs[leaders] - dual.signs[cancelled]) * dual.epsilon
    value[cancelled] = dual.signs[cancelled] * (apart - tube)
    radius[cancelled] = 2 * ROUNDING * (np.abs(apart) + np.abs(tube))
    return length, Bounds(value, radius)


def _places(frame: Frame, rows: Indices) -> Indices:
    """For each row, where the first that equals it stands. A ridge tells equal rows apart."""
    first: dict[object, int] = {}
    keys = rows.tolist() if frame.space.ridge else row_keys(frame.space.X[rows])
    return np.array([first.setdefault(key, place) for place, key in enumerate(keys)], dtype=np.intp)


def least_curvatures(frame: Frame, variables: Indices, groups: Indices) -> tuple[Floats, float] | None:
    """Proved μ > 0 and c with K + cMM' ⪰ diag(μ) on these variables. With no λ, c is the constant."""
    dual, space, rows = frame.dual, frame.space, frame.dual.rows[variables]
    if len(rows) > min(MOST_PINNED, space.X.shape[1] + 2 if isinstance(space, LinearSpace) else math.inf):
        return None
    gram, errors = space.bounded_gram(rows)
    weight = float(np.median(gram.diagonal()) or 1.0) if dual.totals else float(dual.constant)
    np.add(gram, weight, out=gram, where=groups[:, None] == groups)
    floor = cholesky_errors(gram)  # an n-th of it covers one rounding of each entry, and adding c takes two
    curvatures = 1e-4 * gram.diagonal()
    while (curvatures > floor / 300).all():
        if is_definite(gram, -Bounds.above(curvatures + errors + 2 * floor / len(rows))):
            return curvatures, Bounds.above(weight)
        curvatures = curvatures / 300
    return None
