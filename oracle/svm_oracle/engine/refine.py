"""Bringing a nearly optimal point nearer, with no solve in rationals."""

from fractions import Fraction

import numpy as np
from scipy.linalg import lapack

from svm_oracle.engine.enclose import Enclosed
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.point import Frame, Point, Shifts
from svm_oracle.engine.start import balanced, independent
from svm_oracle.problem.arrays import Floats, Indices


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
            self._basis, self._factors = basis, lapack.dgetrf(_kkt_matrix(point.frame), overwrite_a=True)[:2]
        residuals = np.append(-dual.signs[basis] * gradient, np.zeros(len(dual.totals)))
        change = np.nan_to_num(lapack.dgetrs(*self._factors, residuals)[0], posinf=0, neginf=0)
        values = point.values + Rationals.of(dual.signs[basis] * change[: len(basis)])
        shifts = tuple(a + Fraction(b) for a, b in zip(shifts, change[len(basis) :], strict=True))
        return balanced(_clipped(Point(point.frame, values))), shifts


def _kkt_matrix(frame: Frame) -> Floats:
    dual, basis = frame.dual, frame.basis
    members = dual.members(basis)
    gram = frame.space.gram(dual.rows[basis], dual.rows[basis]) + float(dual.constant)
    gram.flat[:: len(basis) + 1] += dual.delta[basis]
    return np.block([[gram, members], [members.T, np.zeros((len(dual.totals),) * 2)]]).T


def _clipped(point: Point) -> Point:
    values = Rationals(np.maximum(point.values.top, 0), point.values.bottom)
    if point.dual.kind == "box":
        values += Rationals(np.minimum(point.headroom.top, 0), point.headroom.bottom)
    return Point(point.frame, values)


def with_violators(state: Enclosed) -> Point:
    """The basis less the variables that press on a bound, plus those that clearly want to leave one."""
    point, (value, radius) = state.point, state.gradient
    frame, dual = point.frame, point.dual
    inside = point.can_fall & point.can_rise
    noise = 4 * np.abs(value[inside]).max(initial=0) * inside[frame.basis].all() + radius
    wrong = ((value > noise) & point.can_fall) | ((value < -noise) & point.can_rise)
    wanted = np.union1d(frame.basis[inside[frame.basis]], np.flatnonzero(wrong))
    if len(wanted) > len(frame.basis) or wrong.any():
        wanted = independent(dual, frame.space, wanted, np.where(inside[wanted], 1.0, 0.1))
    lone = ~np.isin(dual.groups[frame.basis], dual.groups[wanted]) & bool(dual.totals)
    basis = np.union1d(
        wanted, frame.basis[lone][np.unique(dual.groups[frame.basis[lone]], return_index=True)[1]]
    )
    if np.array_equal(basis, np.sort(frame.basis)):
        return point
    leaving = np.setdiff1d(frame.basis, basis)
    levels = np.where(point.can_rise[leaving], point.alpha[leaving] / float(dual.unit), dual.weights[leaving])
    if dual.kind == "box":
        levels = np.minimum(levels, dual.weights[leaving])
    return Point(frame.with_levels(leaving, levels, basis), point.exact_alpha(basis))
