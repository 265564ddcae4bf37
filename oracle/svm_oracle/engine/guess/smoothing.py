"""Newton's method on the primal, with the corner of the hinge rounded off."""

import numpy as np

from svm_oracle.engine.guess.program import Cholesky, Program, normal_matrix
from svm_oracle.engine.watch import tick
from svm_oracle.problem.arrays import Floats, Mask


def multipliers(program: Program, excess: Floats, slopes: Floats) -> Floats:
    """α as the derivative of the smoothed loss."""
    return np.clip(-excess * slopes, 0, program.upper)


def newton_steps(
    program: Program, theta: Floats, excess: Floats, slopes: Floats, most_steps: int, tolerance: float
) -> tuple[Floats, Floats, Mask]:
    """θ, its excess, and the rows where the loss is curved, once a step moves no score by the tolerance."""
    F, signs = program.F, program.signs
    for _ in range(most_steps):
        tick()
        alpha = multipliers(program, excess, slopes)
        curved = (alpha > 0) & (alpha < program.upper)
        descent = F.T @ (signs * alpha) + program.pull - program.penalty * theta
        # A free intercept has no curvature of its own.
        penalty = np.maximum(program.penalty, 1e-3 * slopes.min())
        direction = Cholesky(normal_matrix(F[np.flatnonzero(curved)], slopes[curved], penalty)).solve(descent)
        change = signs * (F @ direction)
        step = _line_search(program, excess, change, slopes, alpha, direction, descent)
        theta, excess = theta + step * direction, excess + step * change
        if np.abs(change).max() < tolerance:
            break
    return theta, excess, curved


def _line_search(
    program: Program,
    excess: Floats,
    change: Floats,
    slopes: Floats,
    alpha: Floats,
    direction: Floats,
    descent: Floats,
) -> float:
    """Regula falsi on the derivative along the direction, which is rising and piecewise linear."""
    curvature, first = direction @ (program.penalty * direction), -(descent @ direction)
    constant = first + alpha @ change

    def derivative(step: float) -> float:
        return float(
            constant + step * curvature - multipliers(program, excess + step * change, slopes) @ change
        )

    low, at_low, high, at_high = 0.0, first, 1.0, derivative(1.0)
    step, at_step = high, at_high
    for _ in range(30):
        if at_high <= 0 or abs(at_step) <= -0.1 * first:
            break
        step = low + (high - low) * np.clip(at_low / (at_low - at_high), 0.1, 0.9)
        at_step = derivative(step)
        low, at_low, high, at_high = (
            (step, at_step, high, at_high) if at_step < 0 else (low, at_low, step, at_step)
        )
    return step
