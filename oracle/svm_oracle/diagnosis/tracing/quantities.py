"""The numbers that the mathematics knows: those of the problem, and those that follow from α or w."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

from svm_oracle.diagnosis.tracing.iterates import SAME, Iterate
from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.problem.arrays import Floats, Mask, dense


class Quantities:
    """Up to sign, since half of all solvers maximize."""

    def __init__(self, arrays: Iterable[Any]) -> None:
        sizes = np.abs(np.concatenate([[0.0], *map(np.ravel, arrays)]))
        self._sorted = np.append(np.sort(sizes[np.isfinite(sizes)]), np.inf)

    def has(self, values: Floats) -> Mask:
        sizes = np.abs(values)
        nearest = self._sorted[np.searchsorted(self._sorted[:-1], sizes * (1 - SAME) - 1e-13)]
        return np.asarray(nearest <= sizes * (1 + SAME) + 1e-13)


def of_the_problem(sample: Sample) -> Iterator[Any]:
    problem, dual, points = sample.problem, sample.dual, sample.points
    X, n = dense(problem.X), problem.n
    products, differences = points @ X.T, points[:, None] - X
    squares = np.sum(differences**2, axis=-1)
    yield from (dense(sample.request.queries), points, np.sum(points**2, axis=1), products, differences)
    yield from (squares, np.sqrt(squares), sample.kernel, sample.hessian, _curvatures(sample))
    for parameter in problem.kernel_parameters.values():
        yield from (parameter, parameter * squares, parameter * products)
    for parameter in (sample.request.parameter, *problem.parameters.values()):
        yield [parameter, parameter * n]
    yield from (problem.weights, dual.prices, dual.delta, _scales(sample), sample.gradient(0 * dual.signs))
    yield problem.targets


def of_an_iterate(iterate: Iterate, held: Floats, intercepts: Collection[float]) -> Iterator[Any]:
    """`intercepts` are numbers that the candidate may be using as b, with either sign."""
    sample, dual, value = iterate.sample, iterate.sample.dual, iterate.read(held)
    g = iterate.g(value)
    if iterate.is_dual:
        yield from _of_multipliers(sample, value)
        own = float(dual.constant) * float(dual.signs @ value)
    else:
        own = held.sum() - value.sum()  # the weight of a constant feature
    yield from (held, own)
    for b in {own, *intercepts, *(-each for each in intercepts)}:
        errors = g[dual.rows] + b - dual.targets
        shortfalls = -dual.signs * errors - dual.epsilon
        yield from (g + b, errors, shortfalls, shortfalls**2)
        if not iterate.is_dual:
            yield from _of_the_primal(sample, value, b, shortfalls)
    thresholds = intercepts_of(iterate, value)
    yield thresholds - thresholds[:, None]
    yield (thresholds + thresholds[:, None]) / 2


def intercepts_of(iterate: Iterate, value: Floats) -> Floats:
    """The b that would put each row on its margin."""
    dual = iterate.sample.dual
    return dual.targets - dual.signs * dual.epsilon - iterate.g(value)[dual.rows]


def _of_multipliers(sample: Sample, alpha: Floats) -> Iterator[Any]:
    dual, gradient = sample.dual, sample.gradient(alpha)
    sums, differences = alpha + alpha[:, None], alpha - alpha[:, None]
    yield from (gradient, dual.upper - alpha, sums, differences, dual.upper - sums, dual.upper - differences)
    signed = dual.signs * gradient
    for step in (
        gradient / np.diag(sample.hessian),
        dual.signs * (signed - signed[:, None]) / _curvatures(sample),
    ):
        yield from (step, alpha - step)
    yield (signed - signed[:, None]) ** 2 / _curvatures(sample)  # what a step gains
    if sample.problem.kernel_type.has_w:
        yield (dual.signs * alpha) @ sample.points[dual.rows]


def _of_the_primal(sample: Sample, w: Floats, b: float, shortfalls: Floats) -> Iterator[Any]:
    """The gradient of the objective and its parts, for all rows together and for each alone."""
    dual, n = sample.dual, sample.problem.n
    slopes = 2 * np.maximum(shortfalls, 0) if dual.kind == "squared" else shortfalls > 0
    rows = np.column_stack([sample.points[dual.rows], np.ones(len(dual.rows))])
    pulls = (dual.signs * dual.prices * slopes)[:, None] * rows
    pulls, penalty = np.vstack([pulls, n * pulls, pulls.sum(axis=0)]), np.append(w, b * bool(dual.constant))
    for scale in _scales(sample):
        yield from (scale * penalty, scale * pulls, scale * (penalty - pulls), scale * dual.prices * slopes)


def _scales(sample: Sample) -> Floats:
    """What the objective is often multiplied by."""
    C, n = float(sample.dual.unit), sample.problem.n
    return np.outer([1, 1 / n, 1 / C, 1 / (n * C)], [0.5, 1, 2]).ravel()


def _curvatures(sample: Sample) -> Floats:
    """η of each pair."""
    diagonal, signs = np.diag(sample.hessian), sample.dual.signs
    return np.asarray(diagonal + diagonal[:, None] - 2 * np.outer(signs, signs) * sample.hessian)
