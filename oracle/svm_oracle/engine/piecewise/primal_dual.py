"""What a primal point and a dual one prove, in exact arithmetic. docs/certificates.md derives each bound."""

import math
from dataclasses import dataclass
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
            and not self._z.top[~form.penalized].any()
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
        form, gap, tolerance = self.form, self.gap, self.tolerance
        is_held = bool(form.l2) and form.l2 * tolerance**2 >= 2 * gap
        is_loose = form.unknowns & ~(form.penalized & (is_held | self._holds(self._room)))
        radius = self._reach(self._held_differences(is_loose)) if is_loose.any() else None
        of_w, of_b = (
            radius if part.any() else tolerance for part in np.hsplit(is_loose, [len(form.features)])
        )
        return of_w, of_b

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
    def _z(self) -> Rationals:
        return self.form.pull(self.alpha)

    @cached_property
    def _room(self) -> Rationals:
        """l1 − |z|."""
        return Rationals(-np.abs(self._z.top), self._z.bottom) + self.form.l1

    @cached_property
    def _unspent(self) -> Rationals:
        """The multiplier of piece 0."""
        return self.form.prices - Rationals(self.alpha.top[:, 1:].sum(axis=1), self.alpha.bottom)

    def _holds(self, multipliers: Rationals) -> Mask:
        """Whether what each one multiplies in the gap is within half the tolerance of 0."""
        least = 2 * self.gap / self.tolerance * multipliers.bottom if self.gap else 1
        return np.asarray(multipliers.top >= math.ceil(least))

    def _held_differences(self, columns: Mask) -> Matrix:
        """Rows a, for which a·x is within the tolerance of its value at every optimal x."""
        form, alpha = self.form, self.alpha[:, 1:]
        if form.is_squared:
            is_curved = (form.prices * self.tolerance**2 - 4 * self.gap).top >= 0
            is_active = (alpha[:, 0] * alpha[:, 0] - form.prices * (4 * self.gap)).top > 0
            is_held = np.column_stack([np.ones_like(is_active), is_curved & is_active])
        else:
            is_held = np.column_stack([self._holds(self._unspent), self._holds(alpha)])
        firsts = is_held.argmax(axis=1)
        terms, pieces = np.nonzero(is_held & (np.arange(is_held.shape[1]) > firsts[:, None]))
        return form.differences(terms, pieces, firsts[terms], columns)

    def _reach(self, R: Matrix) -> Fraction | None:
        """How far the loose entries can move, if R holds them. The held ones let each row move more."""
        count, size = R.shape
        if count < size:
            return None
        gram = dense(R.T @ R)
        if not np.isfinite(gram).all():
            return None
        least = eigvalsh(gram, subset_by_index=(0, 0))[0] / 2
        error = (count + 2) * ROUNDING * gram.trace() + size * count * TINY
        if not (least > 0 and is_definite(gram, -Bounds.above(least + error))):
            return Fraction(0) if self.gap == 0 and len(independent_rows(R)) == size else None
        widening = 3 + 2 * abs(self.form.X).sum(axis=1).max()  # the checker counts a constant in every row
        reach = Bounds.above(math.sqrt(count) / math.sqrt(least) * widening)
        return self.tolerance * Fraction(max(1.0, reach)) if math.isfinite(reach) else None
