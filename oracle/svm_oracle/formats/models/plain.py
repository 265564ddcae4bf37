"""What a saved model's own numbers say, in plain floats. It takes any kernel, since it proves nothing."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.formats.models.saved import SavedModel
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

BLOCK = 2**20  # kernel values at a time


def outputs_of(saved: SavedModel, features: Any) -> Outputs:
    return implied_by(saved, values_of(saved, features))


def implied_by(saved: SavedModel, values: Floats) -> Outputs:
    """`values` has a column for each of its functions."""
    if not TASKS[saved.keywords.get("task", DEFAULT_TASK)].has_y:
        return Outputs.implied(values, [(1, -1)])
    return Outputs.implied(values, [each.labels for each in saved.functions])


def values_of(saved: SavedModel, features: Any) -> Floats:
    """A column for each function."""
    X, (vectors, weights) = as_matrix(features, copy=False), saved.terms
    kernel = KERNELS.get(saved.keywords.get("kernel", DEFAULT_KERNEL))
    if vectors is None:
        g = with_columns(X, len(weights)) @ weights
    elif kernel and kernel.formula is None:  # a vector is the number of its row
        rows = dense(vectors[:, [0]])[:, 0].astype(int) - 1
        g = dense(with_columns(X, max(X.shape[1], rows.max(initial=0) + 1))[:, rows]) @ weights
    else:
        vectors = vectors[:, 0 if 0 in vectors.indices else 1 :]
        width = max(X.shape[1], vectors.shape[1])
        g = expansion(saved.keywords, compact(with_columns(vectors, width)), weights, with_columns(X, width))
    return np.asarray(g + [each.b or 0 for each in saved.functions])


def compact(vectors: Matrix) -> Matrix:
    """Dense where that costs little: products are then quicker, and distances more accurate."""
    return dense(vectors) if math.prod(vectors.shape) <= max(2**16, 16 * vectors.nnz) else vectors


def expansion(stated: Mapping[str, Any], vectors: Matrix, weights: Floats, X: Matrix) -> Floats:
    """Σ weightsⱼ K(vectorsⱼ, x) at each row, for the kernel that is stated."""
    kernel, is_sparse = KERNELS.get(stated["kernel"]), sparse.issparse(vectors)

    def kernel_values(rows: Matrix) -> Any:
        tick()
        rows = sparse.csr_array(rows) if is_sparse else dense(rows)
        if kernel is None or kernel.formula is None:
            return np.tanh(stated["gamma"] * dense(rows @ vectors.T) + stated["coef0"])
        given = squared_distances(rows, vectors) if kernel.is_radial else dense(rows @ vectors.T)
        return kernel.formula(given, **{name: stated[name] for name in kernel.parameters})

    height = BLOCK // max(1, vectors.shape[0], vectors.shape[1] * (not is_sparse)) + 1
    return np.concatenate(
        [kernel_values(X[top : top + height]) @ weights for top in range(0, length(X), height)]
    )
