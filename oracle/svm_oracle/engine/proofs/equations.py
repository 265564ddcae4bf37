"""The KKT equations of a basis, solved in rationals."""

from fractions import Fraction
from functools import partial

import numpy as np
from flint import fmpz_mat

from svm_oracle.engine.numbers.products import product, weighted_gram
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.point import Frame, Point, Shifts
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.isolation import isolated
from svm_oracle.problem.arrays import Indices, beside
from svm_oracle.problem.clock import tick

_LONG_SECONDS = 2  # a longer solve gets a process of its own, so that Ctrl-C and a time limit can end it


class Singular(ArithmeticError):
    """The basis is not independent."""


def stationary_point(frame: Frame) -> tuple[Point, Shifts]:
    """The point whose gradient is 0 on the basis and that meets the equalities. It may break a bound."""
    dual, basis = frame.dual, frame.basis
    signs = dual.signs[basis]
    wanted = Rationals.of(dual.targets[basis]) - Rationals.of(signs) * Fraction(dual.epsilon)
    wanted -= frame.function.exact(dual.rows[basis]) + dual.constant * sum(frame.sums)
    lacks = Rationals.of_fractions(total - frame.sums[k] for k, total in enumerate(dual.totals))
    coefficients, shifts = _solve(frame, basis, wanted, lacks)
    return Point(frame, coefficients.signed(signs)), shifts


def flat_direction(frame: Frame, basis: Indices, entering: int) -> Rationals:
    """How α moves on the basis for each unit that the entering α rises, so that its equations still hold."""
    dual = frame.dual
    column = frame.space.exact_gram(dual.rows[basis], dual.rows[[entering]])[:, 0] + dual.constant
    membership = Rationals.of(dual.members(np.array([entering]))[0])
    return _solve(frame, basis, -column, -membership)[0].signed(dual.signs[basis] * dual.signs[entering])


def is_narrow(frame: Frame) -> bool:
    """Whether the equations are fewer when they are written for w."""
    space = frame.space
    return (
        frame.dual.kind == "squared"
        and isinstance(space, LinearSpace)
        and space.X.shape[1] < len(frame.basis)
    )


def _solve(frame: Frame, basis: Indices, wanted: Rationals, lacks: Rationals) -> tuple[Rationals, Shifts]:
    """β and λ with (K + constant + δ)β + λ = wanted on the basis, and each group's Σβ equal to its lack."""
    if is_narrow(frame):
        return _solve_for_w(frame, wanted, lacks)
    dual, size = frame.dual, len(basis)
    gram = (frame.space.exact_gram(dual.rows[basis], dual.rows[basis]) + dual.constant).reduced()
    members = dual.members(basis).astype(int).astype(object)
    # Multiplied through by the denominator of K, with λ scaled alike, so that the entries stay short.
    upper, wanted = np.hstack([gram.top, members]), wanted * gram.bottom
    if dual.kind == "squared":
        slopes = frame.prices(basis) * 2  # 1/δ
        upper, wanted = upper * slopes.top[:, None], wanted * Rationals(slopes.top)
        upper[range(size), range(size)] += gram.bottom * slopes.bottom
    lower = np.hstack([members.T, np.zeros((len(lacks), len(lacks)), dtype=object)])
    solution = solve_integers(np.vstack([upper, lower]), Rationals.joined([wanted, lacks]))
    return solution[:size], (solution[size:] * Fraction(1, gram.bottom)).fractions()


def _solve_for_w(frame: Frame, wanted: Rationals, lacks: Rationals) -> tuple[Rationals, Shifts]:
    """With F = [X, 1] and θ = (w, b), β = (wanted − Fθ)/δ, which leaves one equation for each column of F."""
    dual, basis = frame.dual, frame.basis
    assert isinstance(frame.space, LinearSpace)
    F = frame.space.X[dual.rows[basis]]
    penalties = [Fraction(1)] * F.shape[1]
    if dual.totals or dual.constant:
        F = beside(F, np.ones((len(basis), 1)))
        penalties.append(dual.constant and 1 / dual.constant)
    slopes, diagonal = frame.prices(basis) * 2, Rationals.of_fractions(penalties)
    matrix = weighted_gram(F, dual.weights[basis]) * (2 * dual.unit)
    matrix = (matrix + Rationals(np.diag(diagonal.top), diagonal.bottom)).reduced()
    padding = Rationals(np.zeros(len(penalties) - len(lacks), dtype=object))
    pull = product(F.T, slopes * wanted) - Rationals.joined([padding, lacks])
    theta = solve_integers(matrix.top, pull * matrix.bottom)
    return slopes * (wanted - product(F, theta)), theta[len(padding) :].fractions()


def solve_integers(matrix: np.ndarray, right: Rationals) -> Rationals:
    if not len(right):
        return right
    bits = max(map(int.bit_length, map(int, (*matrix.diagonal(), *matrix[-1]))))
    seconds = len(right) ** 3 * bits * (1e-10 + 2e-12 * bits)  # fitted to FLINT's times on one core
    tick(cost=seconds)
    work = partial(_by_flint, matrix.tolist(), right.top.tolist())
    top, bottom = isolated(work) if seconds > _LONG_SECONDS else work()
    return Rationals(np.array(top, dtype=object), bottom * right.bottom)


def _by_flint(matrix: list[list[int]], right: list[int]) -> tuple[list[int], int]:
    try:
        top, bottom = fmpz_mat(matrix).solve(fmpz_mat(len(right), 1, right)).numer_denom()
    except ZeroDivisionError:
        raise Singular from None
    return list(map(int, top.entries())), int(bottom)
