"""A guess that begins at someone's answer. An exact proof takes it only if any other guess would agree."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy.linalg import lapack

from svm_oracle.engine.guess.blocks import gradient_of, scores_of, solve_in_blocks
from svm_oracle.engine.guess.program import Estimate
from svm_oracle.engine.guess.repeats import repeats_of
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, sums_by
from svm_oracle.problem.dual import Dual
from svm_oracle.problem.kkt import AT_BOUND, Multipliers


def from_start(space: Space, start: Multipliers, *, any_optimum: bool) -> Floats | None:
    """An optimal α, or None."""
    dual = start.dual
    alpha = np.where(start.has_room, start.variables * start.is_used, dual.upper)
    if start.problem.task_type.finds_epsilon and alpha.sum() < (1 - 1e-4) * 2 * float(dual.totals[0]):
        alpha = _without_tube(dual, space, alpha)
    found = solve_in_blocks(dual, space, alpha)
    return found.alpha if found.converged and (any_optimum or _is_only_optimum(dual, space, found)) else None


def _without_tube(dual: Dual, space: Space, alpha: Floats) -> Floats:
    """Where ν-SVR has α to spare, ε is 0. As ε-SVR it then has one free variable a row, and not two.

    What is to spare goes to both variables of as few rows as can hold it, where it cancels.
    """
    tubeless = replace(dual, totals=(Fraction(0),))
    if repeats := repeats_of(tubeless, space):
        merged = solve_in_blocks(repeats.merged, space, sums_by(repeats.which, alpha))
        alpha = repeats.shared_out(merged.alpha)
    both = solve_in_blocks(tubeless, space, alpha).alpha.reshape(2, -1)
    both -= both.min(axis=0)
    room, spare = dual.upper[: both.shape[1]] - both.max(axis=0), float(dual.totals[0]) - both[0].sum()
    added = np.clip(spare - (np.cumsum(room) - room), 0, room)
    return np.where((filled := (both + added).ravel()) > (1 - 1e-15) * dual.upper, dual.upper, filled)


def _is_only_optimum(dual: Dual, space: Space, found: Estimate) -> bool:
    """No variable is nearly tied between its bound and the margin, and the free ones are independent."""
    alpha, free = found.alpha, np.flatnonzero((found.alpha > 0) & (found.alpha < dual.upper))
    scores = scores_of(dual, space, alpha)
    gradient = gradient_of(dual, scores, found)
    is_held = np.where(alpha > 0, -gradient, gradient) > AT_BOUND * np.abs(scores).max()
    is_held[free] = np.minimum(alpha, dual.upper - alpha)[free] > AT_BOUND * alpha.max()
    members = dual.members(free)
    if not (is_held.all() and len(free) and members.any(axis=0).all()):
        return False
    gram = space.gram(dual.rows[free], dual.rows[free]) + float(dual.constant) + np.diag(dual.delta[free])
    size = gram.diagonal().max()
    _, _, rank, _ = lapack.dpstrf(gram + size * members @ members.T, tol=1e-12 * size)
    return bool(rank == len(free))
