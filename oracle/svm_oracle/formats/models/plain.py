"""What a saved model's own numbers say, in plain floats. It takes any kernel, since it proves nothing."""

from typing import Any

import numpy as np

from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.problem.arrays import (
    Floats,
    Matrix,
    as_matrix,
    dense,
    length,
    squared_distances,
    with_columns,
)
from svm_oracle.problem.clock import tick
from svm_oracle.problem.kernels import DEFAULT_KERNEL, KERNELS
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS

BLOCK = 2**21  # kernel values at a time


def outputs_of(saved: SavedModel, features: Any) -> Outputs:
    return implied_by(saved, values_of(saved, features))


def implied_by(saved: SavedModel, values: Floats) -> Outputs:
    """`values` has a column for each of its functions."""
    if not TASKS[saved.keywords.get("task", DEFAULT_TASK)].has_y:
        return Outputs.implied(values, [(1, -1)])
    return Outputs.implied(values, [each.labels for each in saved.functions])


def values_of(saved: SavedModel, features: Any) -> Floats:
    """A column for each function."""
    X = as_matrix(features, copy=False)
    return np.column_stack([_sums(saved, each, X) + (each.b or 0) for each in saved.functions])


def _sums(saved: SavedModel, function: SavedFunction, X: Matrix) -> Floats:
    weights = function.coefficients if function.w is None else function.w
    assert weights is not None
    blocks = np.array_split(np.arange(n := length(X)), min(n, 1 + n * len(weights) // BLOCK))
    return np.concatenate([_terms(saved, function, X[rows]) @ weights for rows in blocks])


def _terms(saved: SavedModel, function: SavedFunction, X: Matrix) -> Floats:
    """What w, or the coefficients, are multiplied by."""
    tick()
    if function.vectors is None:
        assert function.w is not None
        return dense(with_columns(X, len(function.w)))
    stated = saved.keywords
    kernel = KERNELS.get(stated.get("kernel", DEFAULT_KERNEL))
    if kernel and kernel.formula is None:  # a vector is the number of its row
        rows = dense(function.vectors[:, [0]])[:, 0].astype(int) - 1
        return dense(with_columns(X, max(X.shape[1], rows.max(initial=0) + 1))[:, rows])
    vectors = function.vectors[:, 0 if 0 in function.vectors.indices else 1 :]
    width = max(X.shape[1], vectors.shape[1])
    X, vectors = with_columns(X, width), with_columns(vectors, width)
    vectors = dense(vectors) if isinstance(X, np.ndarray) else vectors
    if kernel is None or kernel.formula is None:
        return np.asarray(np.tanh(stated["gamma"] * dense(X @ vectors.T) + stated["coef0"]))
    given = squared_distances(X, vectors) if kernel.is_radial else dense(X @ vectors.T)
    return np.asarray(kernel.formula(given, **{name: stated[name] for name in kernel.parameters}))
