"""Multipliers held exactly, and what follows from them: scores, gradients and the dual value."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from svm_oracle.engine.numbers.bounds import Bounds, rounded
from svm_oracle.engine.numbers.products import dot
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.spaces.space import Function, Space
from svm_oracle.problem.arrays import Floats, Indices, Mask
from svm_oracle.problem.dual import Dual

Shifts = tuple[Fraction, ...]  # λ: one for each group


@dataclass(frozen=True, eq=False)
class Frame:
    """The variables outside the basis. α is dual.unit × level, so the weight is a level's bound."""

    dual: Dual
    space: Space
    levels: Floats  # 0 on the basis
    basis: Indices

    @cached_property
    def support(self) -> Indices:
        return np.flatnonzero(self.levels)

    @cached_property
    def signed_levels(self) -> Floats:
        return self.levels[self.support] * self.dual.signs[self.support]

    @cached_property
    def function(self) -> Function:
        return self.space.function(self.dual.rows[self.support], self.signed_levels, self.dual.unit)

    @cached_property
    def sums(self) -> tuple[Fraction, ...]:
        """Σβ over each group, or over all where there is no group."""
        groups = self.dual.groups[self.support]
        members = (1.0 * (groups == k) for k in range(max(1, len(self.dual.totals))))
        return tuple(self.dual.unit * dot(self.signed_levels, each) for each in members)

    def with_levels(self, variables: Indices, levels: Floats | float, basis: Indices) -> "Frame":
        changed = self.levels.copy()
        changed[variables] = levels
        changed[basis] = 0
        return Frame(self.dual, self.space, changed, basis)

    def prices(self, variables: Indices) -> Rationals:
        return Rationals.of(self.dual.weights[variables]) * self.dual.unit


@dataclass(frozen=True, eq=False)
class Point:
    frame: Frame
    values: Rationals  # α on the basis

    @property
    def dual(self) -> Dual:
        return self.frame.dual

    @cached_property
    def coefficients(self) -> Rationals:
        """β on the basis."""
        return self.values.signed(self.dual.signs[self.frame.basis])

    @cached_property
    def function(self) -> Function:
        rows = self.dual.rows[self.frame.basis]
        return self.frame.function.plus(self.frame.space.function(rows, self.coefficients, Fraction(1)))

    @cached_property
    def scores(self) -> Bounds:
        return self.function.bounds()

    @cached_property
    def offset(self) -> Fraction:
        """The intercept that the kernel's constant gives."""
        constant = self.dual.constant
        return constant and constant * (sum(self.frame.sums) + self.coefficients.sum())

    @property
    def offset_penalty(self) -> Fraction:
        """(b/B)², which a penalized intercept adds to ‖w‖²."""
        return self.dual.constant and self.offset**2 / self.dual.constant

    @cached_property
    def alpha(self) -> Floats:
        alpha = float(self.dual.unit) * self.frame.levels
        alpha[self.frame.basis] = self.values.floats()
        return alpha

    @cached_property
    def headroom(self) -> Rationals:
        """u − α on the basis, for a box."""
        return self.frame.prices(self.frame.basis) - self.values

    @cached_property
    def room(self) -> Floats:
        """u − α, to two roundings."""
        if self.dual.kind != "box":
            return self.dual.upper
        room = float(self.dual.unit) * (self.dual.weights - self.frame.levels)
        room[self.frame.basis] = self.headroom.floats()
        return room

    @cached_property
    def can_fall(self) -> Mask:
        can = self.frame.levels > 0
        can[self.frame.basis] = self.values.top > 0
        return can

    @cached_property
    def can_rise(self) -> Mask:
        if self.dual.kind != "box":
            return np.ones(len(self.dual.rows), dtype=bool)
        can = self.frame.levels < self.dual.weights
        can[self.frame.basis] = self.headroom.top > 0
        return can

    @property
    def is_free(self) -> Mask:
        return self.can_fall & self.can_rise

    def wants_to_move(self, gradient: Floats, noise: Floats | float = 0.0) -> Mask:
        """The variables that break their KKT condition by more than the noise."""
        return ((gradient > noise) & self.can_fall) | ((gradient < -noise) & self.can_rise)

    def is_feasible(self) -> bool:
        frame, dual = self.frame, self.dual
        fits = (
            frame.levels.min() >= 0 and not frame.levels[frame.basis].any() and (self.values.top >= 0).all()
        )
        if dual.kind == "box":
            fits = fits and (frame.levels <= dual.weights).all() and (self.headroom.top >= 0).all()
        return bool(fits) and not any(self.imbalances())

    def imbalances(self) -> list[Fraction]:
        """What each group's Σβ lacks."""
        groups = self.dual.groups[self.frame.basis]
        return [
            total - self.frame.sums[k] - self.coefficients[groups == k].sum()
            for k, total in enumerate(self.dual.totals)
        ]

    def exact_alpha(self, variables: Indices) -> Rationals:
        places = np.full(len(self.dual.rows), -1)
        places[self.frame.basis] = np.arange(len(self.frame.basis))
        padded = Rationals(np.append(self.values.top, 0).astype(object), self.values.bottom)
        return padded[places[variables]] + Rationals.of(self.frame.levels[variables]) * self.dual.unit

    def gain(self) -> Fraction:
        """Σtβ."""
        frame, dual = self.frame, self.dual
        fixed = dot(frame.signed_levels, dual.targets[frame.support])
        gain = dual.unit * fixed + self.coefficients @ Rationals.of(dual.targets[frame.basis])
        if dual.epsilon:
            mass = dual.unit * dot(frame.signed_levels, dual.signs[frame.support]) + self.values.sum()
            gain -= Fraction(dual.epsilon) * mass
        return gain

    # The excess is signs × (g + λ − t): negative where a row has a loss. The gradient is the excess + δα.

    def excess(self, shifts: Shifts, of: Dual | None = None) -> Bounds:
        dual = of or self.dual
        intercepts = np.array(shifts or (self.offset,), dtype=np.float64)[dual.groups]
        excess = self.scores.take(dual.rows).shifted(intercepts).shifted(-dual.targets, 0).signed(dual.signs)
        return excess.shifted(Fraction(dual.epsilon), 0) if dual.epsilon else excess

    def exact_excess(self, variables: Indices, shifts: Shifts, of: Dual | None = None) -> Rationals:
        dual = of or self.dual
        intercepts = Rationals.of_fractions(shifts or (self.offset,))[dual.groups[variables]]
        residuals = (
            self.function.exact(dual.rows[variables]) + intercepts - Rationals.of(dual.targets[variables])
        )
        return residuals.signed(dual.signs[variables]) + Fraction(dual.epsilon)

    def gradient(self, shifts: Shifts) -> Bounds:
        excess = self.excess(shifts)
        return excess.shifted(self.dual.delta * self.alpha, 5) if self.dual.kind == "squared" else excess

    def scaled_gradient(self, variables: Indices, shifts: Shifts) -> Rationals:
        """Exactly the gradient, but divided by δ where there is one, which keeps the denominator short."""
        excess = self.exact_excess(variables, shifts)
        if self.dual.kind != "squared":
            return excess
        return excess * (self.frame.prices(variables) * 2) + self.exact_alpha(variables)

    def precise_gradient(self, variables: Indices, shifts: Shifts) -> Bounds:
        scaled = self.scaled_gradient(variables, shifts)
        delta = self.dual.delta[variables] if self.dual.kind == "squared" else 1.0
        value, radius = rounded(scaled)
        return Bounds(value * delta, 5 * radius * delta + self.function.error)
