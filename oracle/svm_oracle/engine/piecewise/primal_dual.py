"""What a primal point and a dual one prove, in exact arithmetic. docs/certificates.md derives each bound."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy.linalg import eigvalsh

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.definite import is_definite
from svm_oracle.engine.numbers.rationals import Rationals, float_above
from svm_oracle.engine.piecewise.equations import independent_rows
from svm_oracle.engine.piecewise.form import Piecewise
from svm_oracle.problem.arrays import Mask, Matrix, dense, sums_by
from svm_oracle.problem.errors import Undecided


@dataclass(frozen=True, eq=False)
class PrimalDual:
    """Any x, and a feasible α, whose column 0 is ignored. With no gap between them, both are optimal."""

    form: Piecewise
    x: Rationals
    alpha: Rationals
    negligible: Fraction = Fraction(0)  # a smaller multiplier is taken to hold nothing, which is always sound

    def ignoring(self, negligible: Fraction) -> "PrimalDual":
        """The same points, which need not be worked out again."""
        other = replace(self, negligible=negligible)
        vars(other).update({name: getattr(self, name) for name in ("primal", "dual", "z")})
        return other

    @cached_property
    def primal(self) -> Fraction:
        form, x, pieces = self.form, self.x[self.form.penalized], self.form.pieces(self.x)
        losses = Rationals(pieces.top.max(axis=1), pieces.bottom)
        penalty = form.l1 * Rationals(np.abs(x.top), x.bottom).sum() + form.l2 * (x @ x) / 2
        return penalty + form.prices @ (losses * losses if form.is_squared else losses)

    @cached_property
    def dual(self) -> Fraction:
        form, alpha, excess = self.form, self.alpha[:, 1:], -self._room[self.form.penalized]
        excess = Rationals(np.maximum(excess.top, 0), excess.bottom)
        is_feasible = (
            (alpha.top >= 0).all()
            and (form.is_squared or (self._unspent.top >= 0).all())
            and not self.z.top[~form.penalized].any()
            and (form.l2 or not excess.top.any())
        )
        if not is_feasible:
            raise Undecided(
                "The multipliers are not feasible. This is a fault in svm-oracle. Please report it."
            )
        value = (alpha * form.levels[:, 1:]).sum() - (excess @ excess / (2 * form.l2) if form.l2 else 0)
        if form.is_squared:  # α/u is rounded up. It is whole already where α is 2u times a piece
            ratios = Rationals(-(-alpha.top[:, 0] // form.prices.top), alpha.bottom) * form.prices.bottom
            value -= alpha[:, 0] @ ratios / 4
        return value

    @cached_property
    def gap(self) -> Fraction:
        """Rounded up to a short number."""
        gap = self.primal - self.dual
        return gap and Fraction(float_above(gap))

    @cached_property
    def tolerance(self) -> Fraction:
        """Any would be sound. This one holds all that the penalty or a squared loss holds at all."""
        form = self.form
        least = min(form.l2 or 1, form.C * Fraction(form.weights.min()) if form.is_squared else 1)
        return Fraction(3 * math.sqrt(self.gap / least) + float(3 * self.gap))

    @cached_property
    def radii(self) -> tuple[Fraction | None, Fraction | None]:
        """How far any optimal x is from this one at most: in a weight, and in b/B. None is no bound."""
        radius = self._reach(self.held_differences) if self.is_loose.any() else None
        parts = np.hsplit(self.is_loose, [len(self.form.features)])
        of_w, of_b = (radius if part.any() else self.tolerance for part in parts)
        return of_w, of_b

    @cached_property
    def is_loose(self) -> Mask:
        """The entries of x that the penalty does not hold to within the tolerance."""
        form = self.form
        is_curved = bool(form.l2) and form.l2 * self.tolerance**2 >= 2 * self.gap
        return form.unknowns & ~(form.penalized & (is_curved | self._holds(self._room)))

    @cached_property
    def zeros(self) -> Mask:
        """The penalized entries that are 0 in every optimal x, as where an optimal α has |z| below l1."""
        form, room = self.form, self._room
        if self.gap == 0:
            return form.penalized & (self.x.top == 0 if self.radii[0] == 0 else room.top > 0)
        if not (form.is_squared and form.l1):
            return np.zeros(form.shape, dtype=bool)
        # The optimal α has Σ(α* − α)²/4u ≤ gap, which bounds z* − z by Cauchy-Schwarz.
        squares = (form.X * form.X).T @ sums_by(form.rows, form.weights) + TINY * (1 + form.weights.sum())
        reach = np.sqrt(float_above(4 * self.gap * form.C)) * np.sqrt(squares)
        return np.asarray(form.penalized & (room.floats() > Bounds.above(reach) + TINY))

    @cached_property
    def z(self) -> Rationals:
        return self.form.pull(self.alpha)

    @cached_property
    def _room(self) -> Rationals:
        """l1 − |z|."""
        return Rationals(-np.abs(self.z.top), self.z.bottom) + self.form.l1

    @cached_property
    def _unspent(self) -> Rationals:
        """The multiplier of piece 0."""
        return self.form.prices - Rationals(self.alpha.top[:, 1:].sum(axis=1), self.alpha.bottom)

    @cached_property
    def all_alpha(self) -> Rationals:
        """With that of piece 0, where the loss has one."""
        first = self._unspent[:, None] * int(not self.form.is_squared)
        return Rationals.joined([first, self.alpha[:, 1:]], axis=1)

    def _holds(self, multipliers: Rationals) -> Mask:
        """Whether what each one multiplies in the gap is within half the tolerance of 0."""
        least = 2 * self.gap / self.tolerance * multipliers.bottom if self.gap else 1
        return np.asarray(multipliers.top >= math.ceil(max(least, self.negligible * multipliers.bottom)))

    @cached_property
    def is_held(self) -> Mask:
        """The pieces of each term that keep their distances from each other at every optimal x."""
        form, alpha = self.form, self.alpha[:, 1:]
        if form.is_squared:
            is_curved = (form.prices * self.tolerance**2 - 4 * self.gap).top >= 0
            is_active = (alpha[:, 0] * alpha[:, 0] - form.prices * (4 * self.gap)).top > 0
            return np.column_stack([np.ones_like(is_active), is_curved & is_active])
        return self._holds(self.all_alpha)

    @cached_property
    def held_differences(self) -> Matrix:
        """The loose part of rows a, for which a·x is within the tolerance of its value at every optimum."""
        is_held = self.is_held
        firsts = is_held.argmax(axis=1)
        terms, pieces = np.nonzero(is_held & (np.arange(is_held.shape[1]) > firsts[:, None]))
        return self.form.differences(terms, pieces, firsts[terms], self.is_loose)

    @cached_property
    def widening(self) -> float:
        """The held entries let a row move by so many tolerances. The checker counts a constant in each."""
        return float(3 + 2 * abs(self.form.X).sum(axis=1).max())

    def _reach(self, R: Matrix) -> Fraction | None:
        """How far the loose entries can move, if R holds them."""
        count, size = R.shape
        if count < size:
            return None
        if not (least := least_eigenvalue(R)):
            return Fraction(0) if self.gap == 0 and len(independent_rows(R)) == size else None
        reach = Bounds.above(math.sqrt(count) / math.sqrt(least) * self.widening)
        return self.tolerance * Fraction(max(1.0, reach)) if math.isfinite(reach) else None


def least_eigenvalue(R: Matrix) -> float:
    """A proved lower bound on that of R'R, which may be 0."""
    (count, size), gram = R.shape, dense(R.T @ R)
    if not np.isfinite(gram).all():
        return 0.0
    least = float(eigvalsh(gram, subset_by_index=(0, 0))[0] / 2)
    error = (count + 2) * ROUNDING * gram.trace() + size * count * TINY
    return least if least > 0 and is_definite(gram, -Bounds.above(least + error)) else 0.0
