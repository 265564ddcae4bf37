"""The way in to the engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args

import numpy as np
from threadpoolctl import ThreadpoolController

from svm_oracle.engine import prove
from svm_oracle.engine.enclose import enclosed
from svm_oracle.engine.guess.guess import guess
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.point import Point
from svm_oracle.engine.reference import Reference
from svm_oracle.engine.repair import Ray, repair
from svm_oracle.engine.solution import EnclosedSolution, Solution
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.engine.spaces.space import Space
from svm_oracle.engine.start import starting_point
from svm_oracle.engine.watch import Progress, tick, watching
from svm_oracle.problem.arrays import Floats, as_matrix, row_keys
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
    with watching(time_limit, progress), _one_thread():
        dual, space = dual_of(problem), space_of(problem)
        try:
            return Reference(problem, space.ridge, _prove(problem, dual, space, proof, digits))
        except OverflowError:
            raise Undecided("The solution is beyond the range of float64. Rescale X or C.") from None


def _check_request(problem: Problem, proof: Proof | None, digits: float | None) -> None:
    if not isinstance(problem, Problem):
        raise InputError(f"solve takes a Problem, not {type(problem).__name__}. Pass Problem(X, y, C).")
    if proof not in {None, *get_args(Proof)}:
        raise InputError(f"proof must be 'exact' or 'enclosure', not {proof!r}.")
    if proof == "exact" and problem.kernel == "rbf":
        raise InputError("RBF kernel values are irrational, so no proof is exact. Ask for an enclosure.")
    if digits is not None and not 0 < digits <= MOST_DIGITS:
        raise InputError(f"digits must be above 0 and at most {MOST_DIGITS}, not {digits!r}.")


def _prove(
    problem: Problem, dual: Dual, space: Space, proof: Proof | None, digits: float | None
) -> Solution | Ray:
    if dual.kind == "hard" and problem.kernel == "rbf" and (twins := _opposite_twins(problem, dual)):
        return twins
    tick("guessing the support vectors")
    start = starting_point(dual, space, guess(dual, space))
    is_cheap = prove.is_exact_cheap(problem, start.frame)
    if proof == "exact" or (proof is None and problem.kernel != "rbf" and is_cheap):
        return prove.prove_exactly(start)
    best = prove.prove_enclosure(start, digits)
    if best and prove.is_enough(best, digits, precise=is_cheap or digits is not None):
        return best
    if is_cheap or best is None:
        return _enclose_exact_optimum(problem, start, digits)
    if digits is not None:
        raise Undecided(f"Only {best.score_digits:.1f} of {digits:g} digits were proved. Ask for fewer.")
    return best


def _enclose_exact_optimum(problem: Problem, start: Point, digits: float | None) -> EnclosedSolution | Ray:
    """Where floats cannot refine, exact steps can: for RBF, on kernel values rounded ever more finely."""
    best = None
    for bits in (192, 340, 1000) if problem.kernel == "rbf" else (0,):
        if bits:
            start = starting_point(start.dual, space_of(problem, bits), start.alpha)
        found = repair(start)
        if isinstance(found, Ray):
            return found
        start = found.point
        best = prove.bounded(enclosed(start, found.shifts, True), True, True) or best
        if best and prove.is_enough(best, digits, precise=True):
            return best
    if best is None or digits is not None or best.objective_digits < 1:
        raise Undecided("The problem is too ill-conditioned for an enclosure. Lower C, or rescale X.")
    return best


def _opposite_twins(problem: Problem, dual: Dual) -> Ray | None:
    """An RBF kernel separates any rows, but for identical ones with opposite labels."""
    first: dict[bytes, int] = {}
    for variable, key in enumerate(row_keys(problem.X[dual.rows])):
        twin = first.setdefault(key, variable)
        if dual.signs[twin] != dual.signs[variable]:
            return Ray(np.array([twin, variable]), Rationals.of(np.ones(2)))
    return None


@dataclass(frozen=True, eq=False)
class Approximation:
    """An answer to about 8 digits that nothing proves, for searches over many problems."""

    space: Space
    dual_coef: Floats
    b: float

    def decision_function(self, X: Any) -> Floats:
        support = np.flatnonzero(self.dual_coef)
        return self.space.apply(support, self.dual_coef[support], as_matrix(X)) + self.b


def approximate(problem: Problem) -> Approximation:
    with _one_thread():
        dual, space = dual_of(problem), space_of(problem)
        alpha = guess(dual, space)
        beta = np.bincount(dual.rows, dual.signs * alpha, problem.n)
        support = np.flatnonzero(beta)
        shifts = dual.signs * (dual.epsilon + dual.delta * alpha)
        wishes = dual.targets - shifts - space.apply(support, beta[support])[dual.rows]
    may_rise = np.where(dual.signs > 0, alpha < dual.upper, alpha > 0)
    may_fall = np.where(dual.signs > 0, alpha > 0, alpha < dual.upper)
    centers = [
        (
            wishes[may_rise & members].max(initial=wishes.min())
            + wishes[may_fall & members].min(initial=wishes.max())
        )
        / 2
        for members in (dual.groups == group for group in range(len(dual.totals)))
    ] or [float(dual.constant) * beta.sum()]
    rho = ((centers[1] - centers[0]) / 2 if problem.task == "nu-svc" else 1) or 1
    return Approximation(space, beta / rho, float(np.mean(centers) / rho))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _one_thread() -> Iterator[None]:
    """BLAS threads gain little on matrices this small, and lose a lot on a busy machine."""
    with _blas().limit(limits=1), np.errstate(all="ignore"):
        yield
