"""Bringing a nearly optimal point nearer, with no solve in rationals."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np
from scipy.linalg import lapack

from svm_oracle.engine.guess.interior_point import newton_systems
from svm_oracle.engine.guess.normal import suits_iteration
from svm_oracle.engine.guess.program import program_of
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.enclose import EnclosedSolution
from svm_oracle.engine.proofs.equations import is_narrow
from svm_oracle.engine.proofs.point import Frame, Point, Shifts
from svm_oracle.engine.proofs.start import balanced, independent
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.problem.arrays import Floats, Indices, Mask
from svm_oracle.problem.dual import Dual

Correction = Callable[[Floats], Floats]  # from the residuals on the basis to the changes in β, then in λ


class Refiner:
    """Newton steps on the KKT equations of the basis: a float solve for a residual that may be exact."""

    def __init__(self) -> None:
        self._basis: Indices | None = None

    def step(self, point: Point, shifts: Shifts, gradient: Floats) -> tuple[Point, Shifts]:
        """The next feasible point, given the gradient on the basis."""
        dual, basis = point.dual, point.frame.basis
        if not len(basis):
            return point, shifts
        if self._basis is None or not np.array_equal(basis, self._basis):
            self._basis, self._solve = basis, _solver(point.frame)
        change = np.nan_to_num(self._solve(-dual.signs[basis] * gradient), posinf=0, neginf=0)
        values = point.values + Rationals.of(dual.signs[basis] * change[: len(basis)])
        shifts = tuple(a + Fraction(b) for a, b in zip(shifts, change[len(basis) :], strict=True))
        return balanced(_clipped(Point(point.frame, values))), shifts


def _solver(frame: Frame) -> Correction:
    dual, space, basis = frame.dual, frame.space, frame.basis
    if isinstance(space, LinearSpace) and (is_narrow(frame) or suits_iteration(space.X, dual.delta[basis])):
        return _for_w(frame, space)
    members, zeros = dual.members(basis), np.zeros(len(dual.totals))
    gram = space.gram(dual.rows[basis], dual.rows[basis]) + float(dual.constant)
    gram.flat[:: len(basis) + 1] += dual.delta[basis]
    factors = lapack.dgetrf(np.block([[gram, members], [members.T, np.diag(zeros)]]).T, overwrite_a=True)[:2]
    return lambda residuals: np.asarray(lapack.dgetrs(*factors, np.append(residuals, zeros))[0])


def _for_w(frame: Frame, space: LinearSpace) -> Correction:
    """Under a squared loss every row with a loss is basic, so a matrix of them all would not fit."""
    dual, basis = frame.dual, frame.basis
    program, X = program_of(dual, space.X).part(basis), space.X[dual.rows[basis]]
    newton = newton_systems(program, iterative=suits_iteration(space.X, program.delta))(program.delta)

    def solve(residuals: Floats) -> Floats:
        beta, theta = np.zeros(len(basis)), np.zeros(program.F.shape[1])
        for wanted in (residuals, *np.zeros((3, 1))):  # unscaled rows magnify what is left of w − X'β
            d_alpha, d_theta = newton(program.signs * wanted, beta @ program.F - program.penalty * theta)
            beta, theta = beta + program.signs * d_alpha, theta + d_theta
        left = residuals - program.delta * beta - X @ (beta @ X)  # the program's own λ is for a moved origin
        return np.append(beta, [left.mean()] * len(dual.totals))

    return solve


def _clipped(point: Point) -> Point:
    values = Rationals(np.maximum(point.values.top, 0), point.values.bottom)
    if point.dual.kind == "box":
        values += Rationals(np.minimum(point.headroom.top, 0), point.headroom.bottom)
    return Point(point.frame, values)


def with_violators(state: EnclosedSolution) -> Point:
    """The basis less the variables that press on a bound, plus those that clearly want to leave one."""
    point, old = state.point, state.point.frame.basis
    is_violator = _clear_violators(state)
    basis = np.union1d(old[point.is_free[old]], np.flatnonzero(is_violator))
    if is_violator.any():  # the free variables have the first claim to a place
        basis = independent(point.dual, point.frame.space, basis, np.where(point.is_free[basis], 1.0, 0.1))
    basis = _with_every_group(point.dual, basis, old)
    return point if np.array_equal(basis, np.sort(old)) else _with_basis(point, basis)


def _clear_violators(state: EnclosedSolution) -> Mask:
    """The free variables' gradients should be 0, so they show the noise, unless the last step hit a bound."""
    point, (value, radius) = state.point, state.gradient
    hit_a_bound = not point.is_free[point.frame.basis].all()
    noise = 0 if hit_a_bound else 4 * np.abs(value[point.is_free]).max(initial=0)
    return point.wants_to_move(value, noise + radius)


def _with_every_group(dual: Dual, basis: Indices, old: Indices) -> Indices:
    """A group that would have no variable to take up its equality keeps the first of its old ones."""
    missing = np.setdiff1d(np.arange(len(dual.totals)), dual.groups[basis])
    return np.union1d(basis, np.array([old[dual.groups[old] == group][0] for group in missing], np.intp))


def _with_basis(point: Point, basis: Indices) -> Point:
    """The variables that leave keep their values, rounded to floats within their bounds."""
    frame, dual = point.frame, point.dual
    leaving = np.setdiff1d(frame.basis, basis)
    levels = np.where(point.can_rise[leaving], point.alpha[leaving] / float(dual.unit), dual.weights[leaving])
    if dual.kind == "box":
        levels = np.minimum(levels, dual.weights[leaving])
    return Point(frame.with_levels(leaving, levels, basis), point.exact_alpha(basis))
