"""The dual in floats, as the solvers of this package take it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from svm_oracle.engine.memory import require_memory
from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense, scaled_rows
from svm_oracle.problem.dual import Dual


class Estimate(NamedTuple):
    alpha: Floats  # exactly at a bound where it is thought to belong there
    theta: Floats
    converged: bool


@dataclass(frozen=True, eq=False)
class Program:
    """G = signs × (Fθ + gram β − targets) + δα, and penalty × θ = F'β + pull.

    θ is w, if F holds features, followed by the λ of each group: F ends in the groups' indicators, whose
    penalty is 0 and whose pull is minus their total. The gram matrix stands for features that F does not hold.
    """

    signs: Floats
    targets: Floats
    upper: Floats
    delta: Floats
    F: Matrix
    penalty: Floats
    pull: Floats
    gram: Floats | None = None

    def part(self, variables: Indices, alpha: Floats) -> "Program":
        """The program over some variables, with the others fixed. The caller accounts for any gram matrix."""
        fixed = self.signs * alpha
        fixed[variables] = 0
        columns = {
            name: getattr(self, name)[variables] for name in ("signs", "targets", "upper", "delta", "F")
        }
        return replace(self, **columns, pull=self.pull + self.F.T @ fixed)


def program_of(dual: Dual, X: Matrix | None = None) -> Program:
    """With the features X, or with none, for the caller to add a gram matrix."""
    members = 1.0 * (dual.groups[:, None] == np.arange(len(dual.totals)))
    F = members if X is None else _with_columns(X, dual, members)
    width = F.shape[1] - len(dual.totals)
    return Program(
        dual.signs,
        dual.targets - dual.signs * dual.epsilon,
        dual.upper,
        dual.delta,
        F,
        penalty=np.repeat([1.0, 0.0], [width, len(dual.totals)]),
        pull=np.append(np.zeros(width), [-float(total) for total in dual.totals]),
    )


def _with_columns(X: Matrix, dual: Dual, members: Floats) -> Matrix:
    if dual.constant:
        members = np.full((len(members), 1), float(dual.constant) ** 0.5)
    if len(dual.rows) != X.shape[0] or dual.rows[-1] != len(dual.rows) - 1:
        X = X[dual.rows]
    if sparse.issparse(X):
        return sparse.hstack([X, members], format="csr")
    F = np.empty((len(members), X.shape[1] + members.shape[1]))
    # Where β sums to 0, moving the origin changes λ only, and it removes an offset that would swamp the rest.
    center = X[:: 1 + len(X) // 1000].mean(axis=0) if dual.totals and not sum(dual.totals) else 0
    np.subtract(X, center, out=F[:, : X.shape[1]])
    F[:, X.shape[1] :] = members
    return F


def normal_matrix(F: Matrix, weights: Floats, penalty: Floats) -> Floats:
    """The lower triangle of diag(penalty) + F' diag(weights) F."""
    require_memory(24 * F.shape[1] ** 2, f"A problem with {F.shape[1]:,} features")
    scaled = scaled_rows(F, np.sqrt(weights))
    if sparse.issparse(F) or 0 in F.shape:
        matrix = np.asfortranarray(dense(scaled.T @ scaled))
    else:
        matrix = blas.dsyrk(1.0, scaled.T, lower=True)
    matrix.flat[:: len(matrix) + 1] += penalty
    return matrix


class Cholesky:
    """Solves with a matrix that is positive definite, or that rounding has left just short of it."""

    def __init__(self, lower: Floats) -> None:
        for lift in (0, 1e-15, 1e-13, 1e-11, 1e-8):
            lifted = lower.copy(order="F")
            lifted.flat[:: len(lower) + 1] *= 1 + lift
            self.factor, failure = lapack.dpotrf(lifted, lower=True, overwrite_a=True, clean=False)
            if not failure:
                return
        raise FloatingPointError

    def solve(self, right: Floats) -> Floats:
        return np.asarray(lapack.dpotrs(self.factor, right, lower=True)[0]) if right.size else right
