"""A guess that begins at someone's answer. It counts only where any other guess would agree with it."""

from contextlib import suppress

import numpy as np
from scipy.linalg import lapack

from svm_oracle.engine.guess.blocks import BLOCK, scores_of, solve_in_blocks
from svm_oracle.engine.guess.program import Estimate
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.dual import Dual
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kkt import AT_BOUND, Multipliers

_MOST_INFEASIBILITY = 1e-6  # beyond it, the rows near the margin may be unable to restore the equalities


def from_start(space: Space, start: Multipliers) -> Floats | None:
    """The optimal α, from a first block of the start's free variables and those nearest to its margin."""
    if not start.infeasibility() < _MOST_INFEASIBILITY:
        return None
    dual, beta = start.dual, start.rho * start.alpha * start.problem.directions
    alpha = np.where(start.has_room, start.variables * start.is_used, dual.upper)
    g = space.apply(np.flatnonzero(beta), beta[beta != 0])
    shifts = np.array([np.mean(each) for each in start.offset_intervals(g)])
    distance = np.abs(_gradient(dual, g[dual.rows] + float(dual.constant) * beta.sum(), alpha, shifts))
    block = np.union1d(np.flatnonzero(start.is_used & start.has_room), np.argsort(distance)[:BLOCK])
    with suppress(InputError):  # a poor start may have more free variables than fit in memory
        found = solve_in_blocks(dual, space, (Estimate(alpha, shifts, False), block))
        if found.converged and _is_only_optimum(dual, space, found):
            return found.alpha
    return None


def _is_only_optimum(dual: Dual, space: Space, found: Estimate) -> bool:
    """No variable is nearly tied between its bound and the margin, and the free ones are independent."""
    alpha, free = found.alpha, np.flatnonzero((found.alpha > 0) & (found.alpha < dual.upper))
    scores = scores_of(dual, space, np.flatnonzero(alpha), dual.signs * alpha)
    gradient = _gradient(dual, scores, alpha, found.theta)
    is_held = np.where(alpha > 0, -gradient, gradient) > AT_BOUND * np.abs(scores).max()
    is_held[free] = np.minimum(alpha, dual.upper - alpha)[free] > AT_BOUND * alpha.max()
    members = dual.members(free)
    if not (is_held.all() and len(free) and members.any(axis=0).all()):
        return False
    gram = space.gram(dual.rows[free], dual.rows[free]) + float(dual.constant) + np.diag(dual.delta[free])
    size = gram.diagonal().max()
    _, _, rank, _ = lapack.dpstrf(gram + size * members @ members.T, tol=1e-12 * size)
    return bool(rank == len(free))


def _gradient(dual: Dual, scores: Floats, alpha: Floats, shifts: Floats) -> Floats:
    return dual.signs * (scores + dual.members() @ shifts - dual.targets) + dual.epsilon + dual.delta * alpha
