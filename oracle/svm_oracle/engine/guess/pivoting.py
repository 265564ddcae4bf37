"""Block pivoting: solve for the free variables, then let every one on the wrong side change sides at once.

Alone, that can cycle, and it fails where the free rows are dependent. So each run of pivots is damped by
½ρ‖α − α₀‖² around the last feasible point α₀. A run that settles lowers the objective, and ρ falls with the
violations. A run that does not is repeated with a larger ρ.
"""

import numpy as np
from scipy.linalg import blas, lapack

from svm_oracle.engine.guess.normal import Cholesky, factoring_seconds
from svm_oracle.engine.guess.program import Estimate, FloatDual, violations
from svm_oracle.engine.spaces.tiles import slices
from svm_oracle.problem.arrays import Floats, Indices, Mask
from svm_oracle.problem.clock import tick

_MOST_RUNS = 30
_LEAST_DAMPING = 1e-13  # of the diagonal
_MOST_SETBACKS = 3
_PANEL = 512
_FIRST_CAUTION, _AFTER_SUCCESS, _AFTER_FAILURE = 1e-2, 0.2, 30


def by_pivoting(
    program: FloatDual, start: Estimate, noise: Floats, enough: float, pairs: Indices
) -> Estimate:
    """It has converged if no violation is above `enough`, once the `noise` of rounding is taken off.

    Two variables with one number in `pairs` cancel, so one stays at 0 while the other is in use.
    """
    pivots, (alpha, shifts, _) = _Pivots(program, noise / 4, pairs), start
    caution, is_feasible, before = _FIRST_CAUTION, False, np.inf
    usual_size = min(program.upper.mean(), 1 / pivots.diagonal.mean())
    for _ in range(_MOST_RUNS):
        worst = float((program.violations(Estimate(alpha, shifts, False)) - noise).max())
        if is_feasible and worst <= enough:
            return Estimate(alpha, shifts, True)
        if not (is_feasible and worst < before / 10):  # or else the factor in hand is doing well
            size = alpha[alpha > 0].mean() if alpha.any() else usual_size
            pivots.damp(caution * max(worst, noise.min()) / size)
        before = worst
        if settled := pivots.run(alpha, shifts):
            (alpha, shifts), caution, is_feasible = settled, caution * _AFTER_SUCCESS, True
        else:
            caution *= _AFTER_FAILURE
    return Estimate(alpha, shifts, False)


class _Pivots:
    def __init__(self, program: FloatDual, noise: Floats, pairs: Indices) -> None:
        assert program.gram is not None
        self.program, self.gram, self.noise, self.pairs = program, program.gram, noise, pairs
        self.diagonal = np.maximum(self.gram.diagonal(), 1e-100) + program.delta
        self.damp(0)

    def damp(self, amount: float) -> None:
        self.damping = amount + _LEAST_DAMPING * self.diagonal
        self.equations = _Equations(self.gram, self.program.delta + self.damping)

    def run(self, center: Floats, shifts: Floats) -> tuple[Floats, Floats] | None:
        """The optimum of the damped problem. None unless the changes of side keep getting fewer."""
        upper, alpha, fewest, setbacks = self.program.upper, center, np.inf, 0
        is_free, slight = (alpha > 0) & (alpha < upper), 1e-14 * alpha.max()
        gradient = self.program.gradient(alpha, shifts)
        is_free |= self._wants_to_move(alpha, gradient)
        while setbacks < _MOST_SETBACKS:
            tick()
            try:
                alpha, shifts = self._solved(alpha, shifts, is_free, gradient)
            except FloatingPointError:
                break
            leaves = (alpha < -slight) | (alpha > upper + slight)
            gradient = self.program.gradient(alpha, shifts) + self.damping * (alpha - center)
            enters = ~is_free & self._wants_to_move(alpha, gradient)
            alpha = np.where(alpha > upper - slight, upper, alpha * (alpha > slight))
            changes = int(np.count_nonzero(leaves | enters))
            if not changes:
                return (alpha, shifts) if np.isfinite(gradient).all() else None
            setbacks, fewest = setbacks + (changes >= fewest), min(fewest, changes)
            is_free = (is_free | enters) & ~leaves
            gradient = self.program.gradient(alpha, shifts) + self.damping * (alpha - center)
        return None

    def _wants_to_move(self, alpha: Floats, gradient: Floats) -> Mask:
        must_wait: Mask = (alpha == 0) & (np.bincount(self.pairs, alpha > 0)[self.pairs] > 0)
        return (violations(alpha, self.program.upper, gradient) > self.noise) & ~must_wait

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
        solved = self.equations.solve(free, np.column_stack([-(signs * gradient)[free], program.F[free]]))
        unheld, divided = solved[:, 0], solved[:, 1:]
        move = Cholesky(program.F[free].T @ divided).solve(surplus + unheld @ program.F[free])
        alpha = alpha.copy()
        alpha[free] += signs[free] * (unheld - divided @ move)
        return alpha, shifts + move


