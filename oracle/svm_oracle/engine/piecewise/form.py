"""The one primal form, to which these models reduce."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svm_oracle.engine.numbers.products import product
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.problem.arrays import Floats, Indices, Mask, Matrix, beside, dense, scaled_rows
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem

Array: TypeAlias = NDArray[Any]  # of floats, Decimals or Python's integers


@dataclass(frozen=True, eq=False)
class Piecewise:
    """min Σₖ (l1 |xₖ| + ½ l2 xₖ²) + Σᵢ uᵢ h(maxⱼ (tᵢⱼ − aᵢⱼ·x)), where h squares or does nothing.

    x has a row for each output, and a column for each column of X. The first sum is over the penalized
    columns. Term i belongs to the row rows[i] of X, and its price uᵢ is C × weights[i]. Its piece j has
    aᵢⱼ·x = that row's output plus[i] less its output minus[i, j], where one more output is always 0.
    Piece 0 is 0 itself, and the others have t = targets − ε.

    The dual has a multiplier α ≥ 0 for each piece. It pulls x by z = Σαᵢⱼaᵢⱼ.
    """

    X: Matrix  # the rows of positive weight, in the features that they use, and then any intercept's constant
    features: Indices
    is_penalized: Mask
    outputs: int
    rows: Indices
    plus: Indices
    minus: Indices
    targets: Floats
    epsilon: float
    weights: Floats
    C: Fraction
    is_squared: bool
    l1: Fraction
    l2: Fraction

    @property
    def shape(self) -> tuple[int, int]:
        """Of x."""
        return self.outputs, self.X.shape[1]

    @cached_property
    def penalized(self) -> Mask:
        return np.broadcast_to(self.is_penalized, self.shape)

    @cached_property
    def unknowns(self) -> Mask:
        """A constant added to every class's free intercept changes nothing, so the last is held at 0."""
        unknowns = np.ones(self.shape, dtype=bool)
        unknowns[-1] = self.is_penalized | (self.outputs == 1)
        return unknowns

    @cached_property
    def prices(self) -> Rationals:
        return Rationals.of(self.weights) * self.C

    def in_columns(self, columns: Indices) -> "Piecewise":
        return replace(self, X=self.X[:, columns], is_penalized=self.is_penalized[columns])

    def margins(self, scores: Array) -> Array:
        """Each aᵢⱼ·x, given each row's outputs."""
        padded = np.hstack([scores, np.zeros_like(scores[:, :1])]).ravel()
        return np.asarray(padded[self._places[:, :1]] - padded[self._places])

    def coefficients(self, alpha: Array) -> Array:
        """That of each row of X in each output's z."""
        sums = np.zeros(self.X.shape[0] * (self.outputs + 1), dtype=alpha.dtype)
        np.add.at(sums, self._places[:, 0], alpha[:, 1:].sum(axis=1))
        np.subtract.at(sums, self._places[:, 1:].ravel(), alpha[:, 1:].ravel())
        return sums.reshape(-1, self.outputs + 1)[:, :-1]

    @cached_property
    def levels(self) -> Rationals:
        """Each tᵢⱼ."""
        levels = Rationals.of(self.targets) - Fraction(self.epsilon)
        return Rationals(np.where(np.arange(self.minus.shape[1]) > 0, levels.top[:, None], 0), levels.bottom)

    def pieces(self, x: Rationals) -> Rationals:
        """Each tᵢⱼ − aᵢⱼ·x."""
        scores = products(self.X, x)
        return self.levels - Rationals(self.margins(scores.top.T), scores.bottom)

    def pull(self, alpha: Rationals) -> Rationals:
        """z."""
        coefficients = self.coefficients(alpha.top)
        support = np.flatnonzero((coefficients != 0).any(axis=1))
        return products(self.X[support].T, Rationals(coefficients[support].T, alpha.bottom))

    def differences(self, terms: Indices, pieces: Indices, others: Indices, columns: Mask) -> Matrix:
        """A row for each term: the a of its piece less that of the other, in these entries of x."""
        X = sparse.csr_array(self.X[self.rows[terms]])
        up, down = self.minus[terms, others], self.minus[terms, pieces]
        blocks = [scaled_rows(X[:, each], 1.0 * (up == k) - (down == k)) for k, each in enumerate(columns)]
        matrix = sparse.hstack(blocks, format="csr")
        matrix.eliminate_zeros()
        return dense_unless_sparse(matrix)

    @cached_property
    def _places(self) -> Indices:
        return np.asarray(self.rows[:, None] * (self.outputs + 1) + self.minus)


def piecewise_of(problem: Problem) -> Piecewise:
    if problem.multiclass and not problem.is_joint:
        raise InputError(
            f"multiclass={problem.multiclass!r} splits the classes into problems of two. "
            "Solve each of svm_oracle.subproblems(problem)."
        )
    kept = np.flatnonzero(problem.weights)
    X = problem.X[kept]
    features = np.unique(X.indices) if sparse.issparse(X) else np.flatnonzero(X.any(axis=0))
    features = features if len(features) else np.zeros(1, dtype=np.intp)
    X, is_penalized = X[:, features], np.ones(len(features), dtype=bool)
    if problem.intercept != "none":
        X = beside(X, np.full((len(kept), 1), problem.constant_feature))
        is_penalized = np.append(is_penalized, problem.intercept == "penalized")
    rows, minus, targets = _terms(problem, kept)
    return Piecewise(
        dense_unless_sparse(X),
        features,
        is_penalized,
        outputs=len(problem.classes) if problem.is_joint else 1,
        rows=rows,
        plus=minus[:, 0],
        minus=minus,
        targets=targets,
        epsilon=problem.parameters.get("epsilon", 0.0),
        weights=problem.weights[kept][rows],
        C=Fraction(problem.C),
        is_squared=problem.loss != "hinge",
        l1=Fraction(problem.l1_share),
        l2=1 - Fraction(problem.l1_share),
    )


def _terms(problem: Problem, kept: Indices) -> tuple[Indices, Indices, Floats]:
    """`rows`, `minus` and `targets`. The terms of a row are adjacent."""
    rows = np.arange(len(kept))
    if problem.is_regression:  # one term for a target above f, and one for a target below
        y = problem.y[kept]
        return np.repeat(rows, 2), np.tile([[0, 1], [1, 0]], (len(y), 1)), np.column_stack([y, -y]).ravel()
    own = problem.class_indices[kept]
    if not problem.is_joint:
        return rows, np.column_stack([1 - own, own]), np.ones(len(rows))
    places = np.arange(len(problem.classes) - 1)
    others = places + (places >= own[:, None])
    if (
        problem.multiclass == "weston-watkins"
    ):  # a term for each other class, where Crammer-Singer has a piece
        rows, own, others = np.repeat(rows, len(places)), np.repeat(own, len(places)), others.ravel()
    return rows, np.column_stack([own, others]), np.ones(len(rows))


def products(matrix: Matrix, vectors: Rationals) -> Rationals:
    """The matrix times each row of `vectors`, as a row."""
    if 0 in matrix.shape:
        return Rationals(np.zeros((len(vectors), matrix.shape[0]), dtype=object))
    return Rationals.joined([product(matrix, vectors[k])[None] for k in range(len(vectors))])


def dense_unless_sparse(matrix: Matrix) -> Matrix:
    """BLAS is so much quicker that it pays from a twelfth of the entries on."""
    is_sparse = sparse.issparse(matrix) and 12 * matrix.nnz < matrix.shape[0] * matrix.shape[1] > 10_000
    return matrix if is_sparse else dense(matrix)
