"""A recipe: how to make one case, and what the case must turn out to show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Any, TypeAlias

import numpy as np

from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.multiclass import Subproblem
from svm_oracle.problem.problem import Problem

Shape: TypeAlias = Callable[[Random], Problem]
DataChange: TypeAlias = Callable[[Problem], Problem]


@dataclass(frozen=True)
class Recipe:
    id: str
    catches: str
    tags: tuple[str, ...]
    draw: Shape
    credit: str = ""
    subproblem: Callable[[Random], Subproblem] | None = None  # from the same draws, for a multiclass case


def recipe(
    id: str,
    catches: str,
    tags: str,
    data: Problem | Shape,
    *changes: DataChange,
    credit: str = "",
    **keywords: Any,
) -> Recipe:
    """The data after each change in turn, under these keywords of Problem. Spaces separate the tags."""

    def draw(random: Random) -> Problem:
        problem = data if isinstance(data, Problem) else data(random)
        for change in changes:
            problem = change(problem)
        return replace(problem, **keywords)

    return Recipe(id, catches, tuple(tags.split()), draw, credit)


# What a recipe can do to its data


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


def drifting(*total: float) -> DataChange:
    """The rows move this far from first to last, in eight stages, so that no part stands for the whole."""
    return mapped(lambda X: X + np.outer(8 * np.arange(len(X)) // len(X), np.resize(total, X.shape[1])) / 8)


def with_scale_gamma(problem: Problem) -> Problem:
    """scikit-learn's gamma="scale". It is the same everywhere if X is in quarters and has 2ᵏ entries."""
    return replace(problem, kernel="rbf", gamma="scale")


def weighted(*cycle: float) -> DataChange:
    return lambda problem: replace(problem, sample_weight=np.resize(cycle, problem.n))


def precomputed(kernel: Callable[[Floats, Floats], Floats]) -> DataChange:
    """The matrix of Σⱼ kernel(xⱼ, zⱼ). It is summed feature by feature, since BLAS rounds as it likes."""
    return lambda problem: replace(
        problem, X=sum(kernel(column[:, None], column) for column in problem.X.T), kernel="precomputed"
    )


inner_products = precomputed(np.multiply)