class _Equations:
    """Solves with gram + diag(diagonal) on one set of variables after another.

    While a set differs little from the one that was factored, the factor is kept and the matrix is bordered:
    by the column of each variable that came, and by a unit column that holds at 0 each one that went.
    """

    def __init__(self, gram: Floats, diagonal: Floats) -> None:
        self.gram, self.diagonal = gram, diagonal
        self.base, self.factor = np.empty(0, dtype=np.intp), np.empty((0, 0))

    def solve(self, variables: Indices, right: Floats) -> Floats:
        if not len(variables):
            return right
        is_wanted = np.bincount(variables, minlength=len(self.gram)) > 0
        went = np.flatnonzero(~is_wanted[self.base])
        is_wanted[self.base] = False
        came = np.flatnonzero(is_wanted)
        if len(came) + len(went) > max(0, len(variables) - 100) / 6:
            self._factorize(variables)
            came = went = came[:0]
        whole = np.zeros((len(self.gram), right.shape[1]))
        whole[variables] = right
        halfway = self._divided(whole[self.base], transposed=False)
        if len(came) + len(went):
            border = np.vstack([self.gram[came][:, self.base], went[:, None] == np.arange(len(self.base))]).T
            border = blas.dtrsm(1.0, self.factor, border, lower=True, overwrite_b=True)
            schur, rest, own = -border.T @ border, -border.T @ halfway, slice(len(came))
            schur[own, own] += self.gram[np.ix_(came, came)] + np.diag(self.diagonal[came])
            rest[own] += whole[came]
            *_, extra, failure = lapack.dgesv(schur, rest)
            if failure:
                raise FloatingPointError
            whole[came], halfway = extra[own], halfway - border @ extra
        whole[self.base] = self._divided(halfway, transposed=True)
        return whole[variables]

    def _divided(self, right: Floats, *, transposed: bool) -> Floats:
        return np.column_stack(
            [blas.dtrsv(self.factor, each, lower=True, trans=transposed) for each in right.T]
        )

    def _factorize(self, variables: Indices) -> None:
        self.base, self.factor = variables[:0], np.empty((0, 0))  # so that two are never held at once
        tick(cost=factoring_seconds(len(variables)))
        matrix = np.zeros((len(variables), len(variables)))
        for some in slices(len(variables), 64):
            matrix[some, some.start :] = self.gram[variables[some]].take(variables[some.start :], axis=1)
        matrix.flat[:: len(matrix) + 1] += self.diagonal[variables]
        for some in slices(len(matrix), _PANEL):  # Cholesky's method by panels, so that the clock is read
            tick()
            done, panel = matrix[: some.start, some.start :], matrix[some, some.start :]
            if len(done):
                panel -= done[:, :_PANEL].T @ done
            corner, failure = lapack.dpotrf(panel[:, :_PANEL].T, lower=True, overwrite_a=True, clean=False)
            if failure:
                raise FloatingPointError
            panel[:, :_PANEL] = corner.T
            if (rest := panel[:, _PANEL:]).size:
                rest[:] = blas.dtrsm(1.0, corner, rest.T, side=True, lower=True, trans_a=True).T
        self.base, self.factor = variables, matrix.T
