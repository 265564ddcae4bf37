"""Mehrotra's interior-point method on the primal form, in floats or in Decimals. Not trusted.

A term's level ξ lies above each of its pieces by a slack. Its multipliers add up to its price, or for a
squared term to 2uξ. Each |xₖ| is one more term, with the pieces xₖ and −xₖ.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from svm_oracle.engine.piecewise.form import Array, Piecewise
from svm_oracle.problem.arrays import Matrix, dense, scaled_rows
from svm_oracle.problem.clock import tick

MOST_STEPS = 400
as_floats = partial(np.asarray, dtype=np.float64)
as_decimals = np.frompyfunc(Decimal, 1, 1)


class Iterate(NamedTuple):
    """`alphas` and `slacks` have those of the losses, and then those of any |xₖ|."""

    x: Array
    alphas: list[Array]
    slacks: list[Array]
    gap: Any
    objective: Any


@dataclass
class _Terms:
    margins: Callable[[Array], Array]
    pull: Callable[[Array], Array]
    price: Array  # the multipliers add up to price + slope × level
    slope: Array
    level: Array
    alpha: Array
    slack: Array

    def step(self, wanted: Array, dx: Array | None) -> tuple[Array, Array, Array]:
        """Of the level, the slacks and α, which changes each α × slack by what is wanted."""
        ratios, free = self.alpha / self.slack, wanted / self.slack
        moved = 0 if dx is None else self.margins(dx)
        excess = _sums(self.alpha + free - ratios * moved) - self.price - self.slope * self.level
        level = excess / (_sums(ratios) + self.slope)
        return level, level + moved, free - ratios * (level + moved)


def iterates(form: Piecewise, number: Callable[[Any], Array] = as_floats) -> Iterator[Iterate]:
    """They tend to the middle of the optimal set, and end where the arithmetic can go no further."""
    X = form.X if number is as_floats else number(dense(form.X))
    x, l2 = number(np.zeros(form.shape)), _fraction(form.l2, number) * number(1.0 * form.penalized)
    groups = _start(form, X, number)
    count = sum(each.alpha.size for each in groups)
    for _ in range(MOST_STEPS):
        tick()
        gap = sum((each.alpha * each.slack).sum() for each in groups)
        levels = sum(((each.price + each.slope * each.level / 2) * each.level).sum() for each in groups)
        alphas, slacks = [each.alpha for each in groups], [each.slack for each in groups]
        yield Iterate(x, alphas, slacks, gap, levels + (l2 * x * x).sum() / 2)
        try:
            solve = _factored(_normal_matrix(form, X, l2, groups))
        except (LinAlgError, ArithmeticError):
            return
        wanted = [-each.alpha * each.slack for each in groups]
        dx, steps, length = _direction(form, groups, solve, l2 * x, wanted)
        pairs = list(zip(groups, steps, strict=True))
        left = sum(((g.slack + length * s) * (g.alpha + length * a)).sum() for g, (_, s, a) in pairs)
        wanted = [
            (left / gap) ** 3 * gap / count - g.alpha * g.slack - length * s * a for g, (_, s, a) in pairs
        ]
        dx, steps, length = _direction(form, groups, solve, l2 * x, wanted)
        if not length > 1e-8:
            return
        length = length * 99 / 100
        x = x + length * dx
        for each, (level, slack, alpha) in zip(groups, steps, strict=True):
            each.level, each.slack = each.level + length * level, each.slack + length * slack
            each.alpha = each.alpha + length * alpha


def _start(form: Piecewise, X: Matrix, number: Callable[[Any], Array]) -> list[_Terms]:
    first = int(form.is_squared)  # a square needs no piece 0
    prices = _fraction(form.C, number) * number(form.weights[:, None])
    targets = number(form.targets[:, None]) - number(np.array([form.epsilon]))
    pieces = np.hstack([0 * targets, *[targets] * (form.minus.shape[1] - 1)])[:, first:]
    size = np.abs(targets).mean() or 1
    level = np.maximum(targets, 0) + size
    price, slope = prices * (1 - first), 2 * prices * first
    losses = _Terms(
        lambda x: form.margins(X @ x.T)[:, first:],
        lambda alpha: (X.T @ form.coefficients(np.hstack([alpha[:, :first], alpha]))).T,
        price,
        slope,
        level,
        (price + slope * level) / pieces.shape[1] + 0 * pieces,
        level - pieces,
    )
    if not form.l1:
        return [losses]

    def pull(alpha: Array) -> Array:
        z = np.zeros(form.shape, dtype=alpha.dtype)
        z[form.penalized] = alpha[:, 0] - alpha[:, 1]
        return z

    halves = _fraction(form.l1, number) * number(np.full((np.count_nonzero(form.penalized), 2), 0.5))
    slack = (losses.alpha * losses.slack).mean() / halves
    signed = lambda x: x[form.penalized][:, None] * np.array([1, -1])  # noqa: E731
    return [losses, _Terms(signed, pull, _sums(halves), 0 * slack[:, :1], slack[:, :1], halves, slack)]


def _direction(
    form: Piecewise, groups: list[_Terms], solve: Callable[[Array], Array], l2x: Array, wanted: list[Array]
) -> tuple[Array, list[tuple[Array, Array, Array]], Any]:
    """Newton's, and the share of it that keeps every α and slack from going below 0."""
    pairs = list(zip(groups, wanted, strict=True))
    force = sum(each.pull(each.alpha + each.step(change, None)[2]) for each, change in pairs) - l2x
    dx = np.zeros_like(l2x)
    dx[form.unknowns] = solve(force[form.unknowns])
    steps = [each.step(change, dx) for each, change in pairs]
    falls = (
        min((s / g.slack).min(), (a / g.alpha).min()) for g, (_, s, a) in zip(groups, steps, strict=True)
    )
    fall = -min(falls)
    return dx, steps, 1 / max(fall, type(fall)(1))


