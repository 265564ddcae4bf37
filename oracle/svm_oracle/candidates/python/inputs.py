"""The arrays that a Python candidate receives: its own writable copies, in the form that was requested."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from svm_oracle.candidates.interface import Request, Storage
from svm_oracle.problem.arrays import Floats, Matrix, dense
from svm_oracle.problem.multiclass import MulticlassProblem
from svm_oracle.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Inputs:
    X: Matrix
    y: Any
    sample_weight: Floats

    @classmethod
    def of(cls, problem: Problem | MulticlassProblem, request: Request) -> "Inputs":
        y = np.array(problem.targets)  # floats, since solvers hand y to libraries that take nothing else
        if request.classes != (-1, 1):
            y = np.array(request.classes)[(y > 0).astype(int)] if request.binary.is_classification else y
        return cls(stored_as(problem.X, request.storage), y, np.array(problem.weights))

    def differences(self, other: "Inputs") -> tuple[str, ...]:
        """By value: putting a sparse matrix in canonical form is no change."""
        return tuple(name for name, mine in vars(self).items() if _differ(mine, getattr(other, name)))


def stored_as(X: Matrix, storage: Storage) -> Matrix:
    if storage == "integer":
        if np.any(dense(X) % 1) or abs(X).max() > 2**53:
            raise NotImplementedError("These features are not integers.")
        return dense(X).astype(np.int64)
    if storage in {"dense", "fortran"}:
        return np.array(dense(X), order="F" if storage == "fortran" else "C")
    matrix = sparse.csr_matrix(X)
    values, columns, starts = matrix.data, matrix.indices, matrix.indptr
    if storage == "csr-unsorted":
        backwards = np.repeat(starts[:-1] + starts[1:] - 1, np.diff(starts)) - np.arange(len(values))
        values, columns = values[backwards], columns[backwards]
    if storage == "csr-repeated":
        values, columns, starts = np.repeat(values / 2, 2), np.repeat(columns, 2), 2 * starts
    return sparse.csr_matrix((values, columns, starts), shape=matrix.shape, copy=True)


def as_queries(request: Request, points: Matrix) -> Matrix:
    return stored_as(points, "csr" if request.storage.startswith("csr") else "dense")


def _differ(one: Any, other: Any) -> bool:
    if one.shape != other.shape:
        return True
    return bool((one != other).nnz) if sparse.issparse(one) else not np.array_equal(one, other)
