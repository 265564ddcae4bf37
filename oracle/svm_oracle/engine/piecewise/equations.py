"""The KKT equations of a face, solved in rationals or to many digits. Not trusted: the point is tested."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import nmod_mat
from scipy.linalg import lapack

from svm_oracle.engine.numbers.products import BITS, digits, weighted_gram
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.piecewise.form import Piecewise, products
from svm_oracle.engine.piecewise.guess import Face
from svm_oracle.engine.proofs.equations import solve_integers
from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense, scaled_rows, squared_lengths

PRIME = 10**18 + 9
MOST_REFINEMENTS = 12
NEGLIGIBLE = 1e-30  # a correction, beside the first one, which itself mends the last digits of the guess


class _Side(NamedTuple):
    """Unknowns whose equations have the diagonal 1/(unit × weights), or 0 where the weight is 0."""

    unit: Fraction
    weights: Floats
    right: Rationals

    def take(self, index: Indices) -> "_Side":
        return _Side(self.unit, self.weights[index], self.right[index])


def solved(form: Piecewise, face: Face, *, exactly: bool) -> Face:
    """The face's point, moved so that its equations hold. It may then break an inequality.

    Each tight piece must equal the leader of its term, which takes what is left of the price. Under a
    squared loss it must equal α/2u. Unknowns that the equations leave open stay where they are.
    """
    everyone = np.arange(len(form.rows))
    leaders = np.zeros_like(everyone) if form.is_squared else face.alpha.top.argmax(axis=1)
    terms, tight = np.nonzero(face.is_tight & (np.arange(form.minus.shape[1]) != leaders[:, None]))

    def multipliers(others: Rationals) -> Rationals:
        alpha = Rationals(np.zeros(form.minus.shape, dtype=object), others.bottom)
        alpha.top[terms, tight] = others.top
        if form.is_squared:
            return alpha
        rest = form.prices - Rationals(alpha.top.sum(axis=1), alpha.bottom)
        top = alpha.over(rest.bottom)
        top[everyone, leaders] = rest.top
        return Rationals(top, rest.bottom)

    start, pieces = face.alpha[terms, tight] * int(not form.is_squared), form.pieces(face.x)
    slope = face.x.signed(form.penalized.astype(float)) * form.l2 + Rationals.of(face.signs) * form.l1
    force = (form.pull(multipliers(start)) - slope)[face.is_moving]
    of_x = _Side(1 / (form.l2 or Fraction(1)), 1.0 * form.penalized[face.is_moving] * bool(form.l2), force)
    misses = pieces[terms, tight] - pieces[terms, leaders[terms]]
    of_alpha = _Side(2 * form.C, form.weights[terms] * form.is_squared, misses)
    R = form.differences(terms, tight, leaders[terms], face.is_moving)
    columns = _basis(_transposed(R), of_x, face.x[face.is_moving], exactly)
    rows = _basis(R[:, columns], of_alpha, start, exactly)
    R, of_x, of_alpha = R[rows][:, columns], of_x.take(columns), of_alpha.take(rows)
    if np.count_nonzero(of_x.weights) > np.count_nonzero(of_alpha.weights):
        dalpha, dx = _solution(-_transposed(R), of_alpha, of_x, exactly)
    else:
        dx, dalpha = _solution(R, of_x, of_alpha, exactly)
    x = _added(face.x, np.flatnonzero(face.is_moving)[columns], dx)
    return replace(face, x=x, alpha=multipliers(_added(start, rows, dalpha)))


def exact_seconds(form: Piecewise, face: Face) -> float:
    """To solve the equations, and to work with numbers that long at every row: roughly, on one core."""
    equations = np.count_nonzero(face.is_tight) - len(face.is_tight)
    size = max(0, min(int(equations), int(np.count_nonzero(face.is_moving))))
    bits = BITS * len(digits(form.X[:50])[0]) * (2 if form.l2 or form.is_squared else 1)
    side = size * (1 if form.l2 or form.is_squared else 2)
    at_rows = form.minus.size * size * bits * (2e-9 + form.is_squared * 5e-13 * size * bits)
    return (
        side**3 * bits * (1e-10 + 2e-12 * bits) + at_rows + 1e-6 * size * max(int(equations), face.x.top.size)
    )


def independent_rows(matrix: Matrix) -> Indices:
    """The first that are independent modulo a prime, and so in rationals. They are almost surely a basis."""
    if 0 in matrix.shape:
        return np.zeros(0, dtype=np.intp)
    echelon, rank = nmod_mat((Rationals.of(dense(matrix).T).top % PRIME).tolist(), PRIME).rref()
    pivots = [-1]
    for row in range(rank):
        pivots.append(next(j for j in range(pivots[-1] + 1, matrix.shape[0]) if echelon[row, j] != 0))
    return np.array(pivots[1:], dtype=np.intp)


def _basis(R: Matrix, side: _Side, start: Rationals, exactly: bool) -> Indices:
    """The unknowns with a diagonal, and an independent set of the others. Those that start at 0 come last."""
    flat = np.flatnonzero(side.weights == 0)
    flat = flat[np.argsort(-np.abs(start.top[flat]), kind="stable")]
    if exactly or 0 in R[flat].shape:
        chosen = independent_rows(R[flat])
    else:
        chosen = independent_in_floats(R[flat], np.where(start.top[flat] == 0, 1e-2, 1.0))
    return np.sort(np.append(np.flatnonzero(side.weights), flat[chosen]))


def independent_in_floats(matrix: Matrix, preferences: Floats) -> Indices:
    def unit_rows(rows: Matrix) -> Matrix:
        return scaled_rows(rows, np.maximum(squared_lengths(rows), 1e-300) ** -0.5)

    rows = scaled_rows(unit_rows(_transposed(unit_rows(_transposed(matrix)))), preferences)
    is_tall = rows.shape[0] > 2 * rows.shape[1]
    gram = dense(rows.T @ rows if is_tall else rows @ rows.T)
    _, order, rank, _ = lapack.dpstrf(gram, tol=1e-13 * gram.diagonal().max())
    if not is_tall or not rank:
        return np.asarray(order[:rank] - 1, dtype=np.intp)
    chosen = np.arange(rows.shape[0])
    for i, j in enumerate(lapack.dgetrf(dense(rows[:, order[:rank] - 1]))[1]):
        chosen[[i, j]] = chosen[[j, i]]
    return chosen[:rank]


def _solution(R: Matrix, first: _Side, second: _Side, exactly: bool) -> tuple[Rationals, Rationals]:
    """u and v with Au − R'v and Ru + Bv equal to the sides' right, where A and B are their diagonals."""
    gone, kept = np.flatnonzero(second.weights), np.flatnonzero(second.weights == 0)
    size, inverse = R.shape[1], Rationals.of(second.weights[gone]) * second.unit
    A = Rationals.of_fractions(1 / (first.unit * Fraction(w)) if w else Fraction(0) for w in first.weights)

    def completed(unknowns: Rationals) -> tuple[Rationals, Rationals, Rationals]:
        """With the v that have a diagonal, which follow from u; and what the other equations then lack."""
        u = unknowns[:size]
        lack = second.right - products(R, u[None])[0]
        v = _added(_added(lack * 0, kept, unknowns[size:]), gone, inverse * lack[gone])
        return u, v, Rationals.joined([first.right - A * u + products(R.T, v[None])[0], lack[kept]])

    unknowns = Rationals(np.zeros(size + len(kept), dtype=object))
    u, v, lack = completed(unknowns)
    if not lack.top.any():
        return u, v
    border, corner = dense(R[kept]), np.zeros((len(kept), len(kept)))
    if exactly:
        matrix = Rationals.of(np.block([[np.zeros((size, size)), -border.T], [border, corner]]))
        matrix = _added(matrix, np.arange(size) * (len(matrix) + 1), A)
        if len(gone) and size:
            gram = weighted_gram(R[gone], second.weights[gone]) * second.unit
            matrix = _added(matrix, np.arange(size)[:, None] * len(matrix) + np.arange(size), gram)
        return completed(_exact_solution(matrix, lack))[:2]
    roots = scaled_rows(R[gone], np.sqrt(inverse.floats()))
    solve = _factored(np.block([[np.diag(A.floats()) + dense(roots.T @ roots), -border.T], [border, corner]]))
    sizes = [np.inf]
    for _ in range(MOST_REFINEMENTS):
        step = solve(lack.floats())
        sizes.append(np.abs(step).max())
        if not NEGLIGIBLE * sizes[1] < sizes[-1] < sizes[-2] / 2:
            break
        unknowns += Rationals.of(step)
        u, v, lack = completed(unknowns)
    return u, v


def _factored(matrix: Floats) -> Callable[[Floats], Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-300)
    factors, pivots, _ = lapack.dgetrf(matrix / scales[:, None])
    return lambda right: np.asarray(lapack.dgetrs(factors, pivots, right / scales)[0])


def _exact_solution(matrix: Rationals, right: Rationals) -> Rationals:
    """Each equation is reduced on its own, so that one long denominator does not lengthen the others."""
    common = np.gcd.reduce(matrix.top, axis=1)
    right = right * Rationals.of_fractions(Fraction(matrix.bottom, each) for each in common)
    return solve_integers(matrix.top // common[:, None], right).reduced()


def _added(numbers: Rationals, places: Indices, changes: Rationals) -> Rationals:
    top = np.zeros(numbers.top.shape, dtype=object)
    top.ravel()[places] = changes.top
    return numbers + Rationals(top, changes.bottom)


def _transposed(matrix: Matrix) -> Matrix:
    return matrix.T if isinstance(matrix, np.ndarray) else matrix.T.tocsr()
