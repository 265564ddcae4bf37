"""Block pivoting: solve for the free variables, then let every one on the wrong side change sides at once.

Alone, that can cycle, and it fails where the free rows are dependent. So each run of pivots is damped by
½ρ‖α − α₀‖² around the last feasible point α₀. A run that settles lowers the objective, and ρ falls with the
violations. A run that does not is repeated with a larger ρ.
"""

import numpy as np

from svm_oracle.engine.guess.normal import Cholesky
from svm_oracle.engine.guess.program import Estimate, FloatDual
from svm_oracle.problem.arrays import Floats, Indices, Mask
from svm_oracle.problem.clock import tick

_MOST_RUNS = 30
_LEAST_DAMPING = 1e-13  # of the diagonal
_MOST_SETBACKS = 3


def violations(alpha: Floats, upper: Floats, gradient: Floats) -> Floats:
    """Positive where a variable wants to move, and can."""
    return np.maximum(np.where(alpha > 0, gradient, -np.inf), np.where(alpha < upper, -gradient, -np.inf))


def by_pivoting(program: FloatDual, start: Estimate, noise: float, enough: float) -> Estimate:
    """It has converged once no violation is above `enough`. Violations within the `noise` move nothing."""
    pivots, (alpha, shifts, _) = _Pivots(program, noise), start
    caution, is_feasible, before = 1e-2, False, np.inf
    usual_size = min(program.upper.mean(), 1 / pivots.diagonal.mean())
    for _ in range(_MOST_RUNS):
        worst = float(violations(alpha, program.upper, pivots.gradient(alpha, shifts)).max())
        if is_feasible and worst <= enough:
            return Estimate(alpha, shifts, True)
        if not (is_feasible and worst < before / 10):  # or else the factor in hand is doing well
            size = alpha[alpha > 0].mean() if alpha.any() else usual_size
            pivots.damp(caution * max(worst, noise) / size)
        before = worst
        if settled := pivots.run(alpha, shifts):
            (alpha, shifts), caution, is_feasible = settled, caution / 5, True
        else:
            caution *= 30
    return Estimate(alpha, shifts, False)


class _Pivots:
    def __init__(self, program: FloatDual, noise: float) -> None:
        assert program.gram is not None
        self.program, self.gram, self.noise = program, program.gram, noise
        self.diagonal = np.maximum(self.gram.diagonal(), 1e-100) + program.delta
        self.damp(0)

    def damp(self, amount: float) -> None:
        self.damping = amount + _LEAST_DAMPING * self.diagonal
        self._factored: Indices | None = None

    def gradient(self, alpha: Floats, shifts: Floats) -> Floats:
        signs, program = self.program.signs, self.program
        scores = self.gram @ (signs * alpha)
        return np.asarray(signs * (scores + (program.F @ shifts - program.targets)) + program.delta * alpha)

    def run(self, center: Floats, shifts: Floats) -> tuple[Floats, Floats] | None:
        """The optimum of the damped problem. None unless the changes of side keep getting fewer."""
        upper, alpha, fewest, setbacks = self.program.upper, center, np.inf, 0
        is_free, slight = (alpha > 0) & (alpha < upper), 1e-14 * alpha.max()
        gradient = self.gradient(alpha, shifts)
        is_free |= violations(alpha, upper, gradient) > self.noise
        while setbacks < _MOST_SETBACKS:
            tick()
            try:
                alpha, shifts = self._solved(alpha, shifts, is_free, gradient)
            except FloatingPointError:
                break
            leaves = (alpha < -slight) | (alpha > upper + slight)
            gradient = self.gradient(alpha, shifts) + self.damping * (alpha - center)
            enters = ~is_free & (violations(alpha, upper, gradient) > self.noise)
            alpha = np.where(alpha > upper - slight, upper, alpha * (alpha > slight))
            changes = int(np.count_nonzero(leaves | enters))
            if not changes:
                return (alpha, shifts) if np.isfinite(gradient).all() else None
            setbacks, fewest = setbacks + (changes >= fewest), min(fewest, changes)
            is_free = (is_free | enters) & ~leaves
            gradient = self.gradient(alpha, shifts) + self.damping * (alpha - center)
        return None

    def _solved(
        self, alpha: Floats, shifts: Floats, is_free: Mask, gradient: Floats
    ) -> tuple[Floats, Floats]:
        """Newton's step. A group with no free variable is given the one that can best restore its total."""
        program, signs = self.program, self.program.signs
        surplus = program.pull + (signs * alpha) @ program.F
        for members, excess in zip(program.F.T > 0, surplus, strict=True):
            if not (is_free & members).any():
                can_help = np.where(signs * excess > 0, alpha > 0, alpha < program.upper) | (excess == 0)
                is_free[np.argmin(np.where(members & can_help, np.abs(gradient), np.inf))] = True
        free = np.flatnonzero(is_free)
        if self._factored is None or not np.array_equal(free, self._factored):
            diagonal = (program.delta + self.damping)[free]
            self._divide = Cholesky(self.gram.take(free, 0).take(free, 1).T, diagonal).solve
            self._factored, self._divided = free, self._divide(program.F[free])
        unheld = self._divide(-(signs * gradient)[free])
        move = Cholesky(program.F[free].T @ self._divided).solve(surplus + unheld @ program.F[free])
        alpha = alpha.copy()
        alpha[free] += signs[free] * (unheld - self._divided @ move)
        return alpha, shifts + move
