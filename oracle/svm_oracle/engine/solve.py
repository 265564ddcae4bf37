"""The way in to the engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from svm_oracle.engine.audit import audited
from svm_oracle.engine.evaluate import affine, expansion
from svm_oracle.engine.guess.guess import guess
from svm_oracle.engine.numbers.bounds import Bounds as Bounds
from svm_oracle.engine.piecewise.form import piecewise_of
from svm_oracle.engine.piecewise.prove import prove as prove_piecewise
from svm_oracle.engine.piecewise.reference import PiecewiseReference as PiecewiseReference
from svm_oracle.engine.proofs.cheap import prove_cheaply, refine
from svm_oracle.engine.proofs.prove import prove
from svm_oracle.engine.reference import Reference
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, as_matrix, as_vector, dense, sums_by
from svm_oracle.problem.clock import Progress, one_thread, tick, watching
from svm_oracle.problem.dual import dual_of
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import Proof

MOST_DIGITS = 40


def solve(
    problem: Problem,
    *,
    start: Any = None,
    proof: Proof | None = None,
    digits: float | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Reference:
    """The proved optimum, or the proof that a hard margin has none.

    The proof is exact where that is affordable, unless `proof` asks for one kind. `digits` is how many an
    enclosure must prove of the decision values. `progress` is called with a few words at each stage.
    `start` may change the time, never the optimum: an alpha for each row, a Reference or a fitted estimator.
    Raises Undecided if nothing is proved, as when `time_limit` seconds have passed.
    """
    _check_request(problem, proof, digits)
    if problem.variant:
        with watching(time_limit, progress), _in_floats():
            return audited(PiecewiseReference(problem, prove_piecewise(piecewise_of(problem), proof, digits)))
    given = None if start is None else Multipliers(problem, _alpha_of(start, problem))
    with watching(time_limit, progress), _in_floats():
        space = space_of(problem).without_ridge()
        return audited(Reference(problem, space, prove(problem, space, proof, digits, given), prove_digits))


def prove_digits(problem: Problem, digits: float, start: Any = None) -> Reference:
    """The cheapest proof of so many digits of the scores, or else the best that there is.

    It is exact only where that is as cheap, and it may lack two digits that would take slow arithmetic.
    A Reference of this very problem is refined, not solved again, and then no digit is spared.
    """
    with _in_floats():
        if problem.variant:
            optimum = prove_piecewise(piecewise_of(problem), None, None, for_zeros=False)
            return audited(PiecewiseReference(problem, optimum))
        if not (isinstance(start, Reference) and start.problem is problem):
            space = space_of(problem)
            try:
                return _cheaply(problem, space, digits, start)
            except Undecided:
                tick()  # which raises again if it was the time that ran out
                if (plain := space.without_ridge()) is space:
                    raise
        elif (plain := start.space.without_ridge()) is start.space:
            if start.enclosure is None:
                return start
            found = refine(problem, start.enclosure.found, digits)
            return audited(Reference(problem, plain, found, prove_digits))
        return _cheaply(problem, plain, digits, start)


def _cheaply(problem: Problem, space: Space, digits: float, start: Any) -> Reference:
    given = None if start is None else Multipliers(problem, _alpha_of(start, problem))
    return audited(Reference(problem, space, prove_cheaply(problem, space, digits, given), prove_digits))


def evaluate(problem: Problem, beta: Floats, b: float) -> Bounds:
    """Someone's Σβᵢ K(xᵢ, x) + b at the training rows, in floats. It needs no optimum."""
    with one_thread():
        if problem.kernel_type.has_features:
            return expansion(space_of(problem), problem.X, beta, b, np.inf)
        return affine(problem.X, beta, b, np.inf)


@contextmanager
def _in_floats() -> Iterator[None]:
    try:
        with one_thread():
            yield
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


def approximate(problem: Problem, start: Floats | None = None) -> Approximation:
    """The guess alone, as a decision function: for searches over many problems, which need no proof."""
    with one_thread():
        dual, space = dual_of(problem), space_of(problem)
        given = None if start is None else Multipliers(problem, start)
        beta = sums_by(dual.rows, dual.signs * guess(dual, space, given, any_optimum=True), problem.n)
        g = space.apply(np.flatnonzero(beta), beta[beta != 0])
        intervals = Multipliers(problem, beta * problem.directions).offset_intervals(g)
    shifts = [np.mean(each) for each in intervals] or [float(dual.constant) * beta.sum()]
    rho = ((shifts[1] - shifts[0]) / 2 if problem.task_type.divides_by_rho else 1) or 1
    return Approximation(space, beta / rho, float(np.mean(shifts) / rho))


def _alpha_of(start: Any, problem: Problem) -> Floats:
    """As an answer gives it: signed only for regression."""
    if isinstance(start, Reference):
        start = np.zeros(start.problem.n) if start.overlap else start.dual_coef * start.problem.directions
    elif hasattr(start, "dual_coef_") and hasattr(start, "support_"):
        coefficients, support = dense(start.dual_coef_), start.support_
        if coefficients.size != len(support) or np.max(support, initial=0) >= problem.n:
            raise InputError(
                "start was fitted to other rows, or to over two classes. Fit it to this problem."
            )
        start = sums_by(support, coefficients.ravel(), problem.n)
        start = start if problem.is_regression else np.abs(start)
    elif hasattr(start, "fit"):
        raise InputError("start has no dual_coef_ and support_. Fit it first, or pass an alpha for each row.")
    return as_vector(start, "start", problem.n)


def _check_request(problem: Problem, proof: Proof | None, digits: float | None) -> None:
    if not isinstance(problem, Problem):
        raise InputError(f"solve takes a Problem, not {type(problem).__name__}. Pass Problem(X, y, C).")
    if proof not in {None, *get_args(Proof)}:
        raise InputError(f"proof must be 'exact' or 'enclosure', not {proof!r}.")
    if proof == "exact" and not problem.kernel_type.is_rational:
        raise InputError("RBF kernel values are irrational, so no proof is exact. Ask for an enclosure.")
    if digits is not None and not 0 < digits <= MOST_DIGITS:
        raise InputError(f"digits must be above 0 and at most {MOST_DIGITS}, not {digits!r}.")
