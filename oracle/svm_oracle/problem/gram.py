"""What the kernel parameters mean, and which kernels give a convex problem."""

from typing import Any

import numpy as np
from scipy import sparse

from svm_oracle.problem.arrays import Floats, Matrix, dense
from svm_oracle.problem.errors import InputError, require_memory

NOT_CONVEX = "so the problem is not convex, and the KKT conditions would prove nothing"
_STRIP = 64


def named_gamma(name: str, X: Matrix) -> float:
    """The number that scikit-learn means by "scale" or "auto"."""
    if name == "auto":
        return float(1 / X.shape[1])
    if name != "scale":
        raise InputError(f'gamma must be a positive number, "scale" or "auto", not {name!r}.')
    variance = X.multiply(X).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()
    return float(1 / (X.shape[1] * variance)) if variance > 0 else 1.0


def rounding_of(gram: Floats) -> float:
    """How far rounding can have moved the entry Kᵢⱼ of a kernel matrix, as a share of √(KᵢᵢKⱼⱼ)."""
    with np.errstate(over="ignore"):
        is_single = all(np.array_equal(row.astype(np.float32), row) for row in gram)
    return 2.0**-21 if is_single else 2.0**-40


def symmetric_gram(matrix: Any) -> Floats:
    """Averages the matrix in place with its transpose, which may differ from it by rounding only."""
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"A precomputed kernel must be square, but its shape is {matrix.shape}. "
            "Pass the kernel values between all pairs of training rows."
        )
    require_memory(24 * matrix.shape[0] ** 2, f"A precomputed kernel of {matrix.shape[0]:,} rows")
    gram = dense(matrix)
    gram.flags.writeable = True
    roots, rounding = np.sqrt(np.abs(gram.diagonal())), rounding_of(gram)
    for first in range(0, len(gram), _STRIP):  # whole transposes would be slow, and large
        strip, rest = slice(first, first + _STRIP), slice(first, None)
        upper, lower = gram[strip, rest], gram[rest, strip].T
        if np.array_equal(upper, lower):
            continue
        is_skew = np.abs(upper - lower) > np.outer(rounding * roots[strip], roots[rest])
        if is_skew.any():
            i, j = first + np.argwhere(is_skew)[0]
            raise InputError(
                f"The precomputed kernel is not symmetric: K[{i}, {j}] = {gram[i, j]} but K[{j}, {i}] = "
                f"{gram[j, i]}. It holds no inner products, {NOT_CONVEX}. "
                "Pass (K + K.T) / 2 if you mean that."
            )
        gram[strip, rest] = gram[rest, strip].T[:] = (upper + lower) / 2
    gram.flags.writeable = False
    return gram
