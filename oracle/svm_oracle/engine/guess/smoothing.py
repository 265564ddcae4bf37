"""Newton's method on the primal, with the corner of the hinge rounded off over a band around the margin."""

from dataclasses import replace

import numpy as np

from svm_oracle.engine.guess.normal import Cholesky, ConjugateGradients, normal_matrices, suits_iteration
from svm_oracle.engine.guess.program import Estimate, Features, FloatDual
from svm_oracle.problem.arrays import Floats, Indices, Mask, squared_lengths
from svm_oracle.problem.clock import tick

_STRIDE = 8
_WIDEST_BAND = 1e6
_MOST_TAKEN = 2**20  # entries


def solve_squared(program: FloatDual) -> Estimate:
    """The squared hinge is smooth as it stands. A band wider than 1 is the same as a smaller C.

    Where few rows keep a loss, Newton's steps at a large C are short, so C is raised by stages.
    """
    (count, width), X = program.F.shape, program.F.X
    newton, center = _Newton(program, np.zeros(width), 1 / program.delta), np.zeros(count)
    stiffness = float(squared_lengths(X[:: 1 + count // 200]).mean() / program.delta.mean())
    band = 1.0 if suits_iteration(X, program.delta) else min(stiffness / 3, _WIDEST_BAND)
    while band > 5:
        newton.run(center, band, most_steps=6, unsettled=0.3)
        before, count, band = count, int(np.count_nonzero(newton.excess < 0)), band / 5
        if count > max(0.9 * before, 3 * width):  # so many rows keep a loss that C has little say
            break
    return Estimate(newton.run(center, 1.0, 100, unsettled=0.0), newton.theta, True)


def near_margin(program: FloatDual, size: int) -> tuple[Floats, Indices]:
    """α at its likely bounds, and at least `size` variables that are too near the margin to say."""
    newton, reach = _narrowed(program, size)
    distance = np.where(newton.curved, 0, np.abs(newton.excess))
    near = np.flatnonzero(distance <= max(reach, np.partition(distance, size)[size]))
    return np.where(newton.excess < 0, program.upper, 0), near


def _narrowed(program: FloatDual, size: int) -> tuple["_Newton", float]:
    """The method of multipliers: each pass rounds the corner less, and around the α of the pass before.

    It stops when the scores have settled so far that few rows are within their reach of the margin.
    """
    count, width = program.F.shape
    theta, alpha = np.zeros(width), np.zeros(count)
    band = widest = 2 * float(np.abs(program.targets).mean()) or float(program.upper.mean())
    if count > max(20 * _STRIDE * width, 5000):  # a sample gets as near as its own noise allows
        sampled, reach = _narrowed(_sample(program), count // _STRIDE // 4)
        theta, alpha, band = sampled.theta, program.upper / 2, max(min(band, 3 * reach), band / 50)
    newton = _Newton(program, theta, program.upper)
    for _ in range(16):
        tick(f"smoothing the hinge over {band:.2g}, on {count:,} rows")
        before = newton.excess
        alpha = newton.run(alpha, band, most_steps=12, unsettled=0.4)
        reach = float(np.linalg.norm(newton.excess - before)) / count**0.5
        distance = np.abs(newton.excess)
        crowd = np.count_nonzero(distance < reach / 8) if reach < widest / 40 else 0  # on the margin to stay
        if np.count_nonzero(distance < reach) < max(size, 2 * crowd):
            break
        band /= 3.5
    return newton, reach


def _sample(program: FloatDual) -> FloatDual:
    count = len(program.signs)
    chosen = np.arange(0, count - _STRIDE, _STRIDE)
    chosen += np.random.default_rng(0).integers(_STRIDE, size=len(chosen))  # so that no period can mislead
    F = Features(program.F.X[program.F.rows[chosen]], np.arange(len(chosen)), program.F.extra[chosen])
    return replace(program.only(chosen), F=F, upper=_STRIDE * program.upper[chosen])


class _Newton:
    """α is center − excess × stiffness / band, within its bounds, and `curved` is where it is within them."""

    def __init__(self, program: FloatDual, theta: Floats, stiffness: Floats) -> None:
        self.program, self.theta, self.stiffness = program, theta, stiffness
        self.excess = program.excess(theta)
        self.curved = self.summed = np.zeros(len(stiffness), dtype=bool)
        self.hessian = np.zeros((0, 0))  # Σ stiffness × FF' over `summed`

    def run(self, center: Floats, band: float, most_steps: int, unsettled: float) -> Floats:
        """α, once a long step moves at most the `unsettled` share of rows in or out of the curved part."""
        program, slopes, step = self.program, self.stiffness / band, 0.0
        for steps in range(most_steps + 1):
            tick()
            wish = center - self.excess * slopes
            self.curved, alpha = (wish > 0) & (wish < program.upper), _clipped(wish, program.upper)
            moved = int(np.count_nonzero(self.curved != self.summed))
            if steps == most_steps or (step > 0.7 and moved <= unsettled * np.count_nonzero(self.curved)):
                break
            descent = (
                program.F.weighed_by(program.signs * alpha) + program.pull - program.penalty * self.theta
            )
            penalty = np.maximum(
                program.penalty, 1e-3 * slopes.min() * (program.penalty == 0)
            )  # λ needs some
            direction = self._equations(moved, band, penalty).solve(descent)
            self.summed = self.curved
            change = program.signs * program.F.times(direction)
            step = self._step_length(wish, slopes * change, change, alpha, direction, descent)
            self.theta, self.excess = self.theta + step * direction, self.excess + step * change
        return alpha

    def _equations(self, moved: int, band: float, penalty: Floats) -> Cholesky | ConjugateGradients:
        if suits_iteration(self.program.F.X, self.program.delta):
            curved = np.flatnonzero(self.curved)
            return ConjugateGradients(self.program.F.take(curved), self.stiffness[curved] / band, penalty)
        if moved + 200 < np.count_nonzero(self.curved):
            self.hessian += self._sum_over(self.curved & ~self.summed) - self._sum_over(
                self.summed & ~self.curved
            )
        else:
            self.hessian = self._sum_over(self.curved)
        return Cholesky(self.hessian / band, penalty)

    def _sum_over(self, chosen: Mask) -> Floats:
        variables, total = np.flatnonzero(chosen), np.zeros((len(self.theta),) * 2)
        height = max(2000, _MOST_TAKEN // len(total))
        for start in range(0, len(variables), height):
            block = variables[start : start + height]
            total += normal_matrices(self.program.F.take(block))(self.stiffness[block])
        return total

    def _step_length(
        self, wish: Floats, speed: Floats, change: Floats, alpha: Floats, direction: Floats, descent: Floats
    ) -> float:
        """Regula falsi on the derivative along the direction, which is rising and piecewise linear."""
        program = self.program
        curvature, first = float(direction @ (program.penalty * direction)), -float(descent @ direction)
        constant = first + alpha @ change

        def derivative(step: float) -> float:
            return float(constant + step * curvature - _clipped(wish - step * speed, program.upper) @ change)

        low, at_low, high, at_high = 0.0, first, 1.0, derivative(1.0)
        step, at_step = high, at_high
        for _ in range(30):
            if at_high <= 0 or abs(at_step) <= -0.2 * first:
                break
            step = low + (high - low) * min(max(at_low / (at_low - at_high), 0.1), 0.9)
            if (at_step := derivative(step)) < 0:
                low, at_low = step, at_step
            else:
                high, at_high = step, at_step
        return step


def _clipped(wish: Floats, upper: Floats) -> Floats:
    return np.minimum(np.maximum(wish, 0), upper)  # np.clip is several times slower with an array for a bound
