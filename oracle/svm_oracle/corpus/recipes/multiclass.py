"""The multiclass cases. Each grades one binary problem of its data, and whether labels follow from scores."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any, get_args

import numpy as np

from svm_oracle.corpus.recipes import real
from svm_oracle.corpus.recipes.recipe import Recipe
from svm_oracle.corpus.recipes.shapes import crowds
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem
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
]
STRESS = [
    *_each("weightless-class", "labels that shift when the first class has weight 0.", crowds(24, 0, 1, 2),
           -1, lambda y: y > 0),
]
REAL = [
    *_each("iris", "all three species, graded on the last function.", lambda _: real.IRIS, -1,
           credit=real.FISHER, C=2),
]
# fmt: on
