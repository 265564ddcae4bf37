"""What a written adapter imports. See docs/adapters.md."""

from collections.abc import Callable
from typing import Any

import numpy as np

from svm_oracle.problem.kernels import KERNELS


def kernel_function(name: Any, **parameters: float) -> Callable[..., Any]:
    """K(A, B), where each is one point or a matrix with one row a point. Further arguments are ignored."""
    kernel = KERNELS[name]

    def values(A: Any, B: Any, *_: Any, **__: Any) -> Any:
        assert kernel.formula
        A, B = np.asarray(A, dtype=float), np.asarray(B, dtype=float)
        if kernel.is_radial:
            differences = (A[:, None] if A.ndim == B.ndim == 2 else A) - B
            return kernel.formula(np.sum(differences**2, axis=-1), **parameters)
        return kernel.formula(A @ B.T, **parameters)

    return values


def flat(values: Any) -> Any:
    """A vector of floats, from a number, a list, a row, a column, a tensor or a CVXPY variable."""
    values = getattr(values, "value", values)
    return np.asarray(values.tolist() if hasattr(values, "tolist") else values, dtype=float).ravel()
