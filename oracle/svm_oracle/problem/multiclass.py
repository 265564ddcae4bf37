"""More than two classes, as the binary problems that stand for them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from svm_oracle.problem.arrays import Floats, Indices, Matrix, as_matrix
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.gram import named_gamma
from svm_oracle.problem.labels import as_labels, as_weights, class_weights, classes_of
from svm_oracle.problem.names import Scheme
from svm_oracle.problem.problem import Problem

Sides = tuple[int, ...]  # places among the classes: the smaller and the larger, or one against the rest


@dataclass(frozen=True, eq=False)
class MulticlassProblem:
    """Data of several classes, and how it is split into contests."""

    X: Matrix
    y: Any
    scheme: Scheme
    sample_weight: Any = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "X", as_matrix(self.X))
        object.__setattr__(self, "y", as_labels(self.y, n := self.X.shape[0]))
        weights = np.ones(n) if self.sample_weight is None else self.sample_weight
        object.__setattr__(self, "sample_weight", as_weights(weights, "sample_weight", n))

    @cached_property
    def classes(self) -> list[Any]:
        return classes_of(self.y)

    @cached_property
    def places(self) -> Indices:
        """Of each row's label among the classes."""
        return np.unique(self.y, return_inverse=True)[1]

    @cached_property
    def totals(self) -> Floats:
        """The weight of each class."""
        return np.asarray(np.bincount(self.places, self.sample_weight), dtype=float)

    def sides(self, *, weightless: bool = False) -> list[Sides]:
        """In the order of LIBSVM's and scikit-learn's columns. A class of weight 0 poses no problem."""
        places = [place for place, total in enumerate(self.totals) if total or weightless]
        return list(combinations(places, 2 if self.scheme == "ovo" else 1))

    def contests(self) -> list["Subproblem"]:
        if np.count_nonzero(self.totals) < 2:
            raise InputError("Fewer than two classes have any weight. Give two classes some weight.")
        return [Subproblem(self, sides) for sides in self.sides()]

    def contest_of(self, labels: Iterable[Any]) -> "Subproblem":
        return Subproblem(self, tuple(sorted(map(self.classes.index, labels))))

    subproblem_of = contest_of

    def name_of(self, sides: Sides) -> str:
        return " against ".join([*(str(self.classes[place]) for place in sides), "the rest"][:2])

    def class_weights(self, given: Any) -> list[float]:
        """One for each class."""
        return list(class_weights({} if given is None else given, self.classes, self.places).values())


@dataclass(frozen=True, eq=False)
class Subproblem:
    """One binary problem of a tournament. Its positive class is the last of `sides`."""

    tournament: MulticlassProblem
    sides: Sides

    @property
    def name(self) -> str:
        return self.tournament.name_of(self.sides)

    @cached_property
    def rows(self) -> Indices:
        return np.flatnonzero(np.isin(self.tournament.places, self.sides) | (len(self.sides) == 1))

    def problem(self, *, class_weight: Any = None, **keywords: Any) -> Problem:
        """gamma="scale" is taken from all the rows. As in LIBLINEAR, "the rest" has no class weight."""
        whole, rows = self.tournament, self.rows
        X = whole.X[rows][:, rows] if keywords.get("kernel") == "precomputed" else whole.X[rows]
        if keywords.get("kernel") in ("rbf", "poly") and isinstance(
            name := keywords.get("gamma", "scale"), str
        ):
            keywords["gamma"] = named_gamma(name, whole.X)
        is_positive, weights = whole.places[rows] == self.sides[-1], whole.class_weights(class_weight)
        negative = weights[self.sides[0]] if len(self.sides) == 2 else 1.0
        own = whole.sample_weight[rows] * np.where(is_positive, weights[self.sides[-1]], negative)
        return Problem(X, np.where(is_positive, 1, -1), **keywords | {"sample_weight": own})

    def widened(self, queries: Matrix) -> Matrix:
        """Queries of a precomputed kernel, with zeros for the rows that take no part."""
        from scipy import sparse

        return queries @ sparse.eye_array(len(self.tournament.y), format="csr")[self.rows]


@dataclass(frozen=True, eq=False)
class Support:
    """The support vectors of a model of pairs, and the class under which it files each."""

    rows: Indices
    places: Indices


@dataclass(frozen=True, kw_only=True, eq=False)
class Ballot:
    """What a multiclass model says at the training rows, and then at points between them."""

    contest: Subproblem  # the one that is being graded
    columns: list[Sides]
    scores: Floats  # a column is positive for the last of its sides
    winners: Indices | None  # places among the classes, and −1 for anything else
    class_scores: Floats | None = None  # what a model of pairs shows for each class
    probabilities: Floats | None = None
    support: Support | None = None
