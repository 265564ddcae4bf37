"""A recipe: how to make one case, and what the case must turn out to show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Any, TypeAlias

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
