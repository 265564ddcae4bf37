"""Mehrotra's interior-point method, run until it is clear which multipliers are at their bounds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from svm_oracle.engine.guess.normal import Cholesky, ConjugateGradients, factoring_seconds, normal_matrices
from svm_oracle.engine.guess.program import Estimate, FloatDual
from svm_oracle.problem.arrays import Floats, squared_lengths
from svm_oracle.problem.clock import tick

MOST_STEPS = 150
TOLERANCE = 1e-12
Newton = Callable[[Floats, Floats], tuple[Floats, Floats]]


class _Iterate(NamedTuple):
    gap: float
    x: Floats


def interior_point(program: FloatDual) -> Estimate:
    """The rows of x are α and, if it is finite, u − α. Those of z are their multipliers."""
    signs, F, transposed, gram = program.signs, program.F, program.F.T, program.gram
    sides = np.array([[1.0], [-1.0]] if np.isfinite(program.upper[0]) else [[1.0]])
    x, z, faintest = _start(program, sides)
    theta, shifts, targets = np.zeros(F.shape[1]), np.zeros(F.shape[1]), program.targets
    factorize, infeasibility, converged = newton_systems(program), 1.0, False
    history: list[_Iterate] = []
    for _ in range(MOST_STEPS):
        tick()
        beta, gap = signs * x[0], float(np.vdot(x, z))
        scores = F @ theta if gram is None else gram @ beta
        history.append(_Iterate(gap, x))
        spread = max(np.ptp(scores), faintest)
        converged = infeasibility < 1e-9 and gap <= TOLERANCE * x[0].sum() * spread
        # With a kernel and a large C, what snapping takes from α must still be small beside the scores.
        is_sharp = gram is None or gap * gram.diagonal().max() <= TOLERANCE * spread**2
        if (converged and is_sharp) or not 0 < gap < 1e40 * history[0].gap:
            break
        descent = signs * (targets - scores) - program.delta * x[0]
        imbalance = transposed @ beta + program.pull - program.penalty * theta
        try:
            newton = factorize(program.delta + (z / x).sum(axis=0))
        except FloatingPointError:
            break

        # Steps are held relative to x and z, which makes the longest one a single minimum.
        inverse = sides / x
        dx = newton(descent, imbalance)[0] * inverse
        dz = -1 - dx
        step, products = min(1.0, _longest_step(dx, dz)), x * z
        centering = (np.vdot(products, (1 + step * dx) * (1 + step * dz)) / gap) ** 3
        aim = centering * gap / x.size - products * dx * dz
        d_alpha, d_theta = newton(descent + (aim * inverse).sum(axis=0), imbalance)
        dx = d_alpha * inverse
        dz = aim / products - 1 - dx
        step = min(1.0, max(0.99, 1 - centering**0.5) * 0.9999 * _longest_step(dx, dz))
        if not step > 1e-12:
            break

        x, z, infeasibility = x * (1 + step * dx), z * (1 + step * dz), infeasibility * (1 - step)
        d_w = step * d_theta * program.penalty
        theta, d_shifts = theta + d_w, step * d_theta - d_w
        # λ goes into the targets, so that it does not round away scores that are far smaller, as at a tiny C.
        shifts, targets = shifts + d_shifts, targets - F @ d_shifts
    return Estimate(_snapped(program, history), theta + shifts, bool(converged))


def _start(program: FloatDual, sides: Floats) -> tuple[Floats, Floats, float]:
    """A start far from every bound, and the size below which scores count as 0."""
    gram, has_groups = program.gram, not program.penalty.all()
    lengths = squared_lengths(program.F) - has_groups if gram is None else gram.diagonal()
    length = max(float(lengths.mean()), 1e-16 if gram is None else 1e-100)
    alpha = program.upper / 2 if len(sides) == 2 else 1 / (length + program.delta)
    reach = float(alpha.mean()) * length
    size = float(np.abs(program.targets).mean()) or reach
    gradient = np.zeros_like(alpha) if gram is None else program.signs * (gram @ (program.signs * alpha))
    gradient -= program.signs * program.targets
    z = np.maximum(sides * gradient, 0) + max(size, float(np.abs(gradient).mean()))
    return np.tile(alpha, (len(sides), 1)), z, 1e-3 * min(size, reach)


def newton_systems(program: FloatDual, *, iterative: bool = False) -> Callable[[Floats], Newton]:
    """Each gives Δα, Δθ with (gram + diagonal)Δβ + FΔθ = signs × first and penalty × Δθ − F'Δβ = second."""
    F, transposed, signs, gram = program.F, program.F.T, program.signs, program.gram

    def by_features(diagonal: Floats) -> Newton:
        inverse = 1 / diagonal
        signed, penalty = signs * inverse, program.penalty
        schur = Cholesky(normal(inverse), penalty) if normal else ConjugateGradients(F, inverse, penalty)

        def solve(first: Floats, second: Floats) -> tuple[Floats, Floats]:
            d_theta = schur.solve(second + transposed @ (first * signed))
            return first * inverse - (F @ d_theta) * signed, d_theta

        return solve

    def by_gram(diagonal: Floats) -> Newton:
        assert gram is not None
        tick(cost=factoring_seconds(len(gram)))
        divide = Cholesky(gram.T, diagonal).solve
        divided = divide(F)
        schur = Cholesky(transposed @ divided)

        def solve(first: Floats, second: Floats) -> tuple[Floats, Floats]:
            free = divide(signs * first)
            d_theta = schur.solve(second + transposed @ free)
            return signs * (free - divided @ d_theta), d_theta

        return solve

    normal = None if iterative else normal_matrices(F)
    return by_features if gram is None else by_gram


def _longest_step(dx: Floats, dz: Floats) -> float:
    return float(-1 / min(dx.min(), dz.min(), -1e-300))


def _snapped(program: FloatDual, history: list[_Iterate]) -> Floats:
    """A bound is active where the distance to it shrinks with the gap or its root: a test with no scale."""
    last = history[-1]
    earlier = next((each for each in reversed(history) if each.gap > 30 * last.gap), history[0])
    active = (last.x < earlier.x * (last.gap / earlier.gap) ** 0.25) & (last.x <= last.x.min(axis=0))
    alpha = np.where(active[0], 0, np.minimum(last.x[0], program.upper))
    return np.where(active[-1], program.upper, alpha) if len(last.x) == 2 else alpha
