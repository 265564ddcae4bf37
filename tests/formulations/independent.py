"""Each model's primal in CVXPY, from the user's own arguments. It shares no code with the package."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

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


def solve_primal(
    phi,
    y,
    s,
    *,
    task="c-svc",
    C=1.0,
    nu=0.5,
    epsilon=0.1,
    loss="hinge",
    intercept="free",
    intercept_scaling=1.0,
):
    """`phi` holds the features of the training rows, then those of the probes."""
    w, b, rho = cp.Variable(phi.shape[1]), cp.Variable(), cp.Variable()
    f = phi[: len(s)] @ w + b
    objective, constraints = cp.sum_squares(w) / 2, [b == 0] if intercept == "none" else []
    if intercept == "penalized":
        objective += cp.square(b / intercept_scaling) / 2

    def total(excess):
        return s @ cp.pos(excess) ** (1 if loss == "hinge" else 2)

    match task:
        case "c-svc" if math.isinf(C):
            constraints.append(cp.multiply(y, f)[s > 0] >= 1)
        case "c-svc":
            objective += C * total(1 - cp.multiply(y, f))
        case "nu-svc":
            objective += total(rho - cp.multiply(y, f)) - nu * s.sum() * rho
        case "one-class":
            objective += total(-f) + nu * s.sum() * b
        case "epsilon-svr":
            objective += C * total(cp.abs(f - y) - epsilon)
        case "nu-svr":
            tube = cp.Variable(nonneg=True)
            objective += C * (total(cp.abs(f - y) - tube) + nu * s.sum() * tube)

    program = solved(cp.Problem(cp.Minimize(objective), constraints))
    if w.value is None:
        return Primal(program.status.removesuffix("_inaccurate"), math.nan, np.zeros(0), math.nan)
    return Primal("optimal", float(objective.value), phi @ w.value, float(b.value))


def solved(program):
    """No one setting gets Clarabel through every degenerate problem, so go on until it says that one did."""
    tight = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-12)
    for equilibrate, constant, step in product([False, True], [1e-8, 1e-11], [0.99, 0.8]):
        settings = {
            "equilibrate_enable": equilibrate,
            "static_regularization_constant": constant,
            "max_step_fraction": step,
        }
        with suppress(cp.SolverError):
            program.solve(cp.CLARABEL, warm_start=False, **tight, **settings)
            if program.status in {"optimal", "infeasible", "unbounded"}:
                break
    return program
