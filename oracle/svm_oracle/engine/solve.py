"""The way in to the engine."""

from typing import get_args

import numpy as np

from svm_oracle.engine.audit import audited
from svm_oracle.engine.proofs.prove import prove
from svm_oracle.engine.proofs.solution import Solution
from svm_oracle.engine.reference import Reference
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.problem.clock import Progress, one_thread, watching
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
            return audited(Reference(problem, space.ridge, found))
        except OverflowError:
            raise Undecided("The solution is beyond the range of float64. Rescale X or C.") from None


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
    if proof == "exact" and problem.kernel == "rbf":
        raise InputError("RBF kernel values are irrational, so no proof is exact. Ask for an enclosure.")
    if digits is not None and not 0 < digits <= MOST_DIGITS:
        raise InputError(f"digits must be above 0 and at most {MOST_DIGITS}, not {digits!r}.")
