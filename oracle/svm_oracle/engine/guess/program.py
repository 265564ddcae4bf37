"""The dual in floats, as the solvers of this package take it."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from svm_oracle.engine.guess.normal import is_very_sparse
from svm_oracle.problem.arrays import Floats, Indices, Matrix, beside, dense, sums_by
from svm_oracle.problem.dual import Dual

_MOST_FILLED = 2**21  # entries of a sparse block that are filled in, where that is quicker


class Estimate(NamedTuple):
    alpha: Floats  # exactly at a bound where it is thought to belong there
    theta: Floats
    converged: bool


@dataclass(frozen=True, eq=False)
class Features:
    """The matrix [X[rows], extra]. Unless it is small or very sparse, few rows are written out at a time."""

    X: Matrix
    rows: Indices
    extra: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.X.shape[1] + self.extra.shape[1]

    def times(self, theta: Floats) -> Floats:
        if self._whole is not None:
            return np.asarray(self._whole @ theta)
        w, rest = np.split(theta, [self.X.shape[1]])
        return np.asarray((self.X @ w)[self.rows] + self.extra.dot(rest))

    def weighed_by(self, beta: Floats) -> Floats:
        if self._whole is not None:
            return np.asarray(self._whole.T @ beta)
        return np.append(sums_by(self.rows, beta, self.X.shape[0]) @ self.X, beta @ self.extra)

    def take(self, variables: Indices) -> Matrix:
        if self._whole is not None:
            return _filled(self._whole[variables])
        return beside(_filled(self.X[self.rows[variables]]), self.extra[variables])

    @cached_property
    def _whole(self) -> Matrix | None:
        if math.prod(self.shape) <= _MOST_FILLED // 2 or is_very_sparse(self.X):
            return beside(_filled(self.X)[self.rows], self.extra)
        return None


def _filled(X: Matrix) -> Matrix:
    return dense(X) if math.prod(X.shape) <= _MOST_FILLED and not is_very_sparse(X) else X


@dataclass(frozen=True, eq=False)
class FloatDual:
    """G = signs × (Fθ + gram β − targets) + δα, and penalty × θ = F'β + pull.

    θ is w, if F holds features, followed by the λ of each group. For those F ends in the groups' indicators,
    with a penalty of 0 and a pull of minus their total. The gram matrix stands for features that F lacks.
    """

    signs: Floats
    targets: Floats
    upper: Floats
    delta: Floats
    F: Matrix  # Features in a whole program, and written out in a part
    penalty: Floats
    pull: Floats
    gram: Floats | None = None

    def part(self, variables: Indices, alpha: Floats | None = None) -> "FloatDual":
        """The program over some variables, with the others fixed at α. The caller adds any gram matrix."""
        pull = self.pull
        if alpha is not None and len(variables) < len(alpha):
            fixed = self.signs * alpha
            fixed[variables] = 0
            pull = pull + self.F.weighed_by(fixed)
        return replace(self.only(variables), F=self.F.take(variables), pull=pull)

    def only(self, variables: Indices) -> "FloatDual":
        """Its vectors, for some variables."""
        names = "signs", "targets", "upper", "delta"
        return replace(self, **{name: getattr(self, name)[variables] for name in names})

    def excess(self, theta: Floats) -> Floats:
        return np.asarray(self.signs * (self.F.times(theta) - self.targets))

    def gradient(self, alpha: Floats, shifts: Floats) -> Floats:
        """G, in a part that has a gram matrix."""
        assert self.gram is not None
        scores = self.gram @ (self.signs * alpha)
        return np.asarray(self.signs * (scores + (self.F @ shifts - self.targets)) + self.delta * alpha)

    def violations(self, at: Estimate) -> Floats:
        return violations(at.alpha, self.upper, self.gradient(at.alpha, at.theta))


def violations(alpha: Floats, upper: Floats, gradient: Floats) -> Floats:
    """Positive where a variable wants to move, and can."""
    return np.maximum(np.where(alpha > 0, gradient, -np.inf), np.where(alpha < upper, -gradient, -np.inf))


def program_of(dual: Dual, X: Matrix | None = None) -> FloatDual:
    """With the features X, or with none, for the caller to add a gram matrix."""
    extra = dual.members()
    if X is None:
        X = np.empty((dual.rows.max() + 1, 0))
    elif dual.constant:
        extra = np.full((len(extra), 1), float(dual.constant) ** 0.5)
    if (center := _offset(X)) is not None and dual.totals and not sum(dual.totals):
        X = X - center  # where β sums to 0, moving the origin changes λ only
    elif center is not None:
        X, extra = _turned(X, center, dual.constant), extra[:, : len(dual.totals)]
    F = Features(X, dual.rows, extra)
    width = F.shape[1] - len(dual.totals)
    return FloatDual(
        dual.signs,
        dual.targets - dual.signs * dual.epsilon,
        dual.upper,
        dual.delta,
        F,
        penalty=np.repeat([1.0, 0.0], [width, len(dual.totals)]),
        pull=np.append(np.zeros(width), [-float(total) for total in dual.totals]),
    )


def _offset(X: Matrix) -> Floats | None:
    """The center of the rows, if it is so far out that it would swamp their differences."""
    if sparse.issparse(X):
        return None
    sample = X[:: 1 + len(X) // 200]
    center = sample.mean(axis=0)
    return center if (np.abs(center) > 10 * np.ptp(sample, axis=0)).any() else None


def _turned(X: Floats, center: Floats, constant: Fraction) -> Floats:
    """The rows, with the constant feature, reflected so that all of the offset lies along one axis."""
    center = np.append(center, float(constant) ** 0.5)
    axis = np.abs(center).argmax()
    length = np.copysign(np.linalg.norm(center), center[axis])
    mirror = center + length * (np.arange(len(center)) == axis)
    turned = beside(X - center[:-1], np.zeros((len(X), 1)))
    turned -= np.outer(turned @ mirror, 2 * mirror / (mirror @ mirror))
    turned[:, axis] -= length
    return np.asarray(turned)
