"""A problem as plain data, as a certificate states it. docs/certificates.md gives the format."""

from itertools import pairwise
from typing import Any

from scipy import sparse

from svm_oracle.problem.arrays import Matrix
from svm_oracle.problem.problem import Problem


def statement(problem: Problem, ridge: float) -> dict[str, Any]:
    return model(problem, ridge) | {
        "X": _rows(problem.X),
        "y": problem.written_targets,
        "weights": problem.weights.tolist(),
    }


def model(problem: Problem, ridge: float) -> dict[str, Any]:
    """The problem without its data. A parameter that has no part in it is left out."""
    kernel = problem.kernel_parameters
    if not problem.kernel_type.has_features:
        kernel["ridge"] = float(ridge)
    return {
        "task": problem.task,
        **({"C": "inf"} if problem.is_hard_margin else problem.parameters),
        **problem.variant,
        "loss": problem.loss,
        "intercept": problem.intercept,
        **({"intercept_scaling": problem.intercept_scaling} if problem.intercept == "penalized" else {}),
        "kernel": {"name": problem.kernel, **kernel},
        "features": problem.d,
    }


def _rows(X: Matrix) -> list[Any]:
    if not sparse.issparse(X):
        return list(X.tolist())
    columns, values = X.indices.tolist(), X.data.tolist()
    return [{"columns": columns[a:b], "values": values[a:b]} for a, b in pairwise(X.indptr.tolist())]
