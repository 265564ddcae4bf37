"""The numbers that the mathematics knows: those of the problem, and those that follow from α or w."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

from svm_oracle.diagnosis.tracing.iterates import SAME, TracedIterate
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


def of_an_iterate(iterate: TracedIterate, held: Floats, intercepts: Collection[float]) -> Iterator[Any]:
    sample, value = iterate.sample, iterate.arrangement.read(held)
    g = iterate.g(value)
    thresholds = intercepts_of(iterate, held)
    yield from (
        held,
        list(intercepts),
        thresholds - thresholds[:, None],
        (thresholds + thresholds[:, None]) / 2,
    )
    if iterate.arrangement.is_dual:
        yield from _of_multipliers(sample, value)
    for b in intercepts:
        shortfalls = sample.shortfalls(g, b)
        yield from (g + b, (g + b)[sample.dual.rows] - sample.dual.targets, shortfalls, shortfalls**2)
        if not iterate.arrangement.is_dual:
            yield from _of_the_primal(sample, value, b, np.maximum(shortfalls, 0))


def intercepts_of(iterate: TracedIterate, held: Floats) -> Floats:
    """The b that would put each row on its margin."""
    return iterate.sample.dual.signs * iterate.sample.shortfalls(iterate.g(iterate.arrangement.read(held)), 0)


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
    yield alpha @ (gradient - sample.hessian @ alpha / 2)  # the objective
    if sample.problem.kernel_type.has_w:
        yield (dual.signs * alpha) @ sample.points[dual.rows]


def _of_the_primal(sample: Sample, w: Floats, b: float, slacks: Floats) -> Iterator[Any]:
    """The objective, its gradient, and the parts of each."""
    dual, pulls = sample.dual, sample.pulls(w, b)
    penalty = np.append(w, b * bool(dual.constant))
    loss, norm = dual.prices @ slacks ** (2 if dual.kind == "squared" else 1), penalty @ penalty / 2
    parts = np.concatenate(
        [penalty, pulls, penalty - pulls, dual.prices * slacks, [loss, norm, loss + norm]], axis=None
    )
    yield np.outer(_scales(sample), parts)


def _scales(sample: Sample) -> Floats:
    """What the objective is often multiplied by."""
    C, n = float(sample.dual.unit), sample.problem.n
    return np.outer([1, 1 / n, 1 / C, 1 / (n * C)], [0.5, 1, 2]).ravel()


def _curvatures(sample: Sample) -> Floats:
    """η of each pair."""
    diagonal, signs = np.diag(sample.hessian), sample.dual.signs
    return np.asarray(diagonal + diagonal[:, None] - 2 * np.outer(signs, signs) * sample.hessian)
