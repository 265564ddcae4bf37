"""Making a problem smaller, and its numbers shorter, for as long as it keeps a property."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svm_oracle.problem.arrays import Floats, Indices
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import LINEAR
from svm_oracle.problem.problem import Problem

Moves = Iterator[Indices | dict[str, Any]]  # each is the rows to keep, or the keywords of Problem to replace


def shrink(problem: Problem, keeps: Callable[[Problem], bool]) -> Problem:
    """It ends, since each step lowers the complexity."""
    while True:
        before = problem
        for moves in (
            _plainer_classes,
            _fewer_rows,
            _fewer_features,
            _plainer_model,
            _plainer_columns,
            _plainer_entries,
            _plainer_targets,
        ):
            while simpler := next(filter(keeps, _simpler(problem, moves(problem))), None):
                problem = simpler
        if problem is before:
            return problem


def complexity(problem: Problem) -> tuple[Any, ...]:
    parameters = [*problem.parameters.values(), *problem.kernel_parameters.values(), *problem.weights]
    numbers = [*problem.X.ravel(), *parameters, *(problem.y if problem.is_regression else ())]
    return (
        problem.n,
        problem.d,
        not problem.kernel_type.has_w,
        np.count_nonzero(problem.weights != 1),
        sum(len(f"{number:.17}".removesuffix(".0")) for number in map(float, numbers)),
        sum(number != 1 for number in parameters),
        np.abs(problem.X).sum() + np.abs(problem.y if problem.multiclass else problem.targets).sum(),
    )


def _simpler(problem: Problem, moves: Moves) -> Iterator[Problem]:
    own = complexity(problem)
    for move in moves:
        try:
            other = replace(problem, **move) if isinstance(move, dict) else problem.of_rows(move)
        except InputError:  # a class is gone, or a parameter is out of range
            continue
        if complexity(other) < own:
            yield other


def _plainer_classes(problem: Problem) -> Moves:
    if problem.multiclass:
        yield from (np.flatnonzero(problem.y != label) for label in problem.classes)
        yield {"y": problem.class_indices}


def _fewer_rows(problem: Problem) -> Moves:
    """Large bites first, so that a slow candidate is asked few times."""
    rows = np.arange(problem.n)
    for size in (2**power for power in reversed(range(max(0, problem.n - 2).bit_length()))):
        for start in range(0, problem.n, size):
            yield np.delete(rows, slice(start, start + size))
    if problem.multiclass:
        return
    # Taking a row from each class keeps them in balance.
    for negative in rows[problem.directions < 0]:
        yield from (np.delete(rows, [negative, positive]) for positive in rows[problem.directions > 0])


def _fewer_features(problem: Problem) -> Moves:
    yield from ({"X": np.delete(problem.X, column, axis=1)} for column in range(problem.d))


def _plainer_model(problem: Problem) -> Moves:
    yield from ({"kernel": LINEAR.name}, {"sample_weight": None, "class_weight": None})
    for name in (*problem.parameters, *problem.kernel_parameters):
        yield from ({name: value} for value in (1, 2, 0, 10, 0.5, 0.1))
    for row in range(problem.n):
        for weight in (1, 2):
            weights = np.where(np.arange(problem.n) == row, weight, problem.weights)
            yield {"sample_weight": weights, "class_weight": None}


def _plainer_columns(problem: Problem) -> Moves:
    X = problem.X
    if not problem.kernel_type.has_features:  # any other change could make it indefinite
        return
    for columns in (True, *np.eye(problem.d, dtype=bool)):
        for other in (*_plainer(X), X - X.min(axis=0), X - X[0], -X, 2 * X):
            yield {"X": np.where(columns, other, X) + 0.0}


def _plainer_entries(problem: Problem) -> Moves:
    if not problem.kernel_type.has_features:
        return
    others = [np.zeros_like(problem.X), np.ones_like(problem.X), *_plainer(problem.X)]
    for place in np.ndindex(problem.X.shape):
        for value in dict.fromkeys(other[place] + 0.0 for other in others):
            X = problem.X.copy()
            X[place] = value
            yield {"X": X}


def _plainer_targets(problem: Problem) -> Moves:
    if problem.is_regression:
        y = problem.y
        for rows in (True, *np.eye(problem.n, dtype=bool)):
            yield from ({"y": np.where(rows, other, y) + 0.0} for other in (0, 1, y - y.min(), *_plainer(y)))


def _plainer(X: Floats) -> list[Floats]:
    one_digit = np.vectorize(lambda number: float(f"{number:.0e}"))(X)
    one_less = np.where(np.abs(X) < 10, X - np.sign(X), X)  # a large number would take too many steps
    rounded = [np.trunc(X / 10), np.trunc(X / 2), np.trunc(X), np.round(X), one_digit, np.round(X, 1)]
    return [*rounded, one_less, np.abs(X)]
