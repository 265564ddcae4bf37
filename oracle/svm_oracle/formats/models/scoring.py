"""A saved function as a Model: how it scores rows, and how far its printed digits can move a score."""

import math
from fractions import Fraction

import numpy as np
from scipy import sparse

from svm_oracle.engine.numbers.bounds import ROUNDING
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.formats.data.dataset import Dataset
from svm_oracle.formats.models.saved import ALL_DIGITS, Digits, Function, SavedModel, printed, relative_error
from svm_oracle.problem.answer import Model
from svm_oracle.problem.arrays import Floats, Indices, Mask, Matrix, dense, row_keys, squared_lengths
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem

OTHER_DATA = "Name the data that it was trained on."


class Scorer:
    """Lays the functions of one model over the columns and rows of one data set."""

    def __init__(self, saved: SavedModel, data: Dataset) -> None:
        self.saved, self.data = saved, data
        self.kernel = {name: value for name, value in saved.keywords.items() if name != "task"}
        self._rows = sparse.csr_array(data.X, dtype=np.float64, copy=True)
        self._rows.eliminate_zeros()
        self._by_print: dict[bytes, set[bytes]] | None = None
        self._row_of: dict[bytes, int] = {}

    def model(self, function: Function, sign: int) -> tuple[Model, int]:
        """sign × f, and how many of its support vectors are no rows of the data."""
        digits = self.saved.digits
        b = None if function.b is None else sign * function.b
        b_error = abs(b or 0) * relative_error(digits.header)
        if function.w is not None:
            w = sign * self._fitted(function.w)
            return _linear(w, np.abs(w) * relative_error(digits.weights), b, b_error), 0
        assert function.coefficients is not None
        assert b is not None
        coefficients = sign * function.coefficients
        if self.kernel["kernel"] == "precomputed":
            beta = np.bincount(self._serials(function.vectors), coefficients, self.data.X.shape[1])
            error = np.abs(beta) * relative_error(digits.weights)
            return Model(
                b=b, decision_function=lambda X: X @ beta + b, rounding=lambda X: abs(X) @ error + b_error
            ), 0
        vectors, is_exact, strangers = self._restored(self._aligned(function.vectors))
        errors = np.where(is_exact, 0.0, relative_error(digits.vectors))
        if not len(coefficients):
            vectors, coefficients, errors = self._rows[[0]], np.zeros(1), np.zeros(1)
        if self.kernel["kernel"] == "linear":
            w = LinearSpace(vectors).function(np.arange(len(errors)), coefficients, Fraction(1)).w.floats()
            w_error = abs(vectors).T @ (
                np.abs(coefficients) * (errors + relative_error(digits.weights) + ROUNDING)
            )
            return _linear(w, w_error, b, b_error), strangers
        support = Problem(vectors, task="one-class", **self.kernel)
        return _expansion(support, coefficients, errors, digits, b, b_error), strangers

    def _fitted(self, w: Floats) -> Floats:
        """An svmlight file does not record columns of zeros at its end."""
        d = self.data.X.shape[1]
        if w[d:].any() or self._rows[:, len(w) :].nnz:
            raise InputError(f"The model has {len(w):,} features, and the data has {d:,}. {OTHER_DATA}")
        return np.pad(w[:d], (0, max(0, d - len(w))))

    def _serials(self, vectors: Matrix) -> Indices:
        serials, n = dense(vectors[:, [0]])[:, 0], self.data.X.shape[1]
        if not np.isin(serials, np.arange(1, n + 1)).all():
            raise InputError(f"The model names a row that is not from 1 to {n:,}. {OTHER_DATA}")
        return serials.astype(np.intp) - 1

    def _aligned(self, vectors: Matrix) -> Matrix:
        aligned, d = vectors[:, 0 if 0 in vectors.indices else self.data.first_index :], self.data.X.shape[1]
        aligned.eliminate_zeros()
        if aligned[:, d:].nnz:
            raise InputError(
                f"The model has {aligned.shape[1]:,} features, and the data has {d:,}. {OTHER_DATA}"
            )
        aligned.resize((aligned.shape[0], d))
        return aligned

    def _restored(self, vectors: Matrix) -> tuple[Matrix, Mask, int]:
        """Where only one row of the data prints as a support vector does, that row takes its place."""
        if self._by_print is None:
            self._by_print = {}
            exact, rounded = _keys(self._rows), _keys(_printed(self._rows, self.saved.digits.vectors))
            for row, (own, shown) in enumerate(zip(exact, rounded, strict=True)):
                self._by_print.setdefault(shown, set()).add(own)
                self._row_of[shown] = row
        keys, n = _keys(vectors), self._rows.shape[0]
        matches = np.array([len(self._by_print.get(key, ())) for key in keys], dtype=np.intp)
        places = [self._row_of[key] if matches[j] == 1 else n + j for j, key in enumerate(keys)]
        both = sparse.vstack([self._rows, vectors], format="csr")
        return both[np.array(places, dtype=np.intp)], matches == 1, int(np.count_nonzero(matches == 0))


def _keys(matrix: Matrix) -> list[bytes]:
    matrix = matrix.sorted_indices()
    matrix.indices = matrix.indices.astype(np.int64)
    return row_keys(matrix)


def _printed(matrix: Matrix, digits: int) -> Matrix:
    rounded = matrix.copy()
    if digits < ALL_DIGITS:
        values, which = np.unique(matrix.data, return_inverse=True)
        rounded.data = np.array([printed(value, digits) for value in values.tolist()])[which]
    return rounded


def _linear(w: Floats, w_error: Floats, b: float | None, b_error: float) -> Model:
    return Model(w=w, b=b, rounding=lambda X: abs(X) @ w_error + b_error)


def _expansion(
    support: Problem, coefficients: Floats, errors: Floats, digits: Digits, b: float, b_error: float
) -> Model:
    """`errors` bounds the relative error in the entries of each support vector."""
    space, rows = space_of(support), np.arange(support.n)
    in_kernel, in_weight = relative_error(digits.header), relative_error(digits.weights)
    # Each kernel value moves by at most a share of √(K(x, x) K(z, z)).
    if support.kernel == "rbf":
        shares = in_kernel / 2 + math.sqrt(support.gamma) * errors * np.sqrt(squared_lengths(support.X))
    else:
        shares = np.expm1(support.degree * (errors + in_kernel))
    reach = 1.01 * np.abs(coefficients) * (shares + in_weight) @ np.sqrt(space.diagonal())
    return Model(
        b=b,
        decision_function=lambda X: space.apply(rows, coefficients, X) + b,
        rounding=lambda X: reach * np.sqrt(space.diagonal(X)) + b_error,
    )
