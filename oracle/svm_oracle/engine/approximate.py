"""The guess alone, as a decision function: for searches over many problems, which need no proof."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_oracle.engine.guess.guess import guess
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, as_matrix, sums_by
from svm_oracle.problem.clock import one_thread
from svm_oracle.problem.dual import Dual, dual_of
from svm_oracle.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Approximation:
    """Good to about 8 digits on well-scaled data."""

    space: Space
    dual_coef: Floats
    b: float

    def decision_function(self, X: Any) -> Floats:
        support = np.flatnonzero(self.dual_coef)
        return self.space.apply(support, self.dual_coef[support], as_matrix(X)) + self.b


def approximate(problem: Problem) -> Approximation:
    with one_thread():
        dual, space = dual_of(problem), space_of(problem)
        alpha = guess(dual, space)
        beta = sums_by(dual.rows, dual.signs * alpha, problem.n)
        support = np.flatnonzero(beta)
        shifts = _shifts(dual, alpha, space.apply(support, beta[support])) or [
            float(dual.constant) * beta.sum()
        ]
    rho = ((shifts[1] - shifts[0]) / 2 if problem.task_type.divides_by_rho else 1) or 1
    return Approximation(space, beta / rho, float(np.mean(shifts) / rho))


def _shifts(dual: Dual, alpha: Floats, scores: Floats) -> list[float]:
    """The middle of each λ's interval."""
    zeros = dual.targets - dual.signs * (dual.epsilon + dual.delta * alpha) - scores[dual.rows]
    may_rise = np.where(dual.signs > 0, alpha < dual.upper, alpha > 0)
    may_fall = np.where(dual.signs > 0, alpha > 0, alpha < dual.upper)
    return [
        (zeros[may_rise & own].max(initial=zeros.min()) + zeros[may_fall & own].min(initial=zeros.max())) / 2
        for own in (dual.groups == group for group in range(len(dual.totals)))
    ]
