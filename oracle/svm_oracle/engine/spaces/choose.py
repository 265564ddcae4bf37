"""The feature space of a problem."""

import numpy as np

from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.spaces.polynomial import PolynomialSpace
from svm_oracle.engine.spaces.precomputed import PrecomputedSpace
from svm_oracle.engine.spaces.rbf import RbfSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.problem import Problem


def space_of(problem: Problem, bits: int = 192) -> Space:
    match problem.kernel:
        case "linear":
            return LinearSpace(problem.X)
        case "poly":
            return PolynomialSpace(problem.X, problem.gamma, problem.degree, problem.coef0)
        case "rbf":
            return RbfSpace(problem.X, problem.gamma, bits)
        case "precomputed":
            return PrecomputedSpace(problem.X, np.flatnonzero(problem.weights))
