"""An answer's objective values and KKT residuals, for every task, by way of the one dual form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.dual import Dual, dual_of
from svm_oracle.problem.problem import Problem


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
    if problem.task == "nu-svc":  # the least of ½ρ²‖w‖² − ρ(share − loss)
        return -relative(np.square(max(share - loss, 0.0)), 2 * norm_squared)
    if problem.task == "one-class":
        return norm_squared / 2 + share * b + loss
    return norm_squared / 2 + problem.C * (loss + share * _tube(problem, scores))


@dataclass(frozen=True, eq=False)
class Multipliers:
    """An answer's alpha, one for each training row."""

    reference: Reference
    problem: Problem
    alpha: Floats

    def value(self, norm_squared: float) -> float:
        """Of the dual. `norm_squared` is that of the w which alpha gives."""
        dual, own = self._dual, self._variables
        norm_squared = self.rho**2 * norm_squared + float(dual.constant) * float(np.square(own @ dual.signs))
        return float(
            own @ (dual.signs * dual.targets - dual.epsilon - dual.delta * own / 2) - norm_squared / 2
        )

    def infeasibility(self) -> float:
        """Outside the box, relative to the largest α; off the equalities, relative to their sum."""
        dual, own = self._dual, self._variables
        weightless = self.rho * np.abs(self.alpha[self.problem.weights == 0]).max(initial=0)
        outside = max(weightless, np.maximum(-own, own - dual.upper).max(initial=0))
        totals = np.array([float(total) for total in dual.totals])
        misses = np.bincount(dual.groups, dual.signs * own, len(totals)) - totals if len(totals) else totals
        if self.problem.task == "nu-svr":  # α and α* may cancel in a row, where ε is 0
            misses = np.array([misses.sum(), max(0.0, misses[0] - misses[1])])
        size = max(self._largest, self.rho * np.abs(self.alpha).sum())
        return max(relative(outside, self._largest), relative(np.abs(misses).sum(), size))

    def complementarity(self, scores: Floats) -> float:
        """The largest of αᵢ(yᵢf(xᵢ) − 1 + ξᵢ) and (Csᵢ − αᵢ)ξᵢ, or their likes, in the units of f."""
        dual, own = self._dual, self._variables
        targets = dual.signs if self.problem.is_classification else dual.targets
        beyond = dual.signs * (scores[dual.rows] - targets) + _tube(self.problem, scores) + dual.delta * own
        room = np.clip(dual.upper - own, 0, self._largest)
        return relative(np.maximum(np.abs(own) * beyond, -room * beyond).max(initial=0), self._largest)

    @cached_property
    def rho(self) -> float:
        """What alpha was divided by. In ν-SVC the multipliers themselves add up to νΣs."""
        if self.problem.task != "nu-svc":
            return 1.0
        return relative(self.problem.nu * self.problem.weights.sum(), np.abs(self.alpha).sum())

    @cached_property
    def _dual(self) -> Dual:
        return dual_of(self.problem)

    @cached_property
    def _variables(self) -> Floats:
        own = self.rho * self.alpha[self._dual.rows]
        return np.maximum(0, self._dual.signs * own) if self.problem.is_regression else own

    @cached_property
    def _largest(self) -> float:
        """Where the tube holds every point, the optimal α are 0, and noise must not be measured by itself."""
        floor = 0.0 if self.reference.alpha.any() else self._dual.prices.max()
        return float(max(floor, self.rho * np.abs(self.alpha).max()))


def relative(amount: float | np.floating, size: float | np.floating) -> float:
    return float(amount / size) if size else float(amount)


def _tube(problem: Problem, scores: Floats) -> float:
    """ε, or for ν-SVR the best one for these scores: it leaves a share ν of the weight outside."""
    if problem.task != "nu-svr":
        return problem.parameters.get("epsilon", 0.0)
    misses = np.abs(scores - problem.y)
    return float(np.quantile(misses, 1 - problem.nu, weights=problem.weights, method="inverted_cdf"))
