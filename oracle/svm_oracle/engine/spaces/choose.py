"""The feature space of a problem."""

from collections.abc import Callable

import numpy as np

from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.spaces.polynomial import PolynomialSpace
from svm_oracle.engine.spaces.precomputed import PrecomputedSpace
from svm_oracle.engine.spaces.rbf import RbfSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Matrix, dense, entries
from svm_oracle.problem.kernels import LINEAR, POLYNOMIAL, PRECOMPUTED, RBF, KernelType
from svm_oracle.problem.problem import Problem

# Sparse rows are filled in a block at a time where that is quicker. Half a megabyte is a single block.
_ONE_BLOCK = 2**16
_LEAST_DENSITY = 0.2  # above which BLAS gives kernel values sooner than a sparse product does

SPACES: dict[KernelType, Callable[[Problem, Matrix, int], Space]] = {
    LINEAR: lambda problem, X, bits: LinearSpace.of(X),
    POLYNOMIAL: lambda problem, X, bits: PolynomialSpace(X, problem.gamma, problem.degree, problem.coef0),
    RBF: lambda problem, X, bits: RbfSpace(X, problem.gamma, bits),
    PRECOMPUTED: lambda problem, X, bits: PrecomputedSpace(X, np.flatnonzero(problem.weights)),
}


def space_of(problem: Problem, bits: int = 192) -> Space:
    """Kernel values that are irrational are rounded to so many bits."""
    size = problem.n * problem.d
    is_full = not problem.kernel_type.has_w and entries(problem.X).size > _LEAST_DENSITY * size
    X = dense(problem.X) if size <= _ONE_BLOCK or is_full else problem.X
    return SPACES[problem.kernel_type](problem, X, bits)
