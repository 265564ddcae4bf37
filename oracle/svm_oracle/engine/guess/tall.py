"""Many rows and few features: only the rows near the margin get the interior-point method."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from svm_oracle.engine.guess.interior_point import interior_point, newton_systems
from svm_oracle.engine.guess.normal import is_very_sparse, suits_iteration
from svm_oracle.engine.guess.program import Estimate, FloatDual
from svm_oracle.engine.guess.repeats import alike
from svm_oracle.engine.guess.smoothing import near_margin, solve_squared
from svm_oracle.problem.arrays import Floats, Indices, squared_lengths, sums_by
from svm_oracle.problem.clock import tick

_VISIBLE = 1e-6  # a change of a score that the interior-point method resolves
_REACH = 100  # so many times farther than its own score, a ridge may move another


def solve_tall(program: FloatDual) -> Estimate:
    count, width = program.F.shape
    size = 2 * width + 200
    alpha, working = np.zeros(count), np.arange(count)
    is_tall = count > size * (5 if is_very_sparse(program.F.X) else 3)
    if is_tall or suits_iteration(program.F.X, program.delta):
        with suppress(FloatingPointError):
            if program.delta[0]:
                return solve_squared(program)
            if np.isinf(program.upper[0]):
                working = spread_over_signs(program.signs, 2 * size)
            else:
                alpha, working = near_margin(program, size)
    return _with_working_set(program, alpha, working, size)


def with_ridge(program: FloatDual, found: Estimate, ridge: float) -> Estimate:
    """Of the many optimal α, a ridge picks the shortest. One that floats can see picks nearly the same."""
    alpha = found.alpha.copy()
    if ridge and alpha.any() and not program.delta[0] and np.isfinite(program.upper[0]):
        seen = max(ridge, _VISIBLE / alpha.max())
        is_tied = np.abs(program.excess(found.theta)) < _REACH * seen * alpha.max()
        if len(tied := np.flatnonzero(is_tied | ((alpha > 0) & (alpha < program.upper)))):
            shortest = interior_point(replace(program.part(tied, alpha), delta=np.full(len(tied), seen)))
            if shortest.converged:
                alpha[tied], program = shortest.alpha, replace(program, delta=program.delta + ridge)
                found = shortest._replace(alpha=alpha)
    return _polished(program, found)


def _polished(program: FloatDual, found: Estimate) -> Estimate:
    """Damped Newton steps on the free variables, however many more they are than the features.

    They make up for what snapping the others to their bounds took from w. Each moves as its room allows.
    """
    alpha, theta = found.alpha.copy(), found.theta
    for _ in range(4):
        clearance = np.minimum(alpha, program.upper - alpha)
        if not len(free := np.flatnonzero(clearance > 0)):
            break
        part = program.part(free, alpha)
        damping = 1e-9 * squared_lengths(part.F).mean() * clearance.max() / clearance[free]
        descent = part.signs * (part.targets - part.F @ theta) - part.delta * alpha[free]
        imbalance = (part.signs * alpha[free]) @ part.F + part.pull - part.penalty * theta
        try:
            d_alpha, d_theta = newton_systems(part)(part.delta + damping)(descent, imbalance)
        except FloatingPointError:  # as where a group has no free variable
            break
        alpha[free], theta = np.clip(alpha[free] + d_alpha, 0, part.upper), theta + d_theta
    return Estimate(alpha, theta, found.converged)


def spread_over_signs(signs: Floats, count: int) -> Indices:
    sides = [np.flatnonzero(signs == sign) for sign in (-1, 1)]
    return np.concatenate([side[:: 1 + 2 * len(side) // count] for side in sides])


def _with_working_set(program: FloatDual, alpha: Floats, working: Indices, size: int) -> Estimate:
    """Solve with the other rows fixed at their bounds, and take in those that then want to move."""
    while True:
        tick(f"interior point on {len(working):,} rows")
        found = with_repeats_merged(program.part(working, alpha))
        alpha[working] = found.alpha
        if len(working) == len(alpha) or (np.isinf(program.upper[0]) and not found.converged):
            return found._replace(alpha=alpha)
        excess = program.excess(found.theta)
        violation = np.where(alpha > 0, excess, -excess)
        violation[working] = -np.inf
        wrong = np.count_nonzero(violation > 1e-10) if found.converged else len(alpha)
        if not wrong:
            return found._replace(alpha=alpha)
        more = min(max(size, len(working)), 2 * wrong + size // 4, len(alpha) - len(working))
        working = np.append(working, np.argpartition(-violation, more - 1)[:more])


def with_repeats_merged(program: FloatDual) -> Estimate:
    """Equal rows act as one, with the sum of their bounds."""
    firsts, which = alike(program.F, slice(None), program.targets + 0.37 * program.signs)
    if len(firsts) > 0.9 * len(which) or not np.isfinite(program.upper[0]):
        return interior_point(program)
    upper = sums_by(which, program.upper)
    found = interior_point(replace(program.only(firsts), F=program.F[firsts], upper=upper))
    return found._replace(alpha=(found.alpha / upper)[which] * program.upper)
