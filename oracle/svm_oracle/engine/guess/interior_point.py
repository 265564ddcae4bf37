"""Mehrotra's interior-point method, run until it is clear which multipliers are at their bounds."""

from collections.abc import Callable

import numpy as np

from svm_oracle.engine.guess.program import Cholesky, Estimate, Program, normal_matrix
from svm_oracle.engine.watch import tick
from svm_oracle.problem.arrays import Floats, squared_lengths

MOST_STEPS = 120
Newton = Callable[[Floats, Floats], tuple[Floats, Floats]]


def interior_point(program: Program, tolerance: float = 1e-12) -> Estimate:
    """x is α, over u − α where there is a bound, and z holds their multipliers: G = z[0] − z[1] in the end."""
    signs, F, gram = program.signs, program.F, program.gram
    sides = np.array([[1.0], [-1.0]] if np.isfinite(program.upper[0]) else [[1.0]])
    x, z, faintest = _start(program, sides)
    theta, shifts, targets = np.zeros(F.shape[1]), np.zeros(F.shape[1]), program.targets
    history: list[tuple[float, Floats]] = []
    infeasibility, converged = 1.0, False
    for _ in range(MOST_STEPS):
        tick()
        beta = signs * x[0]
        scores = F @ theta if gram is None else gram @ beta
        gradient = signs * (scores - targets) + program.delta * x[0]
        gap = np.vdot(x, z)
        history.append((gap, x / z))
        converged = infeasibility < 1e-9 and gap <= tolerance * x[0].sum() * max(np.ptp(scores), faintest)
        if converged or not 0 < gap < 1e40 * history[0][0]:
            break
        try:
            newton = _newton(program, program.delta + (z / x).sum(axis=0))
        except FloatingPointError:
            break
        imbalance = F.T @ beta + program.pull - program.penalty * theta

        dx = sides * newton(-gradient, imbalance)[0]
        dz = -z - z * dx / x
        step = min(1.0, _longest_step(x, dx, z, dz))
        centering = (np.vdot(x + step * dx, z + step * dz) / gap) ** 3
        aim = (centering * gap / x.size - dx * dz) / x
        d_alpha, d_theta = newton((sides * aim).sum(axis=0) - gradient, imbalance)
        dx = sides * d_alpha
        dz = aim - z - z * dx / x
        step = min(1.0, 0.995 * _longest_step(x, dx, z, dz))
        if not (step > 1e-12 and np.isfinite(d_theta).all()):
            break

        x, z, infeasibility = x + step * dx, z + step * dz, infeasibility * (1 - step)
        # λ goes into the targets, so that it does not round away scores that are far smaller, as at a tiny C.
        d_shifts = step * d_theta * (1 - program.penalty)
        theta, shifts = theta + step * d_theta * program.penalty, shifts + d_shifts
        targets = targets - F @ d_shifts
    return Estimate(_snapped(program, x, z, history), theta + shifts, bool(converged))


def _start(program: Program, sides: Floats) -> tuple[Floats, Floats, float]:
    """A start far from every bound, and the size below which scores count as 0."""
    gram, width = program.gram, int(program.penalty.sum())
    lengths = squared_lengths(program.F) - (width < len(program.penalty)) if gram is None else gram.diagonal()
    length = max(float(lengths.mean()), 1e-16 if gram is None else 1e-100)
    alpha = program.upper / 2 if len(sides) == 2 else 1 / (length + program.delta)
    reach = float(alpha.mean()) * length
    size = float(np.abs(program.targets).mean()) or reach
    gradient = np.zeros_like(alpha) if gram is None else program.signs * (gram @ (program.signs * alpha))
    gradient -= program.signs * program.targets
    z = np.maximum(sides * gradient, 0) + max(size, float(np.abs(gradient).mean()))
    return np.tile(alpha, (len(sides), 1)), z, 1e-3 * min(size, reach)


def _newton(program: Program, diagonal: Floats) -> Newton:
    """Solves (gram + diagonal)Δβ + FΔθ = signs × first and penalty × Δθ − F'Δβ = second, for Δα and Δθ."""
    F, signs = program.F, program.signs
    if program.gram is None:
        inverse = 1 / diagonal
        divide, schur = inverse.__mul__, Cholesky(normal_matrix(F, inverse, program.penalty))
    else:
        matrix = program.gram.copy()
        matrix.flat[:: len(matrix) + 1] += diagonal
        divide = Cholesky(matrix.T).solve
        divided_F = divide(F)
        schur = Cholesky(F.T @ divided_F)

    def solve(first: Floats, second: Floats) -> tuple[Floats, Floats]:
        free = divide(signs * first)
        d_theta = schur.solve(second + F.T @ free)
        held = divide(F @ d_theta) if program.gram is None else divided_F @ d_theta
        return signs * (free - held), d_theta

    return solve


def _longest_step(x: Floats, dx: Floats, z: Floats, dz: Floats) -> float:
    return float(1 / max(-(dx / x).min(), -(dz / z).min(), 1e-300))


def _snapped(program: Program, x: Floats, z: Floats, history: list[tuple[float, Floats]]) -> Floats:
    """A bound is active where its distance shrinks faster than its multiplier. That needs no scale."""
    earlier = next((ratios for gap, ratios in reversed(history) if gap > 50 * history[-1][0]), history[0][1])
    active = (x / z < earlier) & (x <= x.min(axis=0))
    alpha = np.where(active[0], 0, np.minimum(x[0], program.upper))
    return np.where(active[-1], program.upper, alpha) if len(x) == 2 else alpha
