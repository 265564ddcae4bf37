"""The proved answer to a problem with an L1 term or a joint multiclass loss."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from scipy import sparse

from svm_oracle.engine.exact import texts
from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds, rounded
from svm_oracle.engine.numbers.rationals import Rationals, float_above
from svm_oracle.engine.piecewise.form import Array, products
from svm_oracle.engine.piecewise.optima import Optima
from svm_oracle.engine.piecewise.primal_dual import PrimalDual
from svm_oracle.engine.piecewise.prove import prove
from svm_oracle.engine.reference import Reference
from svm_oracle.problem.arrays import (
    DATA_ROUNDING,
    Floats,
    Indices,
    Mask,
    Matrix,
    beside,
    most_terms,
    squared_lengths,
)
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import Proof

LOST_IN_RADII = 8  # digits, between those of the weights and what is proved of every optimum's scores


@dataclass(frozen=True, eq=False, repr=False)
class ExactPoint:
    """An optimal solution in Fractions. With a joint loss, w and b have an entry for each class."""

    objective: Fraction
    w: tuple[Any, ...]
    b: Any


class PiecewiseReference(Reference):
    """One optimal solution, and how far any other can be from it. Made by `solve`.

    With a joint loss, w, b and the scores have an entry for each class, and free intercepts add up to 0.
    """

    ridge, overlap, has_scores, rho = 0.0, None, True, None

    def __init__(self, problem: Problem, optimum: PrimalDual) -> None:
        object.__setattr__(self, "problem", problem)
        self.optimum = optimum

    @property
    def proof(self) -> Proof:
        return "enclosure" if self.optimum.gap else "exact"

    @cached_property
    def exact(self) -> ExactPoint | None:  # type: ignore[override]
        if self.optimum.gap:
            return None
        w, b = [self._w[k].fractions() for k in range(len(self._w))], self._b.fractions()
        return ExactPoint(self.optimum.primal, self._by_class(tuple(w)), self._by_class(b))

    @property
    def proved(self) -> NoReturn:
        """The source of all that Reference has and this class lacks, such as the margin."""
        raise InputError(
            f"That is not worked out for {self.problem!r}. docs/models.md lists what its reference has."
        )

    @property
    def objective(self) -> float:
        return float(self.optimum.primal)

    @property
    def objective_bounds(self) -> tuple[Fraction, Fraction]:
        return self.optimum.dual, self.optimum.primal

    @property
    def epsilon(self) -> float | None:
        return self.problem.parameters.get("epsilon")

    @cached_property
    def w(self) -> Floats:
        return np.asarray(self._by_class(self._w.floats()))

    @property
    def b(self) -> Any:
        return self._b.floats() if self.problem.is_joint else float(self._b.at(0))

    @cached_property
    def alpha(self) -> Floats:
        """For each row. With a joint loss, for each row and class, and 0 at the row's own class."""
        return self._alpha.floats() if self.problem.is_joint else np.abs(self.dual_coef)

    @cached_property
    def dual_coef(self) -> Floats:
        """The signed multiplier of each row, or of each row in each class."""
        form, alpha = self.optimum.form, self.optimum.alpha
        beta = np.zeros((self.problem.n, form.outputs))
        beta[self._kept] = Rationals(form.coefficients(alpha.top), alpha.bottom).floats()
        return np.asarray(self._by_class(beta.T).T)

    @cached_property
    def zeros(self) -> Mask:
        """The weights that are proved to be 0 in every optimal solution. It has the shape of w."""
        return np.asarray(self._by_class(self._in_all_features(self.optimum.zeros, True)))

    @property
    def w_radius(self) -> float:
        """How far a weight of any optimal solution is from the proved one at most. Infinite is no bound."""
        return _above(self._radii[0])

    @property
    def b_radius(self) -> float:
        """The same for b. For the free intercepts of a joint loss, once the last ones are made equal."""
        return _above(self._radii[1])

    @property
    def is_w_unique(self) -> bool:
        """Whether that is proved."""
        return bool(self.optimum.form.l2) or self.w_radius == 0

    def refined(self, digits: float) -> Reference:
        if self.proof == "exact":
            return self
        return PiecewiseReference(self.problem, prove(self.optimum.form, None, digits + LOST_IN_RADII))

    def decision_function(self, X: Any) -> Floats:
        """f at each row of X, for the solution that is reported."""
        return self.reported_scores(X, 1e-11).value

    def scores(self, X: Any = None, tolerance: float = 0.0) -> Bounds:
        """Bounds on every optimal f, at X or at the training rows. They are infinite where a radius is."""
        X = self.problem.X if X is None else self._queries(X)
        return self._widened(X, tolerance, self.w_radius, self.b_radius)

    def held_scores(self, X: Matrix, tolerance: float) -> Bounds:
        """The same, but for whatever moves within `optima` add."""
        if self.optima is None:
            return self.scores(X, tolerance)
        held = float_above(self.optimum.tolerance)
        return self._widened(X, tolerance, held, held * self.problem.constant_feature)

    def reported_scores(self, X: Any, tolerance: float) -> Bounds:
        """Those of the reported solution alone. Rows that floats leave too wide are worked out exactly."""
        X, w, b = self._queries(X), np.atleast_2d(self.w).T, self._b.floats()
        value = X @ w + b
        radius = (most_terms(X) + 3) * ROUNDING * (abs(X) @ np.abs(w) + np.abs(b)) + TINY
        allowed = tolerance * min(1.0, np.ptp(value, axis=0).max() or 1.0)
        if len(loose := np.flatnonzero(~(radius <= allowed).all(axis=1))):
            exact = rounded(products(X[loose], self._w) + self._b[:, None])
            value[loose], radius[loose] = exact.value.T, exact.radius.T
        return Bounds(self._by_class(value.T).T, self._by_class(radius.T).T)

    @cached_property
    def optima(self) -> Optima | None:
        """All the optimal solutions, unless the radii bound them."""
        return Optima.of(self.optimum)

    def loose_part(self, X: Matrix, pairs: Floats) -> Matrix:
        """What each entry that `optima` can move adds to X's scores times `pairs`, flattened."""
        assert self.optima is not None
        constant = np.full((X.shape[0], 1), self.problem.constant_feature)
        X = sparse.csr_array(beside(X[:, self.optimum.form.features], constant))
        loose = map(np.flatnonzero, self.optima.proved.is_loose)
        return sparse.hstack([sparse.kron(X[:, each], pairs[[k]].T) for k, each in enumerate(loose)], "csr")

    @cached_property
    def flatness(self) -> tuple[bool, bool]:
        """Whether w is 0 but for the rounding of the data, and whether it may be."""
        form, size = self.optimum.form, np.abs(self.w).max()
        terms = np.abs(self.dual_coef).T @ np.sqrt(squared_lengths(self.problem.X))
        noise = DATA_ROUNDING * np.max(terms) / float(form.l2 or 1) * bool(form.l2)
        radius = float_above(self.optimum.tolerance) if self.optima else self.w_radius
        return bool(self.zeros.all() or size + radius <= noise), bool(size - radius <= noise)

    def _widened(self, X: Matrix, tolerance: float, of_w: float, of_b: float) -> Bounds:
        value, error = self.reported_scores(X, tolerance)
        lengths = np.asarray(abs(X).sum(axis=1)).ravel()
        drift = np.where(lengths > 0, of_w, 0.0) * lengths + of_b + TINY
        return Bounds(value, Bounds.above((error.T + drift).T))

    def certificate(self) -> dict[str, Any]:
        return super().certificate() | {"version": 2}

    def claim(self) -> dict[str, Any]:
        def rows(numbers: Rationals) -> list[list[str]]:
            return [texts(numbers[i].fractions()) for i in range(len(numbers))]

        radii = (None if each is None else texts([each])[0] for each in self._radii)
        return {
            "objective": texts(self.objective_bounds),
            "w": rows(self._w),
            "b": texts(self._b.fractions()),
            "alpha": rows(self._alpha),
            "zeros": [np.flatnonzero(each).tolist() for each in np.atleast_2d(self.zeros)],
            "tolerance": texts([self.optimum.tolerance])[0],
            **dict(zip(("w_radius", "b_radius"), radii, strict=True)),
        }

    @cached_property
    def _kept(self) -> Indices:
        return np.flatnonzero(self.problem.weights)

    @cached_property
    def _w(self) -> Rationals:
        return Rationals(self._in_all_features(self.optimum.x.top, 0), self.optimum.x.bottom)

    @cached_property
    def _b(self) -> Rationals:
        problem = self.problem
        b = self.optimum.x[:, -1] * Fraction(problem.constant_feature)
        return b - b.sum() / len(b) if problem.is_joint and problem.intercept == "free" else b

    @cached_property
    def _alpha(self) -> Rationals:
        """For each row: one, one for each side of the tube, or one for each class."""
        problem, alpha = self.problem, self.optimum.alpha
        own = alpha.top[:, 1:].reshape(len(self._kept), -1)
        is_stated = np.zeros((problem.n, own.shape[1] + problem.is_joint), dtype=bool)
        is_stated[self._kept] = True
        if problem.is_joint:
            is_stated[np.arange(problem.n), problem.class_indices] = False
        top = np.zeros(is_stated.shape, dtype=object)
        top[is_stated] = own.ravel()
        return Rationals(top, alpha.bottom)

    @cached_property
    def _radii(self) -> tuple[Fraction | None, Fraction | None]:
        of_w, of_b = self.optimum.radii
        return of_w, of_b and of_b * Fraction(self.problem.constant_feature)

    def _in_all_features(self, values: Array, unused: Any) -> Array:
        features = self.optimum.form.features
        wide = np.full((len(values), self.problem.d), unused, dtype=values.dtype)
        wide[:, features] = values[:, : len(features)]
        return wide

    def _by_class(self, outputs: Any) -> Any:
        return outputs if self.problem.is_joint else outputs[0]


def _above(radius: Fraction | None) -> float:
    return math.inf if radius is None else float_above(radius)
