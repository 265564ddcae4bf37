"""Objective values and KKT conditions in plain floats, for every task, by way of the one dual form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svm_oracle.problem.arrays import Floats, Mask
from svm_oracle.problem.dual import Dual, dual_of
from svm_oracle.problem.problem import Problem

AT_BOUND = 1e-7  # how near a multiplier may be to a bound and still count as at it, relatively


def primal_value(problem: Problem, norm_squared: float, b: float, scores: Floats) -> float:
    """At the training scores, under the best ρ or ε where f does not state it."""
    if problem.intercept == "penalized":
        norm_squared += np.square(b / problem.intercept_scaling)
    if problem.is_hard_margin:
        return norm_squared / 2
    if problem.is_regression:
        shortfalls = np.abs(scores - problem.y) - _tube(problem, scores)
    else:
        shortfalls = 1 - problem.signs * scores if problem.is_classification else -scores
    loss = float(problem.weights @ np.maximum(0, shortfalls) ** (2 if problem.loss == "squared_hinge" else 1))
    share = problem.parameters.get("nu", 0.0) * float(problem.weights.sum())
    if problem.task_type.divides_by_rho:  # the least of ½ρ²‖w‖² − ρ(share − loss)
        return -relative(np.square(max(share - loss, 0.0)), 2 * norm_squared)
    if not problem.task_type.has_C:
        return norm_squared / 2 + share * b + loss
    return norm_squared / 2 + problem.C * (loss + share * _tube(problem, scores))


def variant_value(problem: Problem, w: Floats, b: Floats | float) -> float:
    """The objective with an L1 term or a joint loss, under which w and b have an entry for each class."""
    scores = problem.X @ w.T + b
    if problem.is_joint:
        own = np.arange(problem.n), problem.class_indices
        shortfalls = 1 + scores - scores[own][:, None]
        shortfalls[own] = 0
    elif problem.is_regression:
        shortfalls = (np.abs(scores - problem.y) - problem.epsilon)[:, None]
    else:
        shortfalls = (1 - problem.signs * scores)[:, None]
    terms = np.maximum(shortfalls, 0) ** (2 if problem.loss == "squared_hinge" else 1)
    losses = terms.max(axis=1) if problem.multiclass == "crammer-singer" else terms.sum(axis=1)
    x = np.append(w, b / problem.intercept_scaling) if problem.intercept == "penalized" else w.ravel()
    penalty = problem.l1_share * np.abs(x).sum() + (1 - problem.l1_share) * (x @ x) / 2
    return float(penalty + problem.C * (problem.weights @ losses))


@dataclass(frozen=True, eq=False)
class Multipliers:
    """An alpha as an answer gives it: one for each training row, and for ν-SVC on any scale."""

    problem: Problem
    alpha: Floats

    @cached_property
    def rho(self) -> float:
        """What alpha was divided by. In ν-SVC the multipliers themselves add up to νΣs."""
        if not self.problem.task_type.divides_by_rho:
            return 1.0
        return relative(self.problem.nu * self.problem.weights.sum(), np.abs(self.alpha).sum())

    @cached_property
    def dual(self) -> Dual:
        return dual_of(self.problem)

    @cached_property
    def variables(self) -> Floats:
        """Those of the dual, undivided. `is_used` and `has_room` have an entry for each."""
        own = self.rho * self.alpha[self.dual.rows]
        return np.maximum(0, self.dual.signs * own) if self.problem.is_regression else own

    @property
    def is_used(self) -> Mask:
        return np.asarray(self.variables > AT_BOUND * self.variables.max())

    @property
    def has_room(self) -> Mask:
        return self.variables < (1 - AT_BOUND) * self.dual.upper

    @property
    def is_free_row(self) -> Mask:
        return np.isin(np.arange(self.problem.n), self.dual.rows[self.is_used & self.has_room])

    def offset_intervals(self, g: Floats) -> list[tuple[float, float]]:
        """For each group, the least and largest λ that meet the KKT conditions. g is undivided.

        Where none meets them all, the two are in the wrong order, and their mean is the best.
        """
        dual, is_used, has_room = self.dual, self.is_used, self.has_room
        on_margin = dual.targets - dual.signs * (dual.epsilon + dual.delta * self.variables) - g[dual.rows]
        may_fall, may_rise = np.where(dual.signs > 0, [is_used, has_room], [has_room, is_used])
        return [
            (
                float(on_margin[may_rise & own].max(initial=on_margin.min())),
                float(on_margin[may_fall & own].min(initial=on_margin.max())),
            )
            for own in (dual.groups == group for group in range(len(dual.totals)))
        ]

    def value(self, norm_squared: float) -> float:
        """Of the dual. `norm_squared` is that of the w which alpha gives."""
        dual, own = self.dual, self.variables
        norm_squared = self.rho**2 * norm_squared + float(dual.constant) * float(np.square(own @ dual.signs))
        return float(
            own @ (dual.signs * dual.targets - dual.epsilon - dual.delta * own / 2) - norm_squared / 2
        )

    def infeasibility(self, least_size: float = 0.0) -> float:
        """Outside the box, relative to the largest α or to `least_size`; off the equalities, to their sum."""
        dual, own, largest = self.dual, self.variables, self._largest(least_size)
        weightless = self.rho * np.abs(self.alpha[self.problem.weights == 0]).max(initial=0)
        outside = max(weightless, np.maximum(-own, own - dual.upper).max(initial=0))
        totals = np.array([float(total) for total in dual.totals])
        misses = np.bincount(dual.groups, dual.signs * own, len(totals)) - totals if len(totals) else totals
        if self.problem.task_type.finds_epsilon:  # α and α* may cancel in a row, where ε is 0
            misses = np.array([misses.sum(), max(0.0, misses[0] - misses[1])])
        size = max(largest, self.rho * np.abs(self.alpha).sum())
        return max(relative(outside, largest), relative(np.abs(misses).sum(), size))

    def complementarity(self, scores: Floats, least_size: float = 0.0) -> float:
        """The largest of αᵢ(yᵢf(xᵢ) − 1 + ξᵢ) and (Csᵢ − αᵢ)ξᵢ, or their likes, in the units of f."""
        dual, own, largest = self.dual, self.variables, self._largest(least_size)
        targets = dual.signs if self.problem.is_classification else dual.targets
        beyond = dual.signs * (scores[dual.rows] - targets) + _tube(self.problem, scores) + dual.delta * own
        room = np.clip(dual.upper - own, 0, largest)
        return relative(np.maximum(np.abs(own) * beyond, -room * beyond).max(initial=0), largest)

    def _largest(self, least_size: float) -> float:
        return float(max(least_size, self.rho * np.abs(self.alpha).max()))


def relative(amount: float | np.floating, size: float | np.floating) -> float:
    return float(amount / size) if size else float(amount)


def _tube(problem: Problem, scores: Floats) -> float:
    """ε, or for ν-SVR the best one for these scores: it leaves a share ν of the weight outside."""
    if not problem.task_type.finds_epsilon:
        return problem.parameters.get("epsilon", 0.0)
    misses = np.abs(scores - problem.y)
    return float(np.quantile(misses, 1 - problem.nu, weights=problem.weights, method="inverted_cdf"))