def _normal_matrix(form: Piecewise, X: Matrix, l2: Array, groups: list[_Terms]) -> Array:
    """Two pieces of a term tie two outputs of its row together, so each pair of outputs takes one X'DX."""
    losses, (outputs, width) = groups[0], form.shape
    ratios = np.hstack([losses.slope[:, : int(form.is_squared)], losses.alpha / losses.slack])
    shares, ties = ratios / _sums(ratios), np.zeros((outputs + 1, outputs + 1, X.shape[0]), dtype=l2.dtype)
    for j, k in combinations(range(ratios.shape[1]), 2):
        ends = np.sort(form.minus[:, [j, k]], axis=1).T
        np.add.at(
            ties.ravel(), np.ravel_multi_index((*ends, form.rows), ties.shape), ratios[:, j] * shares[:, k]
        )
    matrix = np.zeros((outputs, width, outputs, width), dtype=l2.dtype)
    for j, k in combinations(range(outputs + (outputs == 1)), 2):
        rows = np.flatnonzero(ties[j, k])
        roots = scaled_rows(X if len(rows) == X.shape[0] else X[rows], np.sqrt(ties[j, k, rows]))
        gram = dense(roots.T @ roots)
        matrix[j, :, j] += gram
        if k < outputs:
            matrix[k, :, k] += gram
            matrix[j, :, k] = matrix[k, :, j] = -gram
    diagonal = l2.copy()
    for each in groups[1:]:
        diagonal[form.penalized] += 4 / _sums(each.slack / each.alpha)[:, 0]
    square = matrix.reshape(diagonal.size, -1)
    square[np.diag_indices(diagonal.size)] += diagonal.ravel()
    count = np.count_nonzero(form.unknowns)  # only the very last can be missing
    return square[:count, :count]


def _factored(matrix: Array) -> Callable[[Array], Array]:
    if matrix.dtype == object:
        return _factored_decimals(matrix)
    for lift in (1e-15, 1e-12, 1e-9):  # where many x are optimal, it tends to a singular matrix
        matrix[np.diag_indices(len(matrix))] *= 1 + lift
        try:
            return partial(
                cho_solve, cho_factor(matrix.T, lower=True, check_finite=False), check_finite=False
            )
        except LinAlgError:
            continue
    raise LinAlgError


def _factored_decimals(matrix: Array) -> Callable[[Array], Array]:
    lower = np.zeros_like(matrix)
    for j in range(len(matrix)):
        tick()
        column = matrix[j:, j] - lower[j:, :j] @ lower[j, :j]
        lower[j:, j] = column / column[0].sqrt()

    def solve(right: Array) -> Array:
        x = right.copy()
        for j in range(len(x)):
            x[j] = (x[j] - lower[j, :j] @ x[:j]) / lower[j, j]
        for j in reversed(range(len(x))):
            x[j] = (x[j] - lower[j + 1 :, j] @ x[j + 1 :]) / lower[j, j]
        return x

    return solve


def _fraction(value: Any, number: Callable[[Any], Array]) -> Any:
    return float(value) if number is as_floats else Decimal(value.numerator) / value.denominator


def _sums(values: Array) -> Array:
    """Of each row. NumPy's own sum is slow along so short an axis."""
    return np.asarray(sum(values.T))[:, None]
