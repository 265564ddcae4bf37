"""A problem with more than two classes, and the binary problems into which its scheme splits it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from svm_oracle.problem.arrays import Floats, Indices, Mask, Matrix, as_matrix
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.gram import named_gamma
from svm_oracle.problem.kernels import DEFAULT_KERNEL, KERNELS, LINEAR, KernelType
from svm_oracle.problem.labels import as_labels, as_weights, class_weights, classes_of
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import Scheme

# Of a matrix of scores: the indices of a pair of classes, or of one class. It is positive for the last.
Column = tuple[int, ...]
MIDPOINTS = 200


@dataclass(frozen=True, eq=False)
class MulticlassProblem:
    X: Matrix
    y: Any
    scheme: Scheme
    sample_weight: Any = None
    keywords: Mapping[str, Any] = field(default_factory=dict)  # of Problem: C, the kernel and so on

    def __post_init__(self) -> None:
        object.__setattr__(self, "X", as_matrix(self.X))
        object.__setattr__(self, "y", as_labels(self.y, n := self.X.shape[0]))
        weights = np.ones(n) if self.sample_weight is None else self.sample_weight
        object.__setattr__(self, "sample_weight", as_weights(weights, "sample_weight", n))

    @property
    def targets(self) -> Floats:
        """y as solvers take it."""
        return np.asarray(self.y, dtype=float)

    @property
    def weights(self) -> Floats:
        return np.asarray(self.sample_weight)

    @cached_property
    def classes(self) -> list[Any]:
        return classes_of(self.y)

    @cached_property
    def class_indices(self) -> Indices:
        """Of each row's label among the classes."""
        return np.unique(self.y, return_inverse=True)[1]

    @cached_property
    def totals(self) -> Floats:
        """The weight of each class."""
        return np.asarray(np.bincount(self.class_indices, self.weights), dtype=float)

    def columns(self, *, weightless: bool = False) -> list[Column]:
        """In LIBSVM's and scikit-learn's order. A class of weight 0 poses no problem."""
        indices = [index for index, total in enumerate(self.totals) if total or weightless]
        return list(combinations(indices, 2 if self.scheme == "ovo" else 1))

    def subproblems(self) -> list["Subproblem"]:
        if np.count_nonzero(self.totals) < 2:
            raise InputError("Fewer than two classes have any weight. Give two classes some weight.")
        return [Subproblem(self, column) for column in self.columns()]

    def subproblem_of(self, labels: Iterable[Any]) -> "Subproblem":
        return Subproblem(self, tuple(sorted(map(self.classes.index, labels))))

    def class_weights(self, given: Any) -> list[float]:
        """One for each class."""
        return list(class_weights({} if given is None else given, self.classes, self.class_indices).values())

    def queries(self) -> Matrix:
        """The rows, then points between them: ties and close votes lie where there may be no row."""
        X = self.X
        starts, ends = np.random.default_rng(0).integers(X.shape[0], size=(2, MIDPOINTS))
        parts = [X, (X[starts] + X[ends]) / 2]
        return sparse.vstack(parts, format="csr") if sparse.issparse(X) else np.vstack(parts)


@dataclass(frozen=True, eq=False)
class Subproblem:
    """The binary problem behind one column of scores."""

    multiclass: MulticlassProblem
    column: Column

    @property
    def labels(self) -> list[Any]:
        return [self.multiclass.classes[index] for index in self.column]

    @property
    def name(self) -> str:
        return " against ".join([*map(str, self.labels), "the rest"][:2])

    @cached_property
    def rows(self) -> Indices:
        return np.flatnonzero(np.isin(self.multiclass.class_indices, self.column) | (len(self.column) == 1))

    @property
    def is_positive(self) -> Mask:
        """For each of its rows."""
        return np.asarray(self.multiclass.class_indices[self.rows] == self.column[-1])

    def problem(self, **changes: Any) -> Problem:
        """gamma="scale" is taken from all the rows. As in LIBLINEAR, "the rest" has no class weight."""
        multiclass, rows = self.multiclass, self.rows
        keywords = {**multiclass.keywords, **changes}
        kernel = kernel_type_in(keywords)
        if "gamma" in kernel.parameters and isinstance(name := keywords.get("gamma", "scale"), str):
            keywords["gamma"] = named_gamma(name, multiclass.X)
        by_class = multiclass.class_weights(keywords.pop("class_weight", None))
        negative = by_class[self.column[0]] if len(self.column) == 2 else 1.0
        weights = multiclass.weights[rows] * np.where(self.is_positive, by_class[self.column[-1]], negative)
        X = multiclass.X[rows] if kernel.has_features else multiclass.X[rows][:, rows]
        keywords["sample_weight"] = weights
        return Problem(X, np.where(self.is_positive, 1, -1), **keywords)

    def widened(self, queries: Matrix) -> Matrix:
        """Queries of a precomputed kernel, with zeros for the rows that take no part."""
        return queries @ sparse.eye_array(len(self.multiclass.y), format="csr")[self.rows]


def subproblems(problem: Problem) -> dict[tuple[Any, ...], Problem]:
    """Those of a problem with multiclass="ovo" or "ovr", by their labels. The last is positive."""
    return {tuple(each.labels): each.problem() for each in multiclass_of(problem).subproblems()}


def multiclass_of(problem: Problem) -> MulticlassProblem:
    if problem.multiclass != "ovo" and problem.multiclass != "ovr":
        raise InputError("This is one problem, which does not split. Give it multiclass='ovo' or 'ovr'.")
    keywords = {each.name: getattr(problem, each.name) for each in fields(problem)}
    X, y, scheme, weights = map(keywords.pop, ("X", "y", "multiclass", "sample_weight"))
    return MulticlassProblem(X, y, scheme, weights, keywords)


def kernel_type_in(keywords: Mapping[str, Any]) -> KernelType:
    """An unknown name is left for Problem to refuse."""
    return KERNELS.get(keywords.get("kernel", DEFAULT_KERNEL), LINEAR)
