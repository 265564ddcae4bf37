"""Each model's primal in CVXPY, from the user's own arguments. It shares no code with the package."""

import math
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.utils.class_weight import compute_sample_weight


@dataclass
class Primal:
    """A solved program. `g` is f − b at the training rows, then at the probes."""

    status: str
    objective: float
    g: np.ndarray
    b: float


def explicit_features(points, kernel="linear", **parameters):
    if kernel == "linear":
        return points
    if kernel != "precomputed":
        points = pairwise_kernels(points, metric=kernel, filter_params=True, **parameters)
    values, vectors = np.linalg.eigh(points)
    kept = values >= 1e-15 * values.max()
    return vectors[:, kept] * np.sqrt(values[kept])


def row_weights(y, sample_weight=None, class_weight=None):
    return compute_sample_weight(class_weight, y) * (1 if sample_weight is None else sample_weight)


def solve_primal(phi, y, s, *, C=1.0, loss="hinge", intercept="free", intercept_scaling=1.0):
    """`phi` holds the features of the training rows, then those of the probes."""
    w, b = cp.Variable(phi.shape[1]), cp.Variable()
    f = phi[: len(y)] @ w + b
    objective, constraints = cp.sum_squares(w) / 2, []
    if intercept == "penalized":
        objective += cp.square(b / intercept_scaling) / 2
    if intercept == "none":
        constraints.append(b == 0)
    shortfall = 1 - cp.multiply(y, f)
    if math.isinf(C):
        constraints.append(shortfall[s > 0] <= 0)
    else:
        objective += C * s @ cp.pos(shortfall) ** (1 if loss == "hinge" else 2)
    program = cp.Problem(cp.Minimize(objective), constraints)
    tight = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-12)
    program.solve(cp.CLARABEL, **tight, static_regularization_constant=1e-11, accept_unknown=True)
    if w.value is None:
        return Primal("infeasible", math.inf, np.zeros(0), math.nan)
    return Primal("optimal", float(objective.value), phi @ w.value, float(b.value))
