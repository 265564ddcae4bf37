"""The feature space of a problem."""

import numpy as np

from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.spaces.polynomial import PolynomialSpace
from svm_oracle.engine.spaces.precomputed import PrecomputedSpace
from svm_oracle.engine.spaces.rbf import RbfSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.problem import Problem

# Sparse rows are filled in a block at a time where that is quicker. Half a megabyte is a single block.
_ONE_BLOCK = 2**16


def space_of(problem: Problem, bits: int = 192) -> Space:
    X = dense(problem.X) if problem.n * problem.d <= _ONE_BLOCK else problem.X
    match problem.kernel:
        case "linear":
            return LinearSpace.of(X)
        case "poly":
            return PolynomialSpace(X, problem.gamma, problem.degree, problem.coef0)
        case "rbf":
            return RbfSpace(X, problem.gamma, bits)
        case "precomputed":
            return PrecomputedSpace(problem.X, np.flatnonzero(problem.weights))
