"""The way in to the engine."""

from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from svm_oracle.engine.audit import audited
from svm_oracle.engine.guess.guess import guess
from svm_oracle.engine.proofs.prove import prove
from svm_oracle.engine.proofs.solution import Solution
from svm_oracle.engine.reference import Reference
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, as_matrix, sums_by
from svm_oracle.problem.clock import Progress, one_thread, watching
from svm_oracle.problem.dual import Dual, dual_of
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.names import Proof
from svm_oracle.problem.problem import Problem

MOST_DIGITS = 40


def solve(
    problem: Problem,
    *,
    proof: Proof | None = None,
    digits: float | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Reference:
    """The proved optimum, or the proof that a hard margin has none.

    The proof is exact where that is affordable, unless `proof` asks for one kind. `digits` is how many an
    enclosure must prove of the decision values. `progress` is called with a few words at each stage.
    Raises Undecided if nothing is proved, as when `time_limit` seconds have passed.
    """
    _check_request(problem, proof, digits)
    with watching(time_limit, progress), one_thread():
        space = space_of(problem)
        try:
            found = prove(problem, space, proof, digits)
            if space.ridge and isinstance(found, Solution):
                _require_slight_ridge(found, space.ridge)
            return audited(Reference(problem, space, found))
        except OverflowError:
            raise Undecided("The solution is beyond the range of float64. Rescale X or C.") from None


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


def _require_slight_ridge(found: Solution, ridge: float) -> None:
    """The optimum of K + τI stands in for that of K only while τ barely shows in the scores."""
    dual = found.point.dual
    spread = np.ptp(dual.targets) / 2 if dual.totals else 0  # a free intercept takes up what targets share
    if ridge * found.point.alpha.max() > 1e-3 * (spread or found.natural_size):
        raise Undecided(
            f"The precomputed kernel is positive semidefinite only with {ridge:.2g} added to its diagonal, "
            "and here that would decide the answer. Lower C, or give the features and a kernel by name."
        )


def _check_request(problem: Problem, proof: Proof | None, digits: float | None) -> None:
    if not isinstance(problem, Problem):
        raise InputError(f"solve takes a Problem, not {type(problem).__name__}. Pass Problem(X, y, C).")
    if proof not in {None, *get_args(Proof)}:
        raise InputError(f"proof must be 'exact' or 'enclosure', not {proof!r}.")
    if proof == "exact" and not problem.kernel_type.is_rational:
        raise InputError("RBF kernel values are irrational, so no proof is exact. Ask for an enclosure.")
    if digits is not None and not 0 < digits <= MOST_DIGITS:
        raise InputError(f"digits must be above 0 and at most {MOST_DIGITS}, not {digits!r}.")
