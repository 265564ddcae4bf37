"""What a recipe can do to its data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from svm_oracle.corpus.recipes.recipe import DataChange
from svm_oracle.problem.arrays import Floats


def mapped(function: Callable[[Floats], Any]) -> DataChange:
    return lambda problem: replace(problem, X=function(problem.X))


def shifted(*offsets: float) -> DataChange:
    return mapped(lambda X: X + offsets)


def scaled(*factors: float) -> DataChange:
    return mapped(lambda X: X * factors)


def with_column(column: Callable[[Floats], Any]) -> DataChange:
    return mapped(lambda X: np.column_stack([X, np.broadcast_to(column(X), len(X))]))


def rows(*indices: int) -> DataChange:
    return lambda problem: replace(problem, X=problem.X[list(indices)], y=problem.y[list(indices)])


def sorted_by_class(first: int) -> DataChange:
    return lambda problem: rows(*np.argsort(problem.y != first, kind="stable"))(problem)


def with_row(at: int, x: list[float], label: int) -> DataChange:
    return lambda problem: replace(
        problem, X=np.insert(problem.X, at, x, axis=0), y=np.insert(problem.y, at, label)
    )


def with_copies(count: int, *, label_factor: int = 1) -> DataChange:
    """The first rows once more, at the end."""
    return lambda problem: replace(
        problem,
        X=np.vstack([problem.X, problem.X[:count]]),
        y=np.concatenate([problem.y, label_factor * problem.y[:count]]),
    )


def weighted(*cycle: float) -> DataChange:
    return lambda problem: replace(problem, sample_weight=np.resize(cycle, problem.n))


def precomputed(kernel: Callable[[Floats, Floats], Floats]) -> DataChange:
    """The matrix of Σⱼ kernel(xⱼ, zⱼ). It is summed feature by feature, since BLAS rounds as it likes."""
    return lambda problem: replace(
        problem, X=sum(kernel(column[:, None], column) for column in problem.X.T), kernel="precomputed"
    )


inner_products = precomputed(np.multiply)
