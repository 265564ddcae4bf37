"""Bounds for a precomputed kernel that is singular, where far more rows lie on the margin than its rank.

Each rests on this. For a feasible α, whose w is w, and any primal point (v, λ),

    P(v, λ) − D(α) = ½‖v − w‖² + Σ terms,

where the terms are those of `gap_terms` at (v, λ). At the optimum this is least, so every v bounds it.
"""

import math
from dataclasses import replace

import numpy as np

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.rationals import float_above
from svm_oracle.engine.proofs.enclose import EnclosedSolution, gap_terms
from svm_oracle.engine.proofs.start import independent
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.problem.arrays import Floats, Indices, sums_by

_SPARE_ANCHORS = 200  # more than are needed to span the rows share the load


def at_zero(state: EnclosedSolution) -> EnclosedSolution:
    """The gap at v = 0, where the optimum often is: as for one class around the origin, or a rare class."""
    point, dual = state.point, state.point.dual
    if dual.kind != "box" or not state.is_lost_in_ridge:
        return state
    on_margin = dual.targets - dual.signs * dual.epsilon  # any λ will do, so it may be rounded
    shifts = [on_margin[np.argmin(np.abs(on_margin - float(shift)))] for shift in state.shifts] or [0.0]
    apart = np.array(shifts)[dual.groups] - dual.targets
    gradient = Bounds(dual.signs * apart + dual.epsilon, 2 * ROUNDING * (np.abs(apart) + dual.epsilon))
    if not (terms := float(gap_terms(point, gradient).sum())) < state.gap:
        return state
    norm_squared, error = point.function.norm_squared()
    return state.with_gap(
        Bounds.above((float_above(norm_squared + point.offset_penalty) + error) / 2 + terms) + TINY
    )


def within_ridge(state: EnclosedSolution) -> EnclosedSolution:
    """The spare part μ of the ridge is a feature that only one row has, of length √μ.

    So v can cancel the row's residual r for r²/2μ, and move no other row. Its other variable moves by r.
    """
    point, dual, (value, radius) = state.point, state.point.dual, state.gradient
    if dual.kind == "squared":
        return state
    residuals = np.abs(value) + radius
    costs = (residuals**2 + TINY) / (2 * point.frame.space.spare)
    worth = np.flatnonzero(costs < gap_terms(point, state.gradient))
    cancelled = worth[np.unique(dual.rows[worth], return_index=True)[1]]
    moves = sums_by(dual.rows[cancelled], residuals[cancelled], dual.rows.max() + 1)[dual.rows]
    terms = gap_terms(point, Bounds(value, radius + moves))
    terms[cancelled] = costs[cancelled]
    return state.with_gap(Bounds.above(float(terms.sum())) + TINY)


def anchored(state: EnclosedSolution) -> EnclosedSolution:
    """Scores that are bounded by the gap itself, not by its root, where free rows span all the others.

    The term of a variable that is h away from both bounds is at least h × |its gradient|. So over such
    anchors, Σ hᵢ|G*ᵢ| ≤ gap at the optimum. Write a row's φ(x) as Σ cᵢφ(xᵢ) + z, with c adding up to 0 in
    each group, so that λ cancels. Then its score moves by at most

        Σ |cᵢ||Gᵢ| + gap × max |cᵢ|/hᵢ + radius × ‖z‖.
    """
    point, dual, space = state.point, state.point.dual, state.point.frame.space
    if dual.kind != "box" or dual.constant or space.features is None:
        return state
    clearance, everyone = np.minimum(point.alpha, point.room), np.arange(len(space.X))
    if not len(free := np.flatnonzero(clearance > 1e-6 * clearance.max())):
        return state
    spanning = independent(dual, LinearSpace(space.features), free, clearance[free])
    anchors = np.union1d(spanning, free[np.argsort(-clearance[free])[:_SPARE_ANCHORS]])
    rows = dual.rows[anchors]
    c = _combinations(space.features, rows, dual.members(anchors), clearance[anchors] / clearance.max())
    # No entry of a semidefinite matrix is above √(KᵢᵢKⱼⱼ).
    diagonal, sizes = space.diagonal(), np.abs(c)
    slip = (2 * len(rows) + 6) * ROUNDING * (np.sqrt(diagonal) + sizes @ np.sqrt(diagonal[rows])) ** 2
    left = diagonal + (c * (c @ space.gram(rows, rows) - 2 * space.gram(rows, everyone).T)).sum(axis=1)
    value, radius = state.gradient.take(anchors)
    drift = sizes @ (np.abs(value) + radius) + state.gap * (sizes / clearance[anchors]).max(axis=1)
    return replace(
        state,
        tighter_drift=Bounds.above(drift + state.radius * np.sqrt(np.abs(left) + slip + TINY)) + TINY,
        uncorrected=state.uncorrected or state,
    )


def _combinations(features: Floats, rows: Indices, members: Floats, shares: Floats) -> Floats:
    """Each row from the anchors, leaning on them by their shares. All that is trusted: a group's sum is 0."""
    equations = np.hstack([features[rows], members]) * shares[:, None]
    c = features @ (np.linalg.pinv(equations, rtol=1e-12)[: features.shape[1]] * shares)
    grid = 2.0 ** (math.frexp(np.abs(c).max())[1] - 40)  # on which any sum of under 2¹² of them is exact
    c = np.round(c / grid) * grid
    for own in members.T > 0:
        c[:, np.flatnonzero(own)[:1]] -= c[:, own].sum(axis=1, keepdims=True)
    return np.asarray(c)
