"""The multiclass cases. Under a scheme, each grades one binary problem of its data, and the labels."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import Any, get_args

import numpy as np

from svm_oracle.corpus.recipes import real
from svm_oracle.corpus.recipes.recipe import DataChange, Recipe, recipe, scaled, shifted, weighted
from svm_oracle.corpus.recipes.shapes import crowds
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import Scheme

Data = Callable[[Random], tuple[Any, Any]]
NAMES = {"ovo": "One versus one", "ovr": "One versus the rest"}


def _each(
    id: str,
    catches: str,
    data: Data,
    column: int,
    weigh: Any = np.ones_like,
    credit: str = "",
    **keywords: Any,
) -> Iterator[Recipe]:
    def of(scheme: Scheme) -> Recipe:
        def subproblem(random: Random) -> Subproblem:
            X, y = data(random)
            return MulticlassProblem(X, y, scheme, weigh(y)).subproblems()[column]

        def draw(random: Random) -> Any:
            return subproblem(random).problem(**keywords)

        words = f"{NAMES[scheme]}: {catches}"
        return Recipe(f"{scheme}-{id}", words, ("multiclass",), draw, credit, subproblem)

    return map(of, get_args(Scheme))


def _joint(
    id: str, catches: str, data: Data, *changes: DataChange, credit: str = "", **keywords: Any
) -> Recipe:
    """Grading puts the declared loss in the place of the stored one."""

    def draw(random: Random) -> Problem:
        X, y = data(random)
        return Problem(X, np.unique(y, return_inverse=True)[1], multiclass="weston-watkins")

    words = f"A joint loss: {catches}"
    return recipe(f"joint-{id}", words, "multiclass", draw, *changes, credit=credit, **keywords)


# fmt: off
CORE = [
    *_each("three-classes", "a first function with the wrong sign.", crowds(24, 0, 1, 2), 0, C=0.5),
    *_each("unsorted-labels", "classes taken in order of appearance, or labels taken for indices.",
           crowds(27, 7, 2, 5), 1, C=0.3),
    *_each("four-classes", "columns in another order, which three classes cannot show.",
           crowds(36, 3, 1, 4, 2), 2, kernel="rbf", gamma=0.3, C=2),
    *_each("weighted", "weights that lose their rows when the classes are split.", crowds(30, 2, 1, 0), -1,
           lambda y: np.resize([0.5, 3, 1, 2], len(y)), C=0.2),
    # One versus one only: libraries differ on whether "the rest" has class weights.
    next(_each("weights-by-class", "class weights that are honoured for two classes only.",
               crowds(33, 0, 1, 2), 1, lambda y: np.array([4, 1, 0.5])[y], C=0.1)),
    _joint("three-classes", "a lost factor in C, such as the number of rows or of classes.",
           crowds(21, 0, 1, 2), C=0.25),
    _joint("crowded", "a sum over the rival classes taken for their maximum, or the reverse.",
           crowds(30, 0, 1, 2, 3), scaled(0.5, 0.5), C=0.15),
    _joint("five-classes", "classes taken in order of appearance, or their number taken to be fixed.",
           crowds(35, 3, 0, 4, 1, 2), C=0.05),
    _joint("off-centre", "intercepts that are lost, or penalized otherwise than declared.",
           crowds(24, 2, 0, 1), shifted(2, -3), C=0.4),
    _joint("weighted", "weights that are ignored, or go with another row or class.",
           crowds(27, 1, 2, 0), weighted(0.5, 3, 1, 2), C=0.1),
    _joint("weights-by-class", "a row weighted by its rival's class, and not by its own.",
           crowds(26, 2, 1, 0), lambda p: replace(p, class_weight={0: 3, 1: 1, 2: 0.5}), C=0.12),
]
STRESS = [
    *_each("weightless-class", "labels that shift when the first class has weight 0.", crowds(24, 0, 1, 2),
           -1, lambda y: y > 0),
    _joint("two-classes", "two scores taken for one binary function, which halves C.",
           crowds(16, 1, 0), C=0.1),
    _joint("zero-weights", "rows of weight 0 that still count.", crowds(24, 0, 1, 2), weighted(1, 2, 1, 0)),
    _joint("large-c", "a stopping rule that does not follow C.", crowds(24, 0, 1, 2), C=1000),
    _joint("offset", "intercepts that converge slowly, far from the origin.", crowds(18, 0, 1, 2),
           shifted(100, 100)),
]
REAL = [
    *_each("iris", "all three species, graded on the last function.", lambda _: real.IRIS, -1,
           credit=real.FISHER, C=2),
    _joint("iris", "all three species in one problem.", lambda _: real.IRIS, credit=real.FISHER),
]
# fmt: on
