"""A saved function as a Model: how it scores rows, and how far its stored precision can move a score."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from svm_oracle.formats.data.dataset import Dataset
from svm_oracle.formats.models.plain import BLOCK, compact, expansion
from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.problem.answer import Model
from svm_oracle.problem.arrays import (
    Floats,
    Indices,
    Mask,
    Matrix,
    dense,
    keys_of,
    squared_distances,
    squared_lengths,
    sums_by,
)
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import DEFAULT_KERNEL, KERNELS
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import ONE_CLASS

OTHER_DATA = "Name the data that it was trained on."
ROUNDING = 1.01 * 2.0**-53
NEAR = 1e-4  # of the length of a row


class Scorer:
    """Lays the functions of one model over the columns and rows of one data set."""

    def __init__(self, saved: SavedModel, data: Dataset) -> None:
        self.saved, self.data = saved, data
        self.kernel = KERNELS[saved.keywords.get("kernel", DEFAULT_KERNEL)]
        self._rows = sparse.csr_array(data.X, dtype=np.float64, copy=True)
        self._rows.data = saved.row_precision.rounded(self._rows.data)
        self._rows.eliminate_zeros()

    def model(self, function: SavedFunction) -> tuple[Model, int]:
        """Positive for the larger label; and how many of its support vectors are no rows of the data."""
        in_weights, in_vectors = self.saved.weight_precision, self.saved.vector_precision
        sign = function.sign
        b = None if function.b is None else sign * function.b
        b_error = self.saved.scalar_precision.error(b or 0)
        if function.w is not None:
            w = sign * self._fitted(function.w)
            return Model(w=w, b=b, rounding=lambda X: abs(X) @ in_weights.error(w) + b_error), 0
        assert function.coefficients is not None
        assert b is not None
        coefficients = sign * function.coefficients
        if not self.kernel.has_features:
            beta = np.bincount(self._serials(function.vectors), coefficients, self.data.X.shape[1])
            return Model(
                b=b,
                decision_function=lambda X: X @ beta + b,
                rounding=lambda X: abs(X) @ in_weights.error(beta) + b_error,
            ), 0
        vectors, matches = self._restored(self._aligned(function.vectors))
        if not len(coefficients):
            vectors, coefficients, matches = self._rows[[0]], np.zeros(1), np.ones(1, dtype=np.intp)
        is_rounded, unmatched = matches != 1, int(np.count_nonzero(matches == 0))
        sizes, errors = np.abs(coefficients), in_weights.error(coefficients)
        if self.kernel.has_w:
            w_error = abs(vectors).T @ (sizes * (in_vectors.relative * is_rounded + ROUNDING) + errors)
            w_error += in_vectors.absolute * (sizes @ is_rounded)
            w = _combination(vectors, coefficients)
            return Model(w=w, b=b, rounding=lambda X: abs(X) @ w_error + b_error), unmatched
        of_kernel = {name: self.saved.keywords[name] for name in ("kernel", *self.kernel.parameters)}
        support = Problem(compact(vectors), task=ONE_CLASS.name, **of_kernel)
        lengths = np.sqrt(squared_lengths(vectors))
        moves = is_rounded * (in_vectors.relative * lengths + in_vectors.absolute * math.sqrt(support.d))
        reach = 1.01 * (sizes @ self._drifts(support, moves) + errors @ _lengths(support, vectors))
        return Model(
            b=b,
            decision_function=lambda X: expansion(of_kernel, support.X, coefficients, X) + b,
            rounding=lambda X: reach * _lengths(support, X) + b_error,
        ), unmatched

    def joint_model(self) -> Model:
        """All its linear functions, one for each class, in the order of their labels."""
        functions = sorted(self.saved.functions, key=lambda function: function.labels)
        models = [self.model(function)[0] for function in functions]
        return Model(
            w=np.array([each.w for each in models]),
            b=np.array([each.b for each in models]),
            rounding=lambda X: np.column_stack([each.rounding(X) for each in models if each.rounding]),
        )

    def likely_alpha(self, function: SavedFunction, problem: Problem) -> tuple[Floats | None, int]:
        """With each support vector at its nearest row; and how many are too far for float32 to explain."""
        if function.vectors is None or not self.kernel.has_features:
            return None, 0
        rows, is_far = _nearest(vectors := self._aligned(function.vectors), problem.X)
        if is_far.any():  # they may be rows of another class
            _, is_far = _nearest(vectors[is_far], self.data.X)
        beta = sums_by(rows, function.sign * np.asarray(function.coefficients), problem.n)
        return beta if problem.is_regression else np.abs(beta), int(is_far.sum())

    def _drifts(self, support: Problem, moves: Floats) -> Floats:
        """How far each K(x, z) can be off, over √K(x, x), where z is off by a distance of `moves`."""
        in_scalars, root = self.saved.scalar_precision, math.sqrt(support.gamma)
        share = max(in_scalars.error(each) / each for each in (support.gamma, support.coef0) if each)
        if self.kernel.is_radial:
            return np.asarray(share / 2 + root * moves)
        # K is a power of the product of (√γ x, √coef0) and (√γ z, √coef0). Apply the mean value theorem.
        length = np.sqrt(support.gamma * squared_lengths(support.X) + support.coef0)
        change = share * length + root * moves
        return np.asarray(support.degree * change * (length + change) ** (support.degree - 1))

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

    def _restored(self, vectors: Matrix) -> tuple[Matrix, Indices]:
        """Where just one row of the data is stored as a vector is, it takes its place. Also how many are."""
        matches, n = [self._stored_as.get(key, {}) for key in keys_of(vectors)], self._rows.shape[0]
        places = [min(rows.values()) if len(rows) == 1 else n + j for j, rows in enumerate(matches)]
        both = sparse.vstack([self._rows, vectors], format="csr")
        return both[np.array(places, dtype=np.intp)], np.array(list(map(len, matches)), dtype=np.intp)

    @cached_property
    def _stored_as(self) -> dict[bytes, dict[bytes, int]]:
        """For each way in which a row is stored, the distinct rows that are stored so."""
        stored = self._rows.copy()
        stored.data = self.saved.vector_precision.rounded(stored.data)
        stored.eliminate_zeros()
        rows: dict[bytes, dict[bytes, int]] = {}
        for row, (key, exact) in enumerate(zip(keys_of(stored), keys_of(self._rows), strict=True)):
            rows.setdefault(key, {})[exact] = row
        return rows


def _nearest(vectors: Matrix, X: Matrix) -> tuple[Indices, Mask]:
    count, X = vectors.shape[0], compact(X) if sparse.issparse(X) else X
    vectors = vectors if sparse.issparse(X) else dense(vectors)
    blocks = np.array_split(np.arange(count), 1 + count * X.shape[0] // BLOCK)
    rows = np.concatenate([squared_distances(vectors[each], X).argmin(axis=1) for each in blocks])
    misses, lengths = squared_lengths(X[rows] - vectors), squared_lengths(vectors)
    return rows, misses > NEAR**2 * (lengths + lengths.sum() / max(count, 1))


def _combination(vectors: Matrix, coefficients: Floats) -> Floats:
    """Σ coefficientsⱼ vectorsⱼ, rounded only once, since its terms may cancel almost wholly."""
    columns = vectors.tocsc()
    terms = [a * b for a in _halves(columns.data) for b in _halves(coefficients[columns.indices])]
    flat = np.column_stack(terms).ravel().data
    return np.array(
        [math.fsum(flat[4 * start : 4 * end]) for start, end in pairwise(columns.indptr.tolist())]
    )


def _halves(numbers: Floats) -> tuple[Floats, Floats]:
    """Veltkamp's split into two parts of 26 bits, whose products are exact."""
    scaled = (2**27 + 1) * numbers
    high = scaled - (scaled - numbers)
    return high, numbers - high


def _lengths(support: Problem, X: Matrix) -> Floats:
    """√K(x, x)."""
    kernel = support.kernel_type
    assert kernel.formula is not None
    with_itself = np.zeros(X.shape[0]) if kernel.is_radial else squared_lengths(X)
    return np.asarray(np.sqrt(kernel.formula(with_itself, **support.kernel_parameters)))
